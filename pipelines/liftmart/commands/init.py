"""`liftmart init`: guess a project's configuration from its files."""

import shlex
import sys
from pathlib import Path
from typing import Any

import click

from liftmart.printing import printable
from liftmart.reading_options import reading_options


def _ask(question: str, answers: list[str]) -> str:
    by_shown = {printable(answer): answer for answer in answers}
    return by_shown[click.prompt(printable(question), type=click.Choice(list(by_shown)), err=True)]


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.argument("files", metavar="FILE...", nargs=-1)
@click.option("--id", "customer", metavar="COL", help="The customer's id.  [default: guessed]")
@click.option("--target", metavar="COL", help="The column to predict.  [default: guessed]")
@click.option("--positive", metavar="VALUE", help="The value to predict, unless it is yes, true or 1.")
@click.option("--exclude", metavar="COL", multiple=True, help="A column that no model may use.")
@reading_options
def command(
    folder: Path,
    files: tuple[str, ...],
    customer: str | None,
    target: str | None,
    positive: str | None,
    exclude: tuple[str, ...],
    reading: dict[str, Any],
) -> None:
    """Inspect each FILE, and write DIR/liftmart.toml with what was guessed."""
    if not files:
        raise click.UsageError("Name a project folder and then your files: liftmart init churn customers.csv")
    from liftmart.guessing import Hints, check_is_new, propose, summary, write_config
    from liftmart_warehouse.layout import Layout

    layout = Layout.at(folder)
    check_is_new(layout)
    hints = Hints(customer, target, positive, exclude, _ask if sys.stdin.isatty() else None)
    proposal = propose(files, hints, reading)
    write_config(proposal, layout)
    for line in summary(proposal):
        click.echo(printable(line))
    click.echo(f"\nWrote {folder / layout.config.name}. Check these guesses, above all the personal columns.")
    click.echo(f"Then: liftmart run -p {shlex.quote(str(folder))}")
