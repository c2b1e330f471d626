"""The one analysis behind the pipeline's profile, `liftmart profile` and `liftmart.profile`.

Each step is a file of sql/liftmart_sql/profile/ and leaves a temporary table `profile_<step>` for the next.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from liftmart_marts.profiling.correlations import correlate
from liftmart_marts.profiling.subjects import Column, Subject
from liftmart_warehouse.database import Database
from liftmart_warehouse.templates import render

MOST_CLASSES = 30
"""Of a histogram, and of a list of frequencies."""
_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 1_000_000, 100_000, 50_000_000
_FEWEST_FOR_AN_ID = 50
_COLUMNS_AT_ONCE = 16
_CELLS_AT_ONCE = 1_000_000
_STEPS = ("rows", "values", "moments", "kinds", "counts", "quantiles", "scales", "classes", "levels")


def analyse(
    db: Database, subject: Subject, max_rows: int | None = None, correlations: bool = True
) -> dict[str, pa.Table]:
    """Past `max_rows` rows, shapes come from a sample of about that many. Counts, range and spread never do."""
    studied = [column for column in subject.columns if not column.gives_only_counts]
    max_rows = max_rows or min(max(_MOST_CELLS // max(len(studied), 1), _FEWEST_ROWS), _MOST_ROWS)
    [(row_count,)] = db.execute(f"select count(*) from {subject.rows}").fetchall()
    is_sampled, has_label = row_count > max_rows, subject.label is not None
    _step(db, "rows", subject=subject, columns=studied, share=max_rows / row_count if is_sampled else 1)
    db.execute(render("profile/create.sql"))
    _in_batches(db, "values", studied, has_label=has_label)
    _step(db, "moments")
    counted = [column for column in subject.columns if is_sampled or column.gives_only_counts]
    _in_batches(db, "counts", counted, subject=subject)
    _shapes(db, subject.columns)
    values = {
        "row_count": row_count,
        "has_label": has_label,
        "is_sampled": is_sampled,
        "most_classes": MOST_CLASSES,
    }

    def result(name: str) -> pa.Table:
        return db.sql(render(f"profile/{name}.sql", **values)).to_arrow_table()

    columns = result("columns")
    pairs = _correlations(db, studied if correlations or has_label else [], columns)
    if target := next((column.name for column in subject.columns if column.is_target), None):
        columns = _with_target_correlations(columns, target, pairs)
    db.register("profile_pairs", pairs if correlations else pairs[:0])
    tables = {"columns": columns} | {
        name: result(name) for name in ("histograms", "frequencies", "correlations")
    }
    db.unregister("profile_pairs")
    db.execute(";".join(f"drop table temp.profile_{step}" for step in _STEPS))
    return tables


def _step(db: Database, name: str, parameters: object = None, **values: object) -> None:
    query = render(f"profile/{name}.sql", **values)
    db.execute(f"create or replace temp table profile_{name} as\n{query}", parameters)


def _in_batches(db: Database, name: str, columns: Sequence[Column], **values: object) -> None:
    """A few columns at a time, since each needs a hash table."""
    for start in range(0, len(columns), _COLUMNS_AT_ONCE):
        batch = render(f"profile/{name}.sql", columns=columns[start : start + _COLUMNS_AT_ONCE], **values)
        db.execute(f"insert into profile_{name}\n{batch}")


def _shapes(db: Database, columns: Sequence[Column]) -> None:
    counts = db.execute("select position, count, distinct_count from profile_moments").fetchall()
    unique = {position for position, count, distinct in counts if distinct == count >= _FEWEST_FOR_AN_ID}
    varied = {position for position, count, distinct in counts if distinct > max(count / 6, 2000)}
    # Text that never repeats names the rows, whatever its column is called.
    columns = [replace(c, kind="id") if c.kind == "category" and c.position in unique else c for c in columns]
    facts = ("position", "name", "type", "kind", "is_target")
    _step(db, "kinds", {fact: [getattr(column, fact) for column in columns] for fact in facts})
    _step(
        db,
        "quantiles",
        scattered=[c for c in columns if c.position in varied and c.kind in ("number", "date")],
    )
    for name in ("scales", "classes", "levels"):
        _step(db, name, most_classes=MOST_CLASSES)


def _correlations(db: Database, studied: Sequence[Column], figures: pa.Table) -> pa.Table:
    scaled = list(_scaled(studied, figures))
    if len(scaled) < 2:
        return correlate([], [])
    result = db.sql(render("profile/centred.sql", scaled=scaled))
    batches = result.to_arrow_reader(max(_CELLS_AT_ONCE // len(scaled), 2048))
    # DuckDB's threads are making the next batch meanwhile, and BLAS's would spin against them.
    with threadpool_limits(1, "blas"):
        return correlate([column.name for column, *_ in scaled], batches)


def _scaled(studied: Sequence[Column], figures: pa.Table) -> Iterator[tuple[Column, float, float]]:
    """Each column of `profile_rows` that varies, with its centre and its spread."""
    medians, sds = figures["median"].to_pylist(), figures["sd"].to_pylist()
    for column in studied:
        median, sd = medians[column.position - 1], sds[column.position - 1]
        if column.is_target and column.kind == "category":
            yield replace(column, sql="label", kind="number"), 0, 1
        elif sd and median is not None:
            yield replace(column, sql="label" if column.is_target else f"c{column.position}"), median, sd


def _with_target_correlations(columns: pa.Table, target: str, pairs: pa.Table) -> pa.Table:
    found: dict[str, float | None] = {}
    for own, other in (("column_name", "other_column_name"), ("other_column_name", "column_name")):
        found |= {
            pair[other]: pair["correlation"] for pair in pairs.filter(pc.field(own) == target).to_pylist()
        }
    figures = pa.array(map(found.get, columns["column_name"].to_pylist()), pa.float64())
    return columns.set_column(columns.column_names.index("target_correlation"), "target_correlation", figures)
