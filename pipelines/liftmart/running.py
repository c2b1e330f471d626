"""`liftmart run` in a terminal: progress while it works, and the result when it ends."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from liftmart.printing import printable
from liftmart.summary import print_summary
from liftmart_warehouse.project import Project
from liftmart_warehouse.up_to_date import inputs_stamp, is_up_to_date


def run_and_report(
    folder: Path, select: Sequence[str] = (), *, full_refresh: bool = False, retrain: bool = True
) -> None:
    project = Project.load(folder)
    if not (select or full_refresh) and is_up_to_date(project, inputs_stamp(project, may_retrain=retrain)):
        click.echo("Nothing is new since the last run.", err=True)
    else:
        from liftmart.orchestration.launching import launch

        with owner_only(), _progress() as say:
            launch(project, select, full_refresh=full_refresh, retrain=retrain, say=say)
    print_summary(project.layout)


@contextmanager
def owner_only() -> Iterator[None]:
    """Dagster's files are created under the umask."""
    previous = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(previous)


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """One changing line in a terminal, and a line for each step in a log."""
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda message: click.echo(printable(message), err=True)
        return
    columns = (SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=console, transient=True) as progress:
        task = progress.add_task("Starting", total=None)
        yield lambda message: progress.update(task, description=printable(message))
