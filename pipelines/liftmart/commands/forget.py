"""`liftmart forget`."""

from functools import partial
from pathlib import Path

import click

from liftmart import options
from liftmart_warehouse.errors import ProjectError


@click.command("forget")
@click.argument("ids", metavar="CUSTOMER_ID...", nargs=-1, required=True)
@options.project
@click.option("--no-run", is_flag=True, help="Only erase. There is no warehouse until the next run.")
def command(ids: tuple[str, ...], folder: Path, no_run: bool) -> None:
    """Erase customers from all that liftmart keeps, and keep them out of later loads."""
    from liftmart.output.erasure import describe_erasure
    from liftmart.printing import printable
    from liftmart.running import run_and_report
    from liftmart_marts.erasure import forget
    from liftmart_warehouse.project import Project

    erasure = forget(Project.load(folder), ids, partial(click.echo, err=True))
    for line in describe_erasure(erasure):
        click.echo(printable(line))
    if no_run:
        click.echo("The warehouse, report and models were deleted. `liftmart run` builds them again.")
        return
    try:
        run_and_report(folder)
    except ProjectError as error:
        raise ProjectError(
            f"The erasure is complete, but there is no warehouse or report until a run succeeds. {error}"
        ) from None
