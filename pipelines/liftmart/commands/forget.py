"""`liftmart forget`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from liftmart import options
from liftmart_warehouse.errors import ProjectError

if TYPE_CHECKING:
    from liftmart_marts.erasure import Erasure


@click.command("forget")
@click.argument("ids", metavar="CUSTOMER_ID...", nargs=-1, required=True)
@options.project
@click.option("--no-run", is_flag=True, help="Only erase. There is no warehouse until the next run.")
def command(ids: tuple[str, ...], folder: Path, no_run: bool) -> None:
    """Erase customers from all that liftmart keeps, and keep them out of later loads."""
    from liftmart.printing import printable
    from liftmart.running import run_and_report
    from liftmart_marts.erasure import forget
    from liftmart_warehouse.project import Project

    erasure = forget(Project.load(folder), ids, partial(click.echo, err=True))
    for line in _describe(erasure):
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


def _describe(erasure: "Erasure") -> Iterator[str]:
    """It never repeats an id, as this output may be logged."""
    counts = ", ".join(f"{count:,} from {source}" for source, count in erasure.rows.items() if count)
    yield f"Rows erased: {counts or 'none'}. Campaigns keep only anonymous counts."
    if erasure.unknown:
        yield (
            f"Warning: no loaded row has id number {', '.join(map(str, erasure.unknown))} of those given. It is "
            "not found, or was erased before: check its spelling."
        )
    if erasure.has_generated_ids:
        yield "With no id column, a row stays out of later loads only while its values are unchanged."
    else:
        yield "A salted hash keeps these ids out of later loads."
    yield "Your source files and lists already exported are untouched. Erase the customers there too."
    yield from (f"  Listed in {path}" for path in erasure.lists)
