"""`liftmart sql`."""

import sys
from pathlib import Path

import click

from liftmart import options


@click.command("sql")
@click.argument("query")
@options.project
@options.output_format
def command(query: str, folder: Path, output_format: str) -> None:
    """Query the published warehouse. A QUERY of - is read from standard input."""
    from liftmart.printing import print_rows
    from liftmart_warehouse.published import query_published

    text = sys.stdin.read() if query == "-" else query
    with query_published(folder, text) as (columns, rows):
        print_rows(columns, rows, output_format)
