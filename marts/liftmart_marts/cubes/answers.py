"""Answering questions on an open connection. No pandas here, so that the command starts quickly."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import chain, islice
from typing import Any

import duckdb
from sqlglot import exp

from liftmart_marts.cubes.conditions import Condition, Where, period_of, read_conditions
from liftmart_marts.cubes.definition import Definition, Level
from liftmart_marts.cubes.fragments import written
from liftmart_marts.cubes.layout import lay_out
from liftmart_marts.cubes.question import Question, finest_grain
from liftmart_marts.cubes.statement import Statement, as_sql
from liftmart_warehouse.database import Database
from liftmart_warehouse.errors import ProjectError, closest

_MEMBERS_SEARCHED = 5_000


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: Iterable[Sequence[Any]]
    sql: str = ""
    parameters: Mapping[str, object] = field(default_factory=dict)
    notes: Sequence[str] = ()


def list_cubes(db: Database) -> Answer:
    return Answer(["cube", "description"], _published(db, "select cube, description from meta.cubes"))


def read_definition(db: Database, name: str) -> Definition:
    found = _published(db, "select definition from meta.cubes where cube = ?", name.lower())
    if not found:
        names = [row[0] for row in list_cubes(db).rows]
        raise ProjectError(f'There is no cube "{name}". {closest(name, names)}')
    return Definition.from_json(found[0][0])


def list_levels(cube: Definition) -> Answer:
    def hierarchies(level: Level) -> str | None:
        return ", ".join(name for name, names in cube.hierarchies.items() if level.name in names) or None

    rows = [(level.name, level.type.lower(), hierarchies(level), level.description) for level in cube.levels]
    return Answer(["level", "type", "hierarchy", "description"], rows)


def list_measures(cube: Definition) -> Answer:
    return Answer(["measure", "description"], [(m.name, m.description) for m in cube.measures])


def list_parts(cube: Definition) -> Answer:
    rows = [("measure", measure.name, measure.description) for measure in cube.measures]
    rows += [("hierarchy", name, " > ".join(levels)) for name, levels in cube.hierarchies.items()]
    rows += [("level", level.name, level.description) for level in cube.levels]
    return Answer(["kind", "name", "description"], rows)


def list_members(db: Database, cube: Definition, typed: str, where: Where = None) -> Answer:
    level, statement = cube.level(typed), Statement(cube, read_conditions(cube, where))
    return replace(_run(db, statement, statement.members(level)), columns=[level.name])


def drill_through(db: Database, cube: Definition, where: Where = None, limit: int | None = None) -> Answer:
    """The rows come as they are read, so use them before the connection does anything else."""
    if cube.is_summed:
        raise ProjectError(
            f"The rows of {cube.name} stay in Spark, and the warehouse holds only their totals. "
            "Group by day and customer_id for the finest of those."
        )
    if limit is not None and limit < 0:
        raise ProjectError("limit is a number of rows, from 0 up.")
    statement = Statement(cube, read_conditions(cube, where))
    notes = list(_absent_members(db, cube, statement.conditions))
    select = statement.rows()
    found = _run(db, statement, select if limit is None else select.limit(exp.convert(limit), copy=False))
    return replace(found, notes=notes)


def answer(db: Database, cube: Definition, question: Question) -> Answer:
    statement = Statement(cube, question.conditions)
    found = _run(db, statement, statement.cells(question))
    cells = iter(found.rows)
    first = list(islice(cells, 1))
    columns, rows = lay_out(question, chain(first, cells))
    has_facts = bool(first) and bool(first[0][1 + len(question.levels)])
    # A lone value that found facts is a member, which spares most slices a second query.
    doubtful = [c for c in question.conditions if c.is_negated or len(c.choices) > 1 or not has_facts]
    notes = [*_absent_members(db, cube, doubtful), *_partial_periods(cube, question)]
    return Answer(columns, rows, found.sql, found.parameters, notes)


def _published(db: Database, sql: str, *parameters: object) -> list[tuple[Any, ...]]:
    try:
        return db.execute(sql, parameters).fetchall()
    except duckdb.CatalogException:
        raise ProjectError("The warehouse has no cubes yet. Build them with `liftmart run`.") from None


def _run(db: Database, statement: Statement, select: exp.Select) -> Answer:
    sql = as_sql(select)
    with _explained(statement.cube):
        result = db.execute(sql, statement.parameters)

    def rows() -> Iterator[tuple[Any, ...]]:
        with _explained(statement.cube):
            while batch := result.fetchmany(10_000):
                yield from batch

    return Answer([column[0] for column in result.description], rows(), sql, statement.parameters)


@contextmanager
def _explained(cube: Definition) -> Iterator[None]:
    """A configured level or measure can bind, and still fail on some value."""
    try:
        yield
    except (duckdb.DataError, duckdb.InvalidInputException, duckdb.OutOfMemoryException) as error:
        raise ProjectError(f"The cube {cube.name} failed. {str(error).splitlines()[0]}") from None


def _absent_members(db: Database, cube: Definition, conditions: Sequence[Condition]) -> Iterator[str]:
    """A misspelt member would otherwise pass for one with nothing to its name."""
    for condition in conditions:
        level = condition.level
        for choice in condition.choices:
            if len(choice) != 1 or choice[0][0] != "=" or not isinstance(value := choice[0][1], str):
                continue
            having, everything = Statement(cube, [Condition(level, [choice])]), Statement(cube)
            if not list(_run(db, having, having.facts().select(written("1")).limit(1)).rows):
                members = _run(db, everything, everything.members(level).limit(_MEMBERS_SEARCHED)).rows
                yield f'{level.name} has no member "{value}". {closest(value, [str(m) for (m,) in members])}'


def _partial_periods(cube: Definition, question: Question) -> Iterator[str]:
    grain, calendar = finest_grain(question.levels), cube.calendar
    if not (question.change and grain and calendar and calendar.first_date and calendar.as_of_date):
        return
    first, as_of = date.fromisoformat(calendar.first_date), date.fromisoformat(calendar.as_of_date)
    if period_of(first, grain)[0] < first and not cube.has_moments:
        yield f"The data begins on {first}, so its first {grain} is partial."
    if period_of(as_of, grain)[0] < as_of:
        yield f"The data is complete up to {as_of - timedelta(1)}, so its last {grain} is partial."
