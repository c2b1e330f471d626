"""The leaves of a formula: one column each, through an encoding that gives every row a bounded number.

Each does the same arithmetic in Python and in SQL, in the same order, so both give the same digits.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from liftmart_analytics.evaluation.sample import Floats, Ints
from liftmart_analytics.gp.columns import Column, literal


@dataclass(frozen=True)
class Value:
    """The number itself, held within the range seen in training."""

    column: Column
    label: str
    low: float
    high: float
    missing: float

    @property
    def bounds(self) -> tuple[float, float]:
        return self.low, self.high

    def apply(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.missing, np.clip(values, self.low, self.high))

    def sql(self) -> str:
        held = f"LEAST(GREATEST({self.column.sql()}, {literal(self.low)}), {literal(self.high)})"
        return f"CASE WHEN {self.column.present_sql()} THEN {held} ELSE {literal(self.missing)} END"


@dataclass(frozen=True)
class Curve:
    """Straight lines between knots, and level beyond the outer ones."""

    column: Column
    label: str
    knots: tuple[float, ...]
    heights: tuple[float, ...]
    missing: float

    @property
    def bounds(self) -> tuple[float, float]:
        # Rounding can carry a line a hair beyond the height at its end.
        return min(*self.heights, self.missing) - 1e-9, max(*self.heights, self.missing) + 1e-9

    @property
    def slopes(self) -> Floats:
        return np.append(np.diff(self.heights) / np.diff(self.knots), 0)

    def apply(self, values: Floats) -> Floats:
        held = np.clip(values, self.knots[0], self.knots[-1])
        piece = count_reached(held, self.knots[1:])
        line = np.take(self.heights, piece) + self.slopes.take(piece) * (held - np.take(self.knots, piece))
        return np.where(np.isnan(values), self.missing, line)

    def sql(self) -> str:
        x = self.column.sql()
        pieces = [f"WHEN {x} < {literal(self.knots[0])} THEN {literal(self.heights[0])}"]
        for start, end, height, slope in zip(
            self.knots, self.knots[1:], self.heights, self.slopes, strict=False
        ):
            line = f"{literal(height)} + {literal(slope)} * ({x} - {literal(start)})"
            pieces.append(f"WHEN {x} < {literal(end)} THEN {line}")
        curve = f"CASE {' '.join(pieces)} ELSE {literal(self.heights[-1])} END"
        return f"CASE WHEN {self.column.present_sql()} THEN {curve} ELSE {literal(self.missing)} END"


@dataclass(frozen=True)
class Levels:
    """A number for each listed category, and zero for any other."""

    column: Column
    label: str
    heights: dict[Any, float]
    missing: float

    @property
    def bounds(self) -> tuple[float, float]:
        possible = [*self.heights.values(), self.missing, 0.0]
        return min(possible), max(possible)

    def apply(self, values: Any) -> Floats:
        codes, levels = level_codes(values)
        return self.lookup(levels).take(codes)

    def lookup(self, levels: pd.Index) -> Floats:
        """The number of each level, and last that of a missing value."""
        table = np.zeros(len(levels) + 1)
        # A category that is not among the levels has place -1, which the missing value then takes.
        table[levels.get_indexer(list(self.heights))] = list(self.heights.values())
        table[-1] = self.missing
        return table

    def sql(self) -> str:
        by_height: dict[float, list[str]] = {}
        for level, height in self.heights.items():
            by_height.setdefault(height, []).append(literal(level))
        cases = [
            f"WHEN {self.column.sql()} IN ({', '.join(levels)}) THEN {literal(height)}"
            for height, levels in by_height.items()
        ]
        cases.append(f"WHEN {self.column.present_sql()} THEN 0e0")
        return f"CASE {' '.join(cases)} ELSE {literal(self.missing)} END"


Terminal = Value | Curve | Levels


def count_reached(values: Floats, edges: Any) -> Ints:
    """How many of a few edges each value has reached. Several times faster than a binary search."""
    count = np.zeros(len(values), dtype=np.uint8)
    for edge in edges:
        count += (values >= edge).view(np.uint8)
    return count.astype(np.int64)


def level_codes(values: Any) -> tuple[Ints, pd.Index]:
    """Each row's place among the distinct values, -1 where it is missing, and those values."""
    if isinstance(values, pd.Categorical):
        return values.codes.astype(np.int64), values.categories
    codes, levels = pd.factorize(values, sort=True)
    return codes, pd.Index(levels)
