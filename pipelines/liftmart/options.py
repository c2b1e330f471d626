"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., None])

project = click.option(
    "-p",
    "--project",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="The project's folder.  [default: here]",
)

output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
    help="How to print the result.",
)


def report(usual_name: str) -> Callable[[Command], Command]:
    """`--report [PATH]`, for the commands that describe one file."""
    return click.option(
        "--report",
        metavar="[PATH]",
        type=click.Path(dir_okay=False, path_type=Path),
        is_flag=False,
        flag_value=usual_name,
        callback=_spare_other_files,
        help=f"Also write an HTML report, to {usual_name} unless PATH is given.",
    )


def _spare_other_files(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.exists() and path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(
            f"the report would overwrite {path}. Name an .html file, or put --report last."
        )
    return path
