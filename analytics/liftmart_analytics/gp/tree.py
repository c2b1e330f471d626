"""A formula as a tree over named terminals: its values in float64, its range, and its simplest form."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from liftmart_analytics.evaluation.sample import Floats
from liftmart_analytics.gp import program as p
from liftmart_analytics.gp.columns import Column
from liftmart_analytics.gp.program import LIMIT, Program
from liftmart_analytics.gp.terminals import Terminal

LOGICAL = (p.GT, p.AND, p.OR, p.NOT)


def _divide(a: Any, b: Any) -> Any:
    with np.errstate(all="ignore"):
        return np.where(b == 0, 0.0, np.clip(np.divide(a, b), -LIMIT, LIMIT))


_FUNCTIONS: dict[int, Callable[..., Any]] = {
    p.ADD: np.add,
    p.SUB: np.subtract,
    p.MUL: lambda a, b: np.clip(a * b, -LIMIT, LIMIT),
    p.DIV: _divide,
    p.MIN: np.minimum,
    p.MAX: np.maximum,
    p.GT: lambda a, b: (a > b) * 1.0,
    p.AND: lambda a, b: ((a > 0) & (b > 0)) * 1.0,
    p.OR: lambda a, b: ((a > 0) | (b > 0)) * 1.0,
    p.IF: lambda a, b, c: np.where(a > 0, b, c),
    p.NOT: lambda a: (a <= 0) * 1.0,
    p.SIN: np.sin,
    p.COS: np.cos,
}


@dataclass(frozen=True)
class Tree:
    operator: int
    operands: tuple["Tree", ...] = ()
    value: float = 0.0
    terminal: Terminal | None = None

    @classmethod
    def of(cls, program: Program, terminals: Sequence[Terminal]) -> "Tree":
        root = program[-1]
        if p.operator_of(root) == p.TERMINAL:
            return cls(p.TERMINAL, terminal=terminals[p.number_of(root)])
        if p.operator_of(root) == p.CONSTANT:
            return cls(p.CONSTANT, value=p.value_of(root))
        return cls(root, tuple(cls.of(part, terminals) for part in p.operands(program)))

    def __iter__(self) -> Iterator["Tree"]:
        """Every node, in postfix order."""
        for operand in self.operands:
            yield from operand
        yield self

    @property
    def size(self) -> int:
        return sum(1 for _ in self)

    @property
    def terminals(self) -> list[Terminal]:
        """The distinct terminals, from left to right."""
        return list({id(node.terminal): node.terminal for node in self if node.terminal}.values())

    def evaluate(self, frame: pd.DataFrame) -> Floats:
        read: dict[Column, Any] = {}
        encoded: dict[int, Floats] = {}
        for terminal in self.terminals:
            if terminal.column not in read:
                read[terminal.column] = terminal.column.read(frame)
            encoded[id(terminal)] = terminal.apply(read[terminal.column])
        return np.zeros(len(frame)) + self.combine(lambda terminal: encoded[id(terminal)])

    def combine(self, leaf: Callable[[Terminal], Floats]) -> Floats:
        """The formula, given the values of its terminals."""
        if self.terminal:
            return leaf(self.terminal)
        if self.operator == p.CONSTANT:
            return np.array(self.value)
        return np.asarray(_FUNCTIONS[self.operator](*(operand.combine(leaf) for operand in self.operands)))

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """A range that holds the value for every possible row."""
        if self.terminal:
            return self.terminal.bounds
        if self.operator == p.CONSTANT:
            return self.value, self.value
        return bounds_of(self.operator, [operand.bounds for operand in self.operands])


def bounds_of(operator: int, ranges: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The range of an operator's result, given those of its operands."""
    if operator in p.TRIGONOMETRY:
        return -1.0, 1.0
    if operator == p.IF:
        return min(ranges[1][0], ranges[2][0]), max(ranges[1][1], ranges[2][1])
    if operator == p.DIV and ranges[1][0] <= 0 <= ranges[1][1]:
        return -LIMIT, LIMIT
    # Every other operator is monotone in each operand, so its extremes are at the corners.
    corners = np.array(ranges)
    grid = (corners[0],) if len(ranges) == 1 else (corners[0][:, None], corners[1])
    results = _FUNCTIONS[operator](*grid)
    return float(results.min()), float(results.max())
