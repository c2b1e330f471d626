"""Formulas as evolution handles them: tuples of integers in postfix order, cheap to splice and to hash.

A node's low byte is its operator. The bytes above hold a terminal's number, or a constant's float32 bits.
"""

import struct
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

Program = tuple[int, ...]

TERMINAL, CONSTANT, ADD, SUB, MUL, DIV, MIN, MAX, GT, AND, OR, IF, NOT, SIN, COS = range(15)
ARITY = (0, 0, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 1, 1, 1)
PLAIN_OPERATORS = (ADD, SUB, MUL, DIV, MIN, MAX, GT, AND, OR, IF, NOT)
TRIGONOMETRY = (SIN, COS)

# Terminals, products and quotients stop here, so no formula reaches infinity, and so none reaches NaN.
LIMIT = 1e18

# DuckDB expands the guard against a zero divisor into two copies of it, which doubles at each nesting.
MOST_DIVISIONS = 6

_FLOAT = struct.Struct("<f")


def terminal(number: int) -> int:
    return number << 8


def constant(value: float, digits: int = 3) -> int:
    """The node of a number, rounded to significant digits so that the equation prints it exactly."""
    rounded = float(f"{max(-LIMIT, min(value, LIMIT)):.{digits}g}")
    return int.from_bytes(_FLOAT.pack(rounded), "little") << 8 | CONSTANT


def operator_of(node: int) -> int:
    return node & 255


def number_of(node: int) -> int:
    """Which terminal a terminal node reads."""
    return node >> 8


@lru_cache(maxsize=4096)
def value_of(node: int) -> float:
    """The shortest decimal that a constant node stands for."""
    return float(str(np.float32(_FLOAT.unpack((node >> 8).to_bytes(4, "little"))[0])))


def terminals_of(program: Program) -> list[int]:
    return [number_of(node) for node in program if operator_of(node) == TERMINAL]


def subtree_start(program: Program, root: int) -> int:
    """Where the subtree that ends at `root` begins."""
    start, wanted = root, ARITY[program[root] & 255]
    while wanted:
        start -= 1
        wanted += ARITY[program[start] & 255] - 1
    return start


def operands(program: Program) -> list[Program]:
    """The subtrees under the root, left to right."""
    found: list[Program] = []
    end = len(program) - 1
    for before in reversed(range(ARITY[program[-1] & 255])):
        start = subtree_start(program, end - 1) if before else 0
        found.insert(0, program[start:end])
        end = start
    return found


def weighted_sum(terms: Iterable[Program], coefficients: Iterable[float]) -> Program:
    program: Program = ()
    for term, coefficient in zip(terms, coefficients, strict=True):
        program += (constant(coefficient), *term, MUL) + ((ADD,) if program else ())
    return program or (constant(0),)


def summands(program: Program) -> list[Program]:
    """The terms of a weighted sum, without their coefficients."""
    parts = operands(program)
    if program[-1] in (ADD, SUB):
        return summands(parts[0]) + summands(parts[1])
    if program[-1] == MUL and operator_of(parts[0][-1]) == CONSTANT:
        return [parts[1]]
    return [] if operator_of(program[-1]) == CONSTANT else [program]


def is_within_limits(program: Program, max_size: int) -> bool:
    return len(program) <= max_size and program.count(DIV) <= MOST_DIVISIONS
