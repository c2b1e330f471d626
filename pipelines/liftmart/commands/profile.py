"""`liftmart profile`: the univariate analysis of a file, with no project."""

from pathlib import Path
from typing import Any

import click

from liftmart import options
from liftmart.output.report_file import write_report
from liftmart.reading_options import reading_options


@click.command("profile")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--target", metavar="COL", help="Add each column's association with this one.")
@click.option("--positive", metavar="VALUE", help="The target's positive class, unless it is yes, true or 1.")
@click.option("--personal", metavar="COL", multiple=True, help="Give only this column's counts.")
@click.option(
    "--max-rows", type=click.IntRange(min=1), metavar="N", help="Past this many, take shapes from a sample."
)
@click.option(
    "--table",
    type=click.Choice(["columns", "histograms", "frequencies", "correlations"]),
    help="Print this table alone, in full. CSV and JSON print columns by default.",
)
@options.report("profile.html")
@options.output_format
@reading_options
def command(
    file: Path,
    target: str | None,
    positive: str | None,
    personal: tuple[str, ...],
    max_rows: int | None,
    table: str | None,
    report: Path | None,
    output_format: str,
    reading: dict[str, Any],
) -> None:
    """Describe each column of FILE: counts, spread, shape, a histogram and the commonest values."""
    from liftmart.output.profile import print_profile
    from liftmart.printing import print_rows, printable
    from liftmart_marts.profiling.files import profile_file
    from liftmart_warehouse.reading import ReadOptions

    if output_format != "table":
        table = table or "columns"
    tables, notes = profile_file(
        file,
        ReadOptions(**reading),
        target=target,
        positive=positive,
        personal=personal,
        max_rows=max_rows,
        correlations=table in (None, "correlations") or report is not None,
    )
    for note in notes:
        click.echo(printable(note), err=True)
    if report:
        from liftmart_marts.report.file_reports import profile_report

        write_report(report, profile_report(tables, file.name, notes))
    if table is None:
        print_profile({name: found.to_pylist() for name, found in tables.items()})
    else:
        rows = (list(row.values()) for row in tables[table].to_pylist())
        print_rows(tables[table].column_names, rows, output_format)
