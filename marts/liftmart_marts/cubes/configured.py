"""Adding a `[cubes.*]` section's levels, hierarchies and measures to an automatic cube."""

from dataclasses import replace

import duckdb
import sqlglot
from sqlglot import exp

from liftmart_marts.cubes.definition import MOMENT, Definition, Level, Measure, Part
from liftmart_marts.cubes.fragments import written
from liftmart_marts.cubes.statement import Statement, as_sql
from liftmart_warehouse.building import TableColumn
from liftmart_warehouse.config.cubes import Cube
from liftmart_warehouse.database import Database
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import snake_case


def configure(db: Database, base: Definition, section: Cube) -> Definition:
    """Each level and measure may use those before it."""
    cube = replace(base, name=section.name, description=section.description or base.description)
    for name, text in section.levels.items():
        where = f"{section.where}.levels.{name}"
        level = _level(db, cube, _new_name(name, cube.levels, where), text, where)
        cube = replace(cube, levels=[*cube.levels, level])
    for name, text in section.measures.items():
        where = f"{section.where}.measures.{name}"
        measure = _measure(db, cube, _new_name(name, cube.measures, where), text, where)
        cube = replace(cube, measures=[*cube.measures, measure])
    hierarchies = dict(cube.hierarchies)
    for name, typed in section.hierarchies.items():
        where = f"{section.where}.hierarchies.{name}"
        names = [cube.level(level, f"{where}: the cube").name for level in typed]
        if len(set(names)) < max(len(names), 2):
            raise ProjectError(f"{where}: list two or more different levels, from the widest down.")
        hierarchies[name] = names
    return replace(cube, hierarchies=hierarchies)


def _new_name(typed: str, parts: list[Level] | list[Measure], where: str) -> str:
    name = snake_case(typed)
    if any(part.name == name for part in parts):
        raise ProjectError(f'{where}: the cube already has "{name}". Choose another name.')
    return name


def _level(db: Database, cube: Definition, name: str, text: str, where: str) -> Level:
    expression, used = _parse(text, where), []
    if _aggregates(db, expression):
        raise ProjectError(f"{where}: a level describes one row. Put an aggregate under measures.")
    for column in list(expression.find_all(exp.Column)):
        used.append(cube.level(column.name, f"{where}: the cube"))
        _substitute(column, used[-1])
    is_calendar = bool(used) and all(level.is_calendar for level in used)
    if cube.has_moments and not is_calendar and any(level.is_calendar for level in used):
        raise ProjectError(
            f"{where}: a level of subscriptions uses either the time levels or the others, since a mix of "
            "them has no closing day. Make it two levels."
        )
    level = Level(
        name=name,
        description=text,
        sql=expression.sql("duckdb", comments=False),
        type="",
        joins=_joins(used),
        is_calendar=is_calendar,
    )
    return replace(level, type=_type_of(db, cube, level, where))


def _measure(db: Database, cube: Definition, name: str, text: str, where: str) -> Measure:
    """Inside an aggregate a name is a level, and outside it a measure."""
    expression = _parse(text, where)
    aggregates = _aggregates(db, expression)
    if aggregates and cube.is_summed:
        raise ProjectError(
            f"{where}: the warehouse holds only this source's totals, so an aggregate would not see its rows. "
            'Combine the measures that it has, as in "amount / count".'
        )
    is_zero_when_empty = any(
        aggregate is expression.this and isinstance(_function(aggregate), exp.Sum | exp.Count | exp.CountIf)
        for aggregate in aggregates
    )
    in_rows = {id(column) for aggregate in aggregates for column in aggregate.find_all(exp.Column)}
    used: list[Part] = []
    for column in list(expression.find_all(exp.Column)):
        used.append(
            (cube.level if id(column) in in_rows else cube.measure)(column.name, f"{where}: the cube")
        )
        _substitute(column, used[-1])
    if not used and not aggregates:
        raise ProjectError(f'{where}: write an aggregate, such as "sum(amount) / count(*)".')
    moments = {moment for part in used if isinstance(part, Measure) for moment in part.moments}
    for aggregate in aggregates if cube.has_moments else []:
        moments.add("running")
        _keep_running(aggregate)
    for division in expression.find_all(exp.Div, exp.IntDiv):
        # DuckDB divides by zero to infinity, which would lead a ranking.
        division.set("expression", exp.Nullif(this=division.expression, expression=exp.convert(0)))
    measure = Measure(
        name=name,
        description=text,
        sql=expression.sql("duckdb", comments=False),
        joins=_joins(used),
        moments=sorted(moments),
        is_zero_when_empty=is_zero_when_empty,
    )
    if not TableColumn(name, _type_of(db, cube, measure, where)).is_number:
        raise ProjectError(f"{where}: a measure must be a number.")
    return measure


def _parse(text: str, where: str) -> exp.Paren:
    try:
        statements = sqlglot.parse(text, dialect="duckdb")
    except sqlglot.errors.SqlglotError as error:
        raise ProjectError(f"{where}: this is not a SQL expression. {str(error).splitlines()[0]}") from None
    expression = statements[0] if len(statements) == 1 else None
    if not isinstance(expression, exp.Condition | exp.Filter | exp.Paren) or expression.find(
        exp.Query, exp.Window, exp.Placeholder
    ):
        raise ProjectError(f"{where}: write one expression, with no subquery or window.")
    return exp.Paren(this=expression)


def _aggregates(db: Database, expression: exp.Expr) -> list[exp.Expr]:
    """Each with its filter. DuckDB has aggregates that sqlglot takes for plain functions."""
    query = "select count(*) from duckdb_functions() where function_type = 'aggregate' and function_name = ?"
    found = [
        call
        for call in expression.find_all(exp.AggFunc, exp.Anonymous)
        if isinstance(call, exp.AggFunc) or db.execute(query, [call.name.lower()]).fetchall()[0][0]
    ]
    return [call.parent if isinstance(call.parent, exp.Filter) else call for call in found]


def _function(aggregate: exp.Expr) -> object:
    return aggregate.this if isinstance(aggregate, exp.Filter) else aggregate


def _keep_running(aggregate: exp.Expr) -> None:
    is_running = exp.var(f"{MOMENT} = 'running'")
    if isinstance(aggregate, exp.Filter):
        aggregate.expression.set("this", exp.and_(is_running, aggregate.expression.this, copy=False))
    else:
        filtered = exp.Filter(expression=exp.Where(this=is_running))
        aggregate.replace(filtered)
        filtered.set("this", aggregate)


def _substitute(column: exp.Column, part: Part) -> None:
    column.replace(exp.Paren(this=exp.var(part.sql)))


def _joins(parts: list[Part] | list[Level]) -> list[str]:
    return sorted({alias for part in parts for alias in part.joins})


def _type_of(db: Database, cube: Definition, part: Part, where: str) -> str:
    query = as_sql(Statement(cube).facts(parts=[part]).select(written(part.sql), copy=False))
    try:
        return str(db.execute(f"describe {query}").fetchall()[0][1])
    except duckdb.Error as error:
        raise ProjectError(f"{where}: {str(error).splitlines()[0]}") from None
