"""The options of commands that read one file, named as the reader's messages name them."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., None])

_TYPES = ("text", "integer", "decimal", "number", "boolean", "date", "timestamp")


def _read_types(ctx: click.Context, param: click.Parameter, settings: tuple[str, ...]) -> dict[str, str]:
    types = {}
    for setting in settings:
        column, _, kind = setting.rpartition("=")
        if not column or kind not in _TYPES:
            raise click.BadParameter(f"write COL=TYPE, where TYPE is one of {', '.join(_TYPES)}.")
        types[column] = kind
    return types


_OPTIONS: list[Callable[[Any], Any]] = [
    click.option("--encoding", help="The file's encoding, where it cannot be told."),
    click.option("--delimiter", help="The character between fields."),
    click.option("--sheet", help="The workbook's sheet."),
    click.option("--header-row", type=click.IntRange(min=1), help="The row that names the columns."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--date-format", help='Such as "%d/%m/%Y".'),
    click.option(
        "--type", "types", metavar="COL=TYPE", multiple=True, callback=_read_types, help="A column's type."
    ),
    click.option(
        "--max-rejected-share",
        type=click.FloatRange(0, 1),
        default=0.01,
        show_default=True,
        help="The share of unreadable rows that may be left out.",
    ),
]


def reading(command: Command) -> Command:
    """Adds keyword arguments that `ReadOptions` takes as they are."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
