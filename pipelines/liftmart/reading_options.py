"""The options for reading a file, shared by the commands that take one."""

import functools
from collections.abc import Callable
from typing import Any

import click

_TYPES = ("text", "integer", "decimal", "number", "boolean", "date", "timestamp")


def _delimiter(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    return "\t" if value in ("\\t", "tab") else value


def _types(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = dict(value.rpartition("=")[::2] for value in values)
    if "" in pairs or not set(pairs.values()) <= set(_TYPES):
        raise click.BadParameter(f"write COLUMN=TYPE, where TYPE is one of {', '.join(_TYPES)}.")
    return pairs


_OPTIONS: dict[str, dict[str, Any]] = {
    "encoding": {"help": "The text's encoding, such as cp1250."},
    "delimiter": {"callback": _delimiter, "help": "The character between fields, or tab."},
    "sheet": {"help": "The workbook's sheet."},
    "header_row": {"type": click.IntRange(min=1), "metavar": "N", "help": "The row that names the columns."},
    "date_format": {"help": "How dates are written, such as %d/%m/%Y."},
    "decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark."},
    "types": {"multiple": True, "callback": _types, "metavar": "COLUMN=TYPE", "help": "A column's type."},
    "max_rejected_share": {
        "type": click.FloatRange(0, 1),
        "metavar": "SHARE",
        "help": "How many rows may be unreadable.  [default: 0.01]",
    },
}


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass those that were given as one dictionary, `reading`.

    Its keys are both those of a source in liftmart.toml and the arguments of `ReadOptions`.
    """

    @functools.wraps(command)
    def with_reading(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in _OPTIONS}
        command(
            **arguments, reading={name: value for name, value in given.items() if value not in (None, {})}
        )

    decorated: Callable[..., None] = with_reading
    for name, settings in reversed(_OPTIONS.items()):
        flag = "--type" if name == "types" else f"--{name.replace('_', '-')}"
        decorated = click.option(flag, name, **settings)(decorated)
    return decorated
