"""What a run ends with, read from the published warehouse."""

import os
import shlex

import click

from liftmart.printing import print_rows, printable
from liftmart_marts.records import Record, records
from liftmart_warehouse.database import Database
from liftmart_warehouse.layout import Layout
from liftmart_warehouse.published import open_published
from liftmart_warehouse.templates import render

_SCHEMES = {
    "kfold": "cross-validated",
    "repeated_kfold": "cross-validated",
    "grouped": "cross-validated by group",
    "backtest": "out of time",
    "holdout": "on a holdout",
    "test_source": "on the test file",
    "leave_one_out": "leaving one out",
}


def print_summary(layout: Layout) -> None:
    with open_published(layout.root) as db:
        [(title, is_simulated)] = db.execute("select title, is_simulated from meta.warehouse").fetchall()
        _heading((title or layout.root.name) + (" (simulated data)" if is_simulated else ""))
        loads = "source, load_count as loads, rows_read, rows_loaded as loaded, rows_rejected as rejected"
        _print_query(db, f"select {loads} from ({render('report/sources.sql')})")
        _print_notes(db)
        tables = {name for (name,) in db.execute("select table_name from meta.tables").fetchall()}
        if {"evaluation.summary", "evaluation.deciles"} <= tables:
            for figures in records(db.execute("from evaluation.summary where is_champion")):
                _print_champion(db, figures)
    _heading("Outputs")
    click.echo(f"Warehouse: {layout.warehouse}")
    if layout.report.exists():
        click.echo(f"Report:    {layout.report}")
    # With no target there is no model, and a marts.scores is the user's own.
    if {"marts.scores", "evaluation.models"} <= tables:
        click.echo(f'The list:  liftmart sql -p {_shell(layout)} "from marts.scores order by rank limit 20"')
    click.echo(f"Each step: liftmart ui -p {_shell(layout)}")


def _print_notes(db: Database) -> None:
    [(rejected,)] = db.execute("select count(*) from meta.rejects").fetchall()
    plural = "s" * (rejected != 1)
    lines = [f"meta.rejects gives the file, line and reason of {rejected:,} rejected row{plural}."] * bool(
        rejected
    )
    # Notes start with their target or source, and one that holds for several is said once.
    subjects: dict[tuple[str, str], list[str]] = {}
    for level, note in db.execute("select level, note from meta.notes").fetchall():
        subject, colon, rest = note.partition(": ")
        subjects.setdefault((level, colon + rest if rest else ""), []).append(subject)
    for (level, rest), names in subjects.items():
        said = [", ".join(names) + rest] if rest else names
        lines += [f"Warning: {text}" if level == "warning" else text for text in said]
    failed = "select table_name, check_name, failing_count, description from meta.checks where not has_passed"
    for table, check, count, description in db.execute(failed).fetchall():
        lines.append(f"Warning: {table}: the check {check} fails for {count:,} rows. {description}")
    if lines:
        click.echo("\n" + "\n".join(map(printable, lines)))


def _print_champion(db: Database, figures: Record) -> None:
    _heading(f"{figures['target']}: the champion is {figures['model']}")
    parts = [
        f"{label} {figures[name]:.{places}f}" + _interval(figures, name, places)
        for name, label, places in (("auc", "AUC", 3), ("top_decile_lift", "top-decile lift", 2))
        if figures[name] is not None
    ]
    if not parts:
        name = "rmse" if figures["error_rate"] is None else "error_rate"
        parts = [f"{name.replace('_', ' ')} {figures[name]:.3f}"]
    click.echo(
        f"{', '.join(parts)}, {_SCHEMES[figures['scheme']]}, from {figures['row_count']:,} predictions.\n"
    )
    champion = {"target": figures["target"], "model": figures["model"], "is_binary": figures["rmse"] is None}
    _print_query(db, render("report/champion_deciles.sql", **champion))


def _interval(figures: Record, name: str, places: int) -> str:
    low, high = figures[f"{name}_low"], figures[f"{name}_high"]
    return "" if low is None else f" (95% interval {low:.{places}f} to {high:.{places}f})"


def _print_query(db: Database, sql: str) -> None:
    result = db.execute(sql)
    if rows := result.fetchall():
        print_rows([column[0] for column in result.description], rows)


def _heading(text: str) -> None:
    click.secho(f"\n{printable(text)}", bold=True)


def _shell(layout: Layout) -> str:
    return shlex.quote(min(os.path.relpath(layout.root), str(layout.root), key=len))
