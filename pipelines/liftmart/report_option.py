"""`--report [PATH]`, for the commands that describe one file."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., None])


def report_option(usual_name: str) -> Callable[[Command], Command]:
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


def write_report(path: Path, page: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise click.ClickException(f"The report cannot be written to {path}: {error.strerror}.") from None
    # Standard output may be a table for another program.
    click.echo(f"Report: {path}", err=True)
