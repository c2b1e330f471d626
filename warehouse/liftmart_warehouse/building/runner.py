"""Bringing a plan's tables up to date, and skipping those that already are."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb

from liftmart_warehouse import VERSION
from liftmart_warehouse.building.checks import CheckResult, run_check
from liftmart_warehouse.building.context import Build, Record, digest, now
from liftmart_warehouse.building.tables import Table, drop_relations, relations
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import identifier, literal


@dataclass(frozen=True)
class Built:
    """A table that is now up to date. `build` can be asked about it until the run moves on."""

    build: Build
    table: Table
    is_skipped: bool
    recipe: str
    checks: list[CheckResult]

    @property
    def record(self) -> Record:
        return self.build.records[self.table.name]


def run_plan(build: Build, selection: Collection[str] | None = None) -> Iterator[Built]:
    """Build the selection and what it needs, then publish.

    Tables outside the selection that it leaves out of date are rebuilt as well, so that the tables of a
    publication always agree with one another.
    """
    plan = build.plan
    for table in plan:
        table.prepare(build)
    _drop_unplanned(build)
    chosen = plan.with_upstream(
        table.name
        for table in plan
        if not table.is_closing and (selection is None or table.name in selection)
    )
    existing = plan.with_upstream(name for name in build.records if not plan.tables[name].is_closing)
    for table in plan:
        if table.is_closing or table.name in chosen or table.name in existing:
            # A source outside the selection keeps the rows that it has.
            is_left_alone = table.schema == "raw" and table.name not in chosen and _is_whole(build, table)
            if not is_left_alone:
                yield from _update(build, table)


def _is_whole(build: Build, table: Table) -> bool:
    record = build.records.get(table.name)
    return bool(record and record.inputs) and table.is_present(build)


def _update(build: Build, table: Table) -> Iterator[Built]:
    with _explained(build, table.blame, table.reads):
        recipe = table.recipe(build)
        upstream = [build.records[name] for name in sorted(table.reads) if name in build.records]
        inputs = digest(VERSION, recipe, [record.version for record in upstream])
        is_skipped = (
            not table.is_closing and _is_whole(build, table) and build.records[table.name].inputs == inputs
        )
        if not is_skipped:
            logic = digest(VERSION, table.logic(build, recipe), [record.logic for record in upstream])
            _make(build, table, recipe, inputs, logic)
    results = []
    for check in table.checks:
        with _explained(build, check.blame, check.reads):
            results.append(run_check(build, table.name, check))
    yield Built(build, table, is_skipped, recipe, results)
    for result in results:
        if result.failing_count and result.check.is_blocking:
            raise ProjectError(result.explain(table.name))


def _make(build: Build, table: Table, recipe: str, inputs: str, logic: str) -> None:
    started = time.perf_counter()
    build.say(f"Building {table.name}")
    build.mark_stale(table.name)
    build.notes.clear()
    version = table.make(build, recipe, logic) or inputs
    row_count = None
    if table.is_relation:
        [(row_count,)] = build.db.execute(
            f"select count(*) from {table.counted_from or table.name}"
        ).fetchall()
    if table.is_published:
        _comment(build, table, table.describe_columns(recipe))
    record = Record(
        inputs, logic, version, row_count, now(), time.perf_counter() - started, tuple(build.notes)
    )
    build.remember(table.name, record)


def _comment(build: Build, table: Table, descriptions: Mapping[str, str]) -> None:
    """Store descriptions where BI tools look. An undescribed column keeps the meaning it had upstream."""
    upstream = build.db.execute(
        "select column_name, min(comment) from duckdb_columns() where database_name = 'work' "
        "and list_contains(?::varchar[], schema_name || '.' || table_name) and comment is not null "
        "group by all having count(distinct comment) = 1",
        [sorted(table.reads)],
    )
    known = {**dict(upstream.fetchall()), **descriptions}
    kind = "view" if table.is_view else "table"
    statements = [f"comment on {kind} {table.name} is {literal(table.description)}"]
    statements += [
        f"comment on column {table.name}.{identifier(column.name)} is {literal(known[column.name])}"
        for column in build.catalog.columns(table.name)
        if column.name in known
    ]
    build.db.execute(";".join(["begin", *statements, "commit"]))


def _drop_unplanned(build: Build) -> None:
    """Forget the tables and checks of sources, targets and files that the project no longer has."""
    planned = build.plan.tables
    for name in build.records.keys() - planned.keys():
        del build.records[name]
    for state in ("builds", "partitions"):
        build.db.execute(f"delete from state.{state} where not list_contains(?, table_name)", [list(planned)])
    checks = [f"{table.name} {check.name}" for table in build.plan for check in table.checks]
    build.db.execute(
        "delete from state.checks where not list_contains(?::varchar[], table_name || ' ' || check_name)",
        [checks],
    )
    durable = ("history.", "state.")
    drop_relations(build.db, [n for n in relations(build) if n not in planned and not n.startswith(durable)])


@contextmanager
def _explained(build: Build, blame: str | None, reads: frozenset[str]) -> Iterator[None]:
    """Turn the failures that a user can put right into messages. Any other keeps its traceback."""
    try:
        yield
    except duckdb.OutOfMemoryException:
        raise ProjectError(
            'The run needs more memory or spill space than it may use. Raise memory_limit = "..." '
            "in liftmart.toml, lower threads, or free some disk. Nothing was published."
        ) from None
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        message = str(error).partition("\n\nLINE ")[0].strip()
        private = [build.plan.tables[name] for name in sorted(reads) if name.startswith(("raw.", "staging."))]
        if private and isinstance(error, duckdb.DataError | duckdb.InvalidInputException):
            # Staging is a view, so a derived column fails in whatever reads it first. DuckDB then quotes
            # the value that it stumbled on, which may be personal.
            blame = blame or next((table.blame for table in private if table.blame), None)
            message = (
                f"it cannot be worked out for one of the rows ({message.partition(':')[0]}). Try try_cast."
            )
        if blame is None:
            raise
        raise ProjectError(f"{blame}: {message}") from None
