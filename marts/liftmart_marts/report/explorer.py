"""The aggregates behind the explorer.

Every total that the page can show is worked out here, by the cube's own SQL. The page only looks cells up,
which is what keeps rates and distinct counts right.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, islice, product
from math import prod
from typing import Any

import duckdb

from liftmart_marts.cubes.answers import read_definition
from liftmart_marts.cubes.definition import CUSTOMER_ALIASES, Definition, Level, Measure
from liftmart_marts.cubes.question import Question, rolled_bit
from liftmart_marts.cubes.statement import Statement, as_sql
from liftmart_marts.report.figures import shortened, words
from liftmart_marts.report.reader import Reader, plain
from liftmart_warehouse.config import Config
from liftmart_warehouse.database import Database
from liftmart_warehouse.names import UNKNOWN

_MOST_CELLS = 12_000
_MOST_GROUPINGS = 24
_MOST_MEMBERS = 40
_MOST_MEASURES = 6
_MOST_TRIES = 12
_MOST_FACTS = 1_000_000
"""Each grouping passes over the facts. Past this many, the report explores the customers instead."""
_ROWS_A_SUBSCRIPTION = 8
"""A subscription is a fact again at the end of every period in which it runs."""
_FEWEST_ROWS_A_MEMBER = 3
"""A level with nearly as many members as rows, or as customers, names people, not groups."""

Dimension = list[Level]
"""Levels from the coarsest down."""


@dataclass(frozen=True)
class _Lattice(Question):
    """A question that asks for every depth of each dimension with every depth of the others."""

    depths: Sequence[int] = ()

    @property
    def groupings(self) -> list[tuple[int, ...]]:
        starts = accumulate(self.depths, initial=0)
        choices = [
            [range(start, start + kept) for kept in range(depth, -1, -1)]
            for start, depth in zip(starts, self.depths, strict=False)
        ]
        return [tuple(chain(*ranges)) for ranges in product(*choices)]


def read_explorer(reader: Reader, config: Config) -> dict[str, Any] | None:
    if not reader.has("meta.cubes"):
        return None
    sizes = {row["table_name"]: row["row_count"] for row in reader.rows("meta.tables")}
    cube, row_count = _main_cube(reader, config, sizes)
    section = config.cubes.get(cube.name)
    telling = [row["feature"] for row in reader.query("telling", "marts.drivers")]
    source = section.source or cube.name if section else cube.name
    money = [row["measure"] for row in reader.rows("marts.rfm_segments", source=source)]
    try:
        dimensions = _dimensions(reader.db, cube, row_count, sizes["marts.customer_360"], telling)
        measures = _measures(cube, [*(section.measures if section else ()), *money])
        return _aggregates(reader.db, cube, dimensions, measures) if dimensions else None
    except (duckdb.DataError, duckdb.InvalidInputException):
        # A user's own level or measure can fail on some row. `liftmart cube` says why; the run goes on.
        if section is None:
            raise
        return {"name": cube.name, "has_failed": True}


def _main_cube(reader: Reader, config: Config, sizes: dict[str, int]) -> tuple[Definition, int]:
    """The first that is configured, or else that of the first dated target, or else of the first dated source."""
    sources = {source.name: source for source in config.facts}
    starts = {section.name: section.source or section.name for section in config.cubes.values()}
    automatic = [target.source for target in config.dated_targets] if config.targets else list(sources)
    for name in [*starts, *filter(None, automatic[:1])]:
        source = sources.get(starts.get(name, name))
        if source is None:
            return read_definition(reader.db, name), sizes["marts.customer_360"]
        size = sizes[f"core.fct_{source.name}"]
        if size * (_ROWS_A_SUBSCRIPTION if source.role == "subscriptions" else 1) <= _MOST_FACTS:
            return read_definition(reader.db, name), size
    return read_definition(reader.db, reader.rows("meta.cubes")[0]["cube"]), sizes["marts.customer_360"]


def _dimensions(
    db: Database, cube: Definition, row_count: int, customer_count: int, telling: list[str]
) -> list[Dimension]:
    """As many as fit, each as deep as fits."""
    chosen: list[Dimension] = []
    sizes: list[int] = []
    for candidate in islice(_candidates(cube, telling), _MOST_TRIES):
        groupings = prod(len(dimension) + 1 for dimension in chosen)
        if 2 * groupings > _MOST_GROUPINGS:
            break
        levels: Dimension = []
        size = 1
        for level in candidate:
            if level in chain(*chosen) or (len(levels) + 2) * groupings > _MOST_GROUPINGS:
                break
            described = customer_count if CUSTOMER_ALIASES.intersection(level.joins) else row_count
            most = (
                2 * _MOST_MEMBERS if level.grain else min(_MOST_MEMBERS, described // _FEWEST_ROWS_A_MEMBER)
            )
            count = _member_count(db, cube, level, most)
            if not (1 if level.grain else 2) <= count <= most or prod(sizes) * (size + count) > _MOST_CELLS:
                break
            levels.append(level)
            size += count
        if levels:
            chosen.append(levels)
            sizes.append(size)
    return chosen


def _candidates(cube: Definition, telling: list[str]) -> Iterator[Dimension]:
    """The hierarchies, then single levels, with those that say most about a target first."""

    def is_fit(level: Level) -> bool:
        return level.name != "customer_id" and level.grain not in ("week", "day")

    for names in cube.hierarchies.values():
        yield list(filter(is_fit, map(cube.level, names)))
    words_only = [level for level in cube.levels if level.type in ("VARCHAR", "BOOLEAN") and not level.grain]
    words_only.sort(key=lambda level: telling.index(level.name) if level.name in telling else len(telling))
    seen = set()
    for level in words_only:
        # The same column can come from two sources, or both as it was and as it is.
        meaning = (level.header or level.name.removeprefix("current_")).lower()
        if is_fit(level) and not level.name.endswith("_id") and meaning not in seen:
            seen.add(meaning)
            yield [level]


def _member_count(db: Database, cube: Definition, level: Level, most: int) -> int:
    """Counted no further than is needed to tell that there are too many."""
    return len(db.execute(as_sql(Statement(cube).members(level).limit(most + 1))).fetchall())


def _measures(cube: Definition, favoured: list[str]) -> list[Measure]:
    """The user's own and the money come first, then a target's rate, the count, and the targets' others."""

    def order(measure: Measure) -> tuple[bool, ...]:
        is_of_target = cube.calendar is None and bool(measure.joins)
        is_rate = is_of_target and measure.name.endswith("_rate")
        return measure.name in favoured, is_rate, measure is cube.measures[0], is_of_target

    ordered = sorted(cube.measures, key=order, reverse=True)
    distinct: dict[str, Measure] = {}
    for measure in ordered:
        if not measure.name.endswith(("_scored", "_known")):
            distinct.setdefault(measure.sql, measure)
    return list(distinct.values())[:_MOST_MEASURES]


