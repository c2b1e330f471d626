"""Profiling a table that belongs to no project: a file's or a frame's."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from liftmart_analytics.errors import InputError
from liftmart_analytics.labels import infer_positive, normalise_label
from liftmart_marts.profiling.subjects import Column, Kind, Subject, kind_of
from liftmart_warehouse.database import Database, in_memory
from liftmart_warehouse.errors import closest
from liftmart_warehouse.names import identifier, is_id_name, literal, match_key, snake_case


@contextmanager
def scratch_database(timezone: str = "UTC") -> Iterator[Database]:
    """It spills to a private folder, and not beside the user's files."""
    with (
        tempfile.TemporaryDirectory(prefix="liftmart-") as scratch,
        in_memory(timezone, temp_directory=scratch) as db,
    ):
        yield db


def describe_table(
    db: Database,
    table: str,
    headers: Mapping[str, str],
    *,
    target: str | None = None,
    positive: object = None,
    personal: Sequence[str] = (),
) -> Subject:
    """`headers` gives each column of `table` the name that the user knows it by. `_line` tells rows apart."""
    types = {name: sql_type for name, sql_type, *_ in db.execute(f"describe {table}").fetchall()}
    hidden = {_find(headers, typed, "personal") for typed in personal}
    columns = {}
    for position, (name, header) in enumerate(headers.items(), start=1):
        is_id = is_id_name(snake_case(header))
        kind: Kind = "personal" if name in hidden else "id" if is_id else kind_of(types[name])
        columns[name] = Column(position, header, identifier(name), types[name], kind)
    if target is None:
        if positive is not None:
            raise InputError("positive is a value of the target. Name the target's column too.")
        return Subject(table, list(columns.values()), "_line")
    name = _find(headers, target, "target")
    columns[name] = replace(columns[name], is_target=True)
    return Subject(table, list(columns.values()), "_line", _label(db, table, columns[name], positive))


def _find(headers: Mapping[str, str], typed: str, setting: str) -> str:
    found = [name for name, header in headers.items() if header == typed]
    found += [name for name, header in headers.items() if match_key(header) == match_key(typed)]
    if not found:
        raise InputError(f'{setting}: there is no column "{typed}". {closest(typed, headers.values())}')
    return found[0]


def _label(db: Database, table: str, column: Column, positive: object) -> str:
    """1 and 0 for a class, or else the amount."""
    if column.kind not in ("number", "category", "boolean"):
        raise InputError(f'target: "{column.name}" is taken as {column.kind}. Choose a class or an amount.')
    value = f"if(isfinite({column.sql}), {column.sql}, null)" if column.is_float else column.sql
    enough = " limit 3" if column.kind == "number" and positive is None else ""
    query = f"select distinct {value}::varchar as text from {table} where trim(text) <> ''{enough}"
    values = sorted(text for (text,) in db.execute(query).fetchall())
    wanted = infer_positive(values) if positive is None else normalise_label(positive)
    if wanted is None and column.kind != "category":
        return value
    positives = [text for text in values if normalise_label(text) == wanted]
    if not positives:
        raise InputError(
            f'positive: say which value of "{column.name}" is the positive class. {closest(wanted or "", values)}'
        )
    text = f"{value}::varchar"
    return f"if(trim({text}) <> '', {text} in ({', '.join(map(literal, positives))}), null)"
