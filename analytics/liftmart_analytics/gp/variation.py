"""Random programs, and random changes to them, on the scale of the data."""

import math
from collections.abc import Sequence
from itertools import accumulate
from random import Random
from typing import TypeVar

import numpy as np

from liftmart_analytics.gp.evaluator import Table
from liftmart_analytics.gp.program import (
    ADD,
    AND,
    ARITY,
    CONSTANT,
    DIV,
    GT,
    IF,
    MAX,
    MIN,
    MUL,
    OR,
    SUB,
    TERMINAL,
    Program,
    constant,
    number_of,
    operands,
    subtree_start,
    terminal,
    value_of,
)

_SAMPLE_ROWS = 1024

T = TypeVar("T")


class Variation:
    """Every random choice comes from one generator on one thread, so a seed fixes them all."""

    def __init__(self, table: Table, operators: Sequence[int], seed: int) -> None:
        self.random = Random(seed)
        self.operators = operators
        self._sample = table.matrix[:, : len(table) : len(table) // _SAMPLE_ROWS + 1].astype(np.float64)
        self._spreads = np.where(np.ptp(self._sample, axis=1) > 0, self._sample.std(axis=1), 1).tolist()
        self._is_flag = [bool(((line == 0) | (line == 1)).all()) for line in self._sample]
        self._by_arity = {arity: [each for each in operators if ARITY[each] == arity] for arity in (1, 2, 3)}
        self.favour([1.0] * len(table.matrix))

    def favour(self, interest: Sequence[float]) -> None:
        """Draw terminals in proportion to `interest` from now on."""
        totals = np.array(list(accumulate(interest)))
        draws = max(4096, 16 * len(totals))
        self._draws = np.searchsorted(totals, (np.arange(draws) + 0.5) / draws * totals[-1]).tolist()

    def below(self, count: int) -> int:
        return int(self.random.random() * count)

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.random.random() * len(options))]

    def leaf(self) -> int:
        return terminal(self.pick(self._draws))

    def threshold(self, leaf: int) -> int:
        """A value that the terminal takes."""
        return self.precise(leaf, self._sample.item(number_of(leaf), self.below(self._sample.shape[1])))

    def precise(self, leaf: int, value: float) -> int:
        """A constant with enough digits to tell a terminal's values apart, as a year needs four."""
        return constant(value, min(3 + int(math.log10(1 + abs(value) / self._spreads[number_of(leaf)])), 6))

    def condition(self) -> Program:
        leaf = self.leaf()
        if self._is_flag[number_of(leaf)]:
            return (leaf,)
        return (leaf, self.threshold(leaf), GT) if self.below(2) else (self.threshold(leaf), leaf, GT)

    def factor(self) -> Program:
        """A function of one terminal."""
        kind, leaf = self.below(8), self.leaf()
        if kind < 3 or self._is_flag[number_of(leaf)]:
            return (leaf,)
        return self.condition() if kind < 5 else (leaf, self.threshold(leaf), (MIN, MAX, SUB)[kind - 5])

    def term(self) -> Program:
        """A function of up to three terminals."""
        kind = self.below(12)
        if kind < 3:
            return self.factor()
        if kind < 7:
            return (*self.factor(), *self.factor(), MUL)
        if kind < 9:
            return (self.leaf(), self.leaf(), self.pick((DIV, DIV, MIN, MAX, GT)))
        if kind < 11:
            return (*self.condition(), *self.condition(), self.pick((AND, OR)))
        return (*self.condition(), self.leaf(), self.leaf(), IF) if self.below(2) else self.tree(2)

    def tree(self, depth: int) -> Program:
        """Any tree of the operators, at most `depth` deep."""
        if depth == 0:
            return (self.leaf(),) if self.below(5) else (constant(self.random.gauss(0, 1)),)
        operator = self.pick(self.operators)
        nodes: Program = ()
        for _ in range(ARITY[operator]):
            nodes += self.tree(depth - 1 if self.below(4) else 0)
        return (*nodes, operator)

    def subtree(self, program: Program) -> tuple[int, int]:
        """The slice of a random subtree. Half of all nodes are leaves, so a leaf gets a second draw."""
        root = self.below(len(program))
        if program[root] & 255 <= CONSTANT:
            root = self.below(len(program))
        return subtree_start(program, root), root + 1

    def cross(self, program: Program, donor: Program) -> Program:
        (start, stop), (first, last) = self.subtree(program), self.subtree(donor)
        return program[:start] + donor[first:last] + program[stop:]

    def regrow(self, program: Program) -> Program:
        start, stop = self.subtree(program)
        return program[:start] + (self.term() if self.below(2) else self.tree(2)) + program[stop:]

    def prune(self, program: Program) -> Program:
        """Replace a subtree by one of its operands."""
        start, stop = self.subtree(program)
        parts = operands(program[start:stop])
        return program[:start] + self.pick(parts) + program[stop:] if parts else program

    def swap(self, program: Program) -> Program:
        """Replace one node by another of its kind."""
        place = self.below(len(program))
        operator = program[place] & 255
        if operator == CONSTANT:
            return self._move(program, place)
        node = self.leaf() if operator == TERMINAL else self.pick(self._by_arity[ARITY[operator]])
        return (*program[:place], node, *program[place + 1 :])

    def tune(self, program: Program) -> Program:
        """Move a constant: a threshold along its terminal, and any other by a share of itself."""
        for _ in range(16):
            place = self.below(len(program))
            if program[place] & 255 == CONSTANT:
                return self._move(program, place)
        return self.extend(program)

    def _move(self, program: Program, place: int) -> Program:
        value, step = value_of(program[place]), self.random.gauss(0, 0.3)
        leaf = _compared_with(program, place)
        if leaf is None:
            node = constant(value * math.exp(step) if value else step)
        elif self.below(2):
            node = self.threshold(leaf)
        else:
            node = self.precise(leaf, value + step * self._spreads[number_of(leaf)])
        return (*program[:place], node, *program[place + 1 :])

    def extend(self, program: Program) -> Program:
        """Combine a program, or a part of it, with something new."""
        stop = len(program) if self.below(3) else self.subtree(program)[1]
        kind = self.below(10)
        added: Program
        if kind < 3:
            added = (*self.factor(), MUL)
        elif kind < 5:
            added = (*self.condition(), MUL)
        elif kind < 9:
            added = (self.leaf(), self.pick((ADD, ADD, ADD, SUB, SUB, DIV, MIN, MAX)))
        elif program[stop - 1] & 255 == TERMINAL:
            added = (self.threshold(program[stop - 1]), self.pick((MIN, MAX, GT)))
        else:
            added = (constant(self.random.gauss(0, 1)), self.pick((MIN, MAX)))
        return program[:stop] + added + program[stop:]

    def graft(self, program: Program) -> Program:
        """Add a new term, small beside a formula on the scale of log odds or of standard deviations."""
        size = self.random.gauss(0, 0.2)
        if self.below(3):
            leaf = self.leaf()
            return (*program, constant(size / self._spreads[number_of(leaf)]), leaf, MUL, ADD)
        return (*program, constant(3 * size), *self.condition(), MUL, ADD)


def _compared_with(program: Program, place: int) -> int | None:
    """The terminal that the constant at `place` is a threshold of, if it is one."""
    after = program[place + 1 : place + 3]
    if place and program[place - 1] & 255 == TERMINAL and after and after[0] in (MIN, MAX, GT, SUB):
        return program[place - 1]
    if len(after) == 2 and after[0] & 255 == TERMINAL and after[1] == GT:
        return after[0]
    return None
