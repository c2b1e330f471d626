"""`liftmart ui`."""

from pathlib import Path

import click

from liftmart import options


@click.command("ui")
@options.project
@click.option("--port", type=click.IntRange(1, 65534), default=3000, show_default=True)
def command(folder: Path, port: int) -> None:
    """Show the project in Dagster, and run its schedules, until Ctrl-C."""
    from liftmart.orchestration.serving import serve
    from liftmart.running import owner_only
    from liftmart_warehouse.layout import Layout

    click.echo("Starting Dagster.", err=True)
    with owner_only():
        serve(
            Layout.at(folder), port, lambda address: click.echo(f"Open {address} and press Ctrl-C to stop.")
        )
