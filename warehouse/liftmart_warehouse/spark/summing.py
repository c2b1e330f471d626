"""The staging SQL on Spark, down to totals by customer and day."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from liftmart_warehouse.config import Config, Source
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import identifier, match_key, snake_case
from liftmart_warehouse.project import Project
from liftmart_warehouse.reading import Column
from liftmart_warehouse.reading.missing import MARKERS
from liftmart_warehouse.spark.cells import read_cells
from liftmart_warehouse.spark.dialect import portable, to_spark, view_name
from liftmart_warehouse.star.derive import derived_expression, inputs_of
from liftmart_warehouse.star.fields import find_field, name_fields, summed_columns
from liftmart_warehouse.templates import render


@dataclass(frozen=True)
class TypedColumn:
    name: str
    header: str
    kind: str
    """id, text, time, decimal or number."""
    is_text: bool
    """In the file."""
    is_required: bool
    date_format: str | None


@dataclass(frozen=True)
class Summed:
    totals: Any
    """A Spark DataFrame."""
    rows_read: int
    faults: dict[str, int]
    """Rejected rows, by the column at fault."""


def sum_source(spark: Any, project: Project, source: Source) -> Summed:
    config = project.config

    def define(table: str, frame: Any) -> Any:
        frame.createOrReplaceTempView(view_name(table))
        return frame

    def query(template: str, **values: object) -> Any:
        return spark.sql(to_spark(render(template, source=source, **values)))

    derived = {name: derived_expression(source, name) for name in source.derive}
    columns = _wanted(config, source, list(derived.values()))
    cells = define("spark.cells", read_cells(spark, project, source, columns))
    stored = dict(cells.dtypes)
    absent = {column.name for column in columns} - stored.keys()
    kinds = [_typed(config, source, c, stored[c.name]) for c in columns if c.name not in absent]
    typed, faults = _best_typing(
        kinds, lambda kinds: query("spark/typed.sql", columns=kinds, markers=MARKERS)
    )
    rows_read = typed.count()
    _check_faults(source, faults, rows_read)
    define(f"raw.{source.name}", typed.where("_fault is null"))

    fields = [
        f for f in name_fields(summed_columns(config, source), config, source) if f.raw_name not in absent
    ]
    values = {
        "raw": lambda header: identifier(find_field(fields, header, source.where).raw_name),
        "hides_ids": False,
        "derived": {snake_case(n): portable(e, f"{source.where}.derive.{n}") for n, e in derived.items()},
        "fields": [field for field in fields if not field.is_standard and not field.is_personal],
    }
    if source.key:
        define(f"staging.{source.name}_superseded", query("staging/superseded.sql", **values))
    define(f"staging.{source.name}", query("staging/facts.sql", **values))
    grouping = [
        *(source.categories or ()),
        *(join.header for join in config.joins if join.source == source.name),
    ]
    totals = query(
        "spark/daily.sql",
        categories=[
            field for field in fields if not field.is_standard and any(map(field.answers_to, grouping))
        ],
        measures=[field for field in fields if any(map(field.answers_to, source.measures or ()))],
    )
    return Summed(totals.persist(), rows_read, faults)


def _best_typing(
    columns: list[TypedColumn], type_rows: Callable[[list[TypedColumn]], Any]
) -> tuple[Any, dict[str, int]]:
    """Exact decimals where a whole column fits them, and floating point where that reads more of its rows."""

    def attempt(kinds: list[TypedColumn]) -> tuple[Any, dict[str, int]]:
        # Kept, as the counts, the repeated keys and the totals must all see the same row numbers.
        typed = type_rows(kinds).persist()
        return typed, dict(typed.where("_fault is not null").groupBy("_fault").count().collect())

    typed, faults = attempt(columns)
    for place, column in enumerate(columns):
        if column.kind == "decimal" and column.header in faults:
            wider = [*columns[:place], replace(column, kind="number"), *columns[place + 1 :]]
            other, other_faults = attempt(wider)
            if other_faults.get(column.header, 0) < faults[column.header]:
                columns, faults, typed, other = wider, other_faults, other, typed
            other.unpersist()
    return typed, faults


def _wanted(config: Config, source: Source, derived: Sequence[exp.Expr]) -> list[Column]:
    """Personal columns are not even read, unless a role or a derived column needs them."""
    used = {name for expression in derived for name in inputs_of(expression)}
    times = {snake_case(header) for header in (source.time, source.arrived) if header}
    if used & times:
        raise ProjectError(
            f"{source.where}.derive: arithmetic on times gives other values on Spark. Remove it."
        )
    needed = used | {snake_case(header) for header in (source.customer, *source.key) if header}
    unread = set(map(snake_case, source.personal)) - needed
    columns = {column.name: column for column in summed_columns(config, source) if column.name not in unread}
    inputs = sorted(used - columns.keys() - set(map(snake_case, source.derive)))
    return [*columns.values(), *(Column(name, name, "") for name in inputs)]


def _typed(config: Config, source: Source, column: Column, stored_type: str) -> TypedColumn:
    """By role, since no one machine sees whole columns."""

    def among(*headers: str | None) -> bool:
        return match_key(column.header) in [match_key(header) for header in headers if header]

    stated = next((kind for header, kind in source.types.items() if among(header)), None)
    formats = (
        source.date_format if isinstance(source.date_format, dict) else {column.header: source.date_format}
    )
    if among(source.time, source.arrived):
        kind = "time"
    elif among(source.customer, *source.key, *(j.header for j in config.joins if j.source == source.name)):
        kind = "id"
    elif stated == "text" or among(*(source.categories or ())):
        kind = "text"
    else:
        kind = "number" if stated == "number" else "decimal"
    date_format = next((found for header, found in formats.items() if among(header)), None)
    return TypedColumn(
        column.name, column.header, kind, stored_type == "string", among(source.time), date_format
    )


def _check_faults(source: Source, faults: dict[str, int], rows_read: int) -> None:
    if not rows_read:
        raise ProjectError(f"{source.where}: the files hold no rows.")
    if sum(faults.values()) > source.max_rejected_share * rows_read:
        raise ProjectError(
            f"{source.where}: {sum(faults.values()):,} of {rows_read:,} rows cannot be read, most of them for "
            f"{max(faults, key=faults.__getitem__)}. Spark takes ISO times or date_format, and plain numbers; "
            'types can make a column "text". Or raise max_rejected_share.'
        )
