"""`liftmart run`."""

from pathlib import Path

import click

from liftmart import options


@click.command("run")
@options.project
@click.option("--select", metavar="ASSET", multiple=True, help="Build only this table and what it needs.")
@click.option("--full-refresh", is_flag=True, help="Rebuild everything from the retained load history.")
@click.option(
    "--no-retrain", is_flag=True, help="Score with the stored models, even if there are new labels."
)
def command(folder: Path, select: tuple[str, ...], full_refresh: bool, no_retrain: bool) -> None:
    """Load what is new, build the warehouse and models, and publish."""
    from liftmart.running import run_and_report

    run_and_report(folder, select, full_refresh=full_refresh, retrain=not no_retrain)
