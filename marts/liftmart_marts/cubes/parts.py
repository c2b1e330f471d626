"""The levels and measures that any column gives, in any automatic cube."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from liftmart_marts.cubes.definition import (
    Level,
    Measure,
    Part,
)
from liftmart_warehouse.config import Source
from liftmart_warehouse.names import free_name
from liftmart_warehouse.star.links import Attribute

P = TypeVar("P", bound=Part)

SAME_CUSTOMER = "{}.customer_id = facts.customer_id"


def attribute_level(attribute: Attribute, sql: str = "", note: str = "") -> Level:
    sql, field = sql or attribute.sql, attribute.field
    return Level(
        name=attribute.name,
        description=f"{field.header}, from {field.source}{note}.",
        sql=sql,
        type=field.type,
        joins=[alias_of(sql)],
        header=field.header,
    )


def is_total(source: Source, attribute: Attribute) -> bool:
    """Whether the column holds sums from Spark, and not single values."""
    is_measure = any(map(attribute.field.answers_to, source.measures or ()))
    return source.is_summed and is_measure and not attribute.lookup


def sum_of(level: Level, condition: str = "") -> Measure:
    return Measure(
        name=level.name,
        description=f"The sum of {level.name}.",
        sql=f"sum({level.sql}){condition}",
        joins=level.joins,
        header=level.header,
        is_zero_when_empty=True,
    )


def mean_of(level: Level, condition: str = "") -> Measure:
    return Measure(
        name=f"avg_{level.name}",
        description=f"The mean of {level.name}.",
        sql=f"avg({level.sql}){condition}",
        joins=level.joins,
    )


def named_apart(prefixed: Iterable[tuple[P, str]]) -> list[P]:
    """Where two parts share a name, the later goes behind its prefix."""
    named: dict[str, P] = {}
    for part, prefix in prefixed:
        name = free_name(part.name, named, prefix)
        named[name] = replace(part, name=name)
    return list(named.values())


def alias_of(column: str) -> str:
    return column.partition(".")[0]
