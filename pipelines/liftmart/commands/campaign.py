"""`liftmart campaign`."""

import math
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from liftmart import options
from liftmart_analytics.errors import InputError
from liftmart_warehouse.errors import ProjectError

if TYPE_CHECKING:
    from liftmart_warehouse.config import Period
    from liftmart_warehouse.project import Project

_FILE = click.Path(dir_okay=False, path_type=Path)
_tell = partial(click.echo, err=True)


def _list_options(function: options.Command) -> options.Command:
    for option in (
        click.option(
            "--overwrite",
            is_flag=True,
            help="Replace a file that liftmart did not write, or that was edited.",
        ),
        click.option(
            "--verbatim", is_flag=True, help="CSV for a dialler: no cell is guarded against a spreadsheet."
        ),
        click.option(
            "-o", "--output", type=_FILE, help="A .xlsx or .csv file.  [default: campaigns/NAME.xlsx]"
        ),
        click.option(
            "--column", "columns", metavar="COL", multiple=True, help="A further column, personal or not."
        ),
        click.option(
            "--as-of-last-run",
            is_flag=True,
            help="Go on although a source has changed, and so miss any opt-out that came after the last run.",
        ),
        click.option(
            "--do-not-contact", type=_FILE, multiple=True, help="A file of ids, phone numbers or addresses."
        ),
    ):
        function = option(function)
    return function


def _period(_: click.Context, __: click.Parameter, text: str | None) -> "Period | None":
    from liftmart_warehouse.config.fields import parse_period

    try:
        return None if text is None else parse_period(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _finite(_: click.Context, __: click.Parameter, number: float | None) -> float | None:
    if number is not None and not math.isfinite(number):
        raise click.BadParameter("give a number.")
    return number


@click.group("campaign")
def command() -> None:
    """Draw a list with a control group, and measure what it changed."""


@command.command()
@click.argument("name")
@options.project
@click.option("--target", help="Whose scores to use.  [default: the only target]")
@click.option(
    "--size", type=click.IntRange(min=1), help="The most customers to take, control group included."
)
@click.option(
    "--budget",
    type=click.FloatRange(min=0, min_open=True),
    callback=_finite,
    help="The most that contacts and offers may be expected to cost.",
)
@click.option(
    "--control",
    metavar="SHARE",
    type=click.FloatRange(0, 1, max_open=True),
    callback=_finite,
    default=0.1,
    show_default=True,
    help="The share held out at random.",
)
@click.option(
    "--rank-by",
    type=click.Choice(["score", "value", "uplift"]),
    default="score",
    show_default=True,
    help="value is each contact's expected profit.",
)
@click.option(
    "--where", metavar="SQL", multiple=True, help="A condition on marts.customer_360 and the scores."
)
@click.option("--rest", metavar="PERIOD", callback=_period, help='Since the last contact, such as "30 days".')
@click.option("--allow-overlap", is_flag=True, help="Take customers of a running campaign too.")
@click.option(
    "--keep-positives", is_flag=True, help="Of a column target: take those who have the outcome too."
)
@click.option(
    "--start", type=click.DateTime(["%Y-%m-%d"]), help="The first day.  [default: the scores' cutoff]"
)
@click.option(
    "--seed", type=click.IntRange(0, 2**63 - 1), help="Of the control group.  [default: from the name]"
)
@click.option("--dry-run", is_flag=True, help="Show the design, and keep nothing.")
@_list_options
@options.output_format
def create(
    folder: Path,
    start: datetime | None,
    dry_run: bool,
    output: Path | None,
    verbatim: bool,
    overwrite: bool,
    output_format: str,
    **asked: Any,
) -> None:
    """Choose whom to contact, hold out a control group, and write the list."""
    from liftmart.output.campaigns import describe_draw, print_rules, say
    from liftmart_marts.campaigns.actions import create_campaign
    from liftmart_marts.campaigns.brief import Brief
    from liftmart_marts.campaigns.exporting import Output
    from liftmart_marts.campaigns.terms import is_loss
    from liftmart_warehouse.project import Project

    project, brief = Project.load(folder), Brief(start=start.date() if start else None, **asked)
    drawn, path = create_campaign(
        project, brief, None if dry_run else Output(output, verbatim, overwrite), _tell
    )
    print_rules("scored", drawn.scored_count, drawn.removed, output_format)
    for line in describe_draw(drawn, is_loss=is_loss(project.config, drawn.target)):
        say(line, output_format)
    if dry_run:
        say("This was a dry run, so nothing was kept.", output_format)
    if path:
        say(f"The list: {path}", output_format)
        _publish(project)


@command.command()
@click.argument("name")
@options.project
@_list_options
@options.output_format
def export(
    name: str,
    folder: Path,
    do_not_contact: tuple[Path, ...],
    as_of_last_run: bool,
    columns: tuple[str, ...],
    output: Path | None,
    verbatim: bool,
    overwrite: bool,
    output_format: str,
) -> None:
    """Write a campaign's list again, less those who have opted out since."""
    from liftmart.output.campaigns import print_rules, say
    from liftmart_marts.campaigns.actions import export_campaign
    from liftmart_marts.campaigns.exporting import Output
    from liftmart_warehouse.project import Project

    to = Output(output, verbatim, overwrite)
    exported = export_campaign(
        Project.load(folder), name, to, _tell, columns, do_not_contact, as_of_last_run=as_of_last_run
    )
    print_rules("assigned to be contacted", exported.assigned_count, exported.removed, output_format)
    for line in (*exported.notes, f"The list of {exported.row_count:,}: {exported.path}"):
        say(line, output_format)


@command.command()
@click.argument("name")
@options.project
@click.option("--target", help="Only the effect on this target.")
@options.output_format
def readout(name: str, folder: Path, target: str | None, output_format: str) -> None:
    """Compare each arm of a campaign with its control group."""
    from liftmart.output.campaigns import print_readout
    from liftmart_marts.campaigns.published import read_out

    print_readout(read_out(folder, name, target), output_format)


@command.command("list")
@options.project
@options.output_format
def list_(folder: Path, output_format: str) -> None:
    """Show every campaign, and whether it can be read out yet."""
    from liftmart.printing import print_rows
    from liftmart_marts.campaigns.published import list_campaigns

    print_rows(*list_campaigns(folder), output_format)


@command.command()
@click.argument("name")
@options.project
@click.option("--undo", is_flag=True, help="Bring a cancelled campaign back.")
def cancel(name: str, folder: Path, undo: bool) -> None:
    """Mark a campaign as never sent, which frees its customers for another."""
    from liftmart.output.campaigns import say
    from liftmart_marts.campaigns.actions import set_cancelled
    from liftmart_warehouse.project import Project

    project = Project.load(folder)
    set_cancelled(project, name, _tell, is_cancelled=not undo)
    say(f"{name} is back." if undo else f"{name} is cancelled. Withdraw any list of it that has gone out.")
    _publish(project)


def _publish(project: "Project") -> None:
    from liftmart_marts.campaigns.actions import publish_campaigns

    try:
        publish_campaigns(project, _tell)
    except (ProjectError, InputError) as error:
        _tell(f"This is saved, and the warehouse will show it after the next good `liftmart run`. {error}")
