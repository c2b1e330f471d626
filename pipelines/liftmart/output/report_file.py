"""Saving the report on one file."""

from pathlib import Path

import click


def write_report(path: Path, page: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, encoding="utf-8")
    except OSError as error:
        raise click.ClickException(f"The report cannot be written to {path}: {error.strerror}.") from None
    # Standard output may be a table for another program.
    click.echo(f"Report: {path}", err=True)
