"""`liftmart demo`: simulate a company, and run its project."""

from pathlib import Path

import click


@click.command("demo")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--customers", type=click.IntRange(min=100), default=5_000, show_default=True, help="Past and present."
)
@click.option("--months", type=click.IntRange(6, 96), default=24, show_default=True, help="Of history.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Picks the company.")
@click.option("--no-run", is_flag=True, help="Only write the files and liftmart.toml.")
def command(folder: Path, customers: int, months: int, seed: int, no_run: bool) -> None:
    """Simulate a telecom company in DIR, and run its project."""
    from rich.console import Console
    from rich.progress import Progress

    from liftmart.demo import simulate

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Simulating", total=customers)
        is_new = simulate(folder, customers, months, seed, lambda done: bar.advance(task, done))
    company = f"a simulated telecom company ({customers:,} customers, {months} months, seed {seed})"
    click.echo(f"Wrote {company} to {folder}." if is_new else f"{folder} already holds {company}.")
    if not no_run:
        from liftmart.running import run_and_report

        run_and_report(folder)