def _aggregates(
    db: Database, cube: Definition, dimensions: list[Dimension], measures: list[Measure]
) -> dict[str, Any] | None:
    levels = list(chain(*dimensions))
    question = _Lattice(measures, levels, [], depths=[len(dimension) for dimension in dimensions])
    found = db.execute(as_sql(Statement(cube).cells(question))).fetchmany(2 * _MOST_CELLS + 1)
    if len(found) > 2 * _MOST_CELLS:
        # Only where a hierarchy's levels do not nest, so that each member comes under many parents.
        return _aggregates(db, cube, [dimension[:-1] or dimension for dimension in dimensions], measures)
    members = [
        sorted(
            {row[1 + place] for row in found if not row[0] & rolled_bit(question, place)},
            key=lambda member: (member is None, member),
        )
        for place in range(len(levels))
    ]
    codes = [{member: str(code) for code, member in enumerate(known)} for known in members]
    cells = {
        ",".join(
            "" if row[0] & rolled_bit(question, p) else codes[p][row[1 + p]] for p in range(len(levels))
        ): [_figure(value) for value in row[1 + len(levels) :]]
        for row in found
    }
    return {
        "name": cube.name,
        "has_failed": False,
        "description": cube.description,
        "dimensions": [[levels.index(level) for level in dimension] for dimension in dimensions],
        "levels": [
            {
                "name": words(level.name),
                "is_ordered": bool(level.grain) or level.type != "VARCHAR",
                "members": [UNKNOWN if m is None else shortened(m) for m in known],
            }
            for level, known in zip(levels, members, strict=True)
        ],
        "measures": [{"name": words(m.name), "description": m.description} for m in measures],
        "cells": cells,
    }


def _figure(value: Any) -> float | None:
    """A measure that is not a number, such as `min(customer_id)`, stays out of the page."""
    figure = plain(value)
    if isinstance(figure, float):
        return round(figure, 4) if abs(figure) >= 1 else float(f"{figure:.6g}")
    return figure if isinstance(figure, int) else None
