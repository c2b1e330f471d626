"""Removes what cannot affect a formula's ranking, for any row at all."""

from collections.abc import Sequence

from liftmart_analytics.gp import program as p
from liftmart_analytics.gp.program import Program
from liftmart_analytics.gp.terminals import Terminal
from liftmart_analytics.gp.tree import bounds_of

Range = tuple[float, float]
Part = tuple[Program, Range]

_ZERO: Part = ((p.constant(0),), (0.0, 0.0))


class Simplifier:
    def __init__(self, terminals: Sequence[Terminal]) -> None:
        self.terminals = terminals
        self._known: dict[Program, Part] = {}

    def simplify(self, program: Program) -> Program:
        """A program that ranks rows alike, but for the rounding of merged constants to seven digits."""
        return _unscaled(_without_offsets(self._part(program)[0]) or _ZERO[0])

    def _part(self, program: Program) -> Part:
        if program not in self._known:
            root = program[-1]
            if p.operator_of(root) == p.TERMINAL:
                part = program, self.terminals[p.number_of(root)].bounds
            elif p.operator_of(root) == p.CONSTANT:
                part = _number(p.value_of(root))
            else:
                part = _reduce(root, [self._part(operand) for operand in p.operands(program)])
            self._known[program] = part
        return self._known[program]


def _without_offsets(program: Program) -> Program:
    """A sum without its constant terms, which is empty when it has no others."""
    if program[-1] not in (p.ADD, p.SUB):
        return program if _constant(program) is None else ()
    left, right = map(_without_offsets, p.operands(program))
    if not left and right and program[-1] == p.SUB:
        left = _ZERO[0]
    return (*left, *right, program[-1]) if left and right else left or right


def _unscaled(program: Program) -> Program:
    """A program without the positive constant that multiplies or divides the whole of it."""
    if program[-1] in (p.MUL, p.DIV):
        left, right = p.operands(program)
        if (_constant(right) or 0) > 0:
            return _unscaled(_without_offsets(left))
        if program[-1] == p.MUL and (_constant(left) or 0) > 0:
            return _unscaled(_without_offsets(right))
    return program


def _as_test(part: Part) -> Part:
    """Where only its sign matters, a difference reads better as a comparison."""
    program, (low, high) = part
    return ((*program[:-1], p.GT), (float(low > 0), float(high > 0))) if program[-1] == p.SUB else part


def _reduce(operator: int, parts: list[Part]) -> Part:
    """An operator over operands that are already as simple as they can be."""
    tests = {p.AND: 2, p.OR: 2, p.NOT: 1, p.IF: 1}.get(operator, 0)
    parts = [*map(_as_test, parts[:tests]), *parts[tests:]]
    if operator == p.IF:
        (_, (low, high)), then, otherwise = parts
        if low > 0 or high <= 0 or then == otherwise:
            return then if low > 0 else otherwise
    low, high = bounds_of(operator, [part[1] for part in parts])
    if low == high:
        return _number(low)
    if len(parts) == 2 and (shorter := _identity(operator, *parts)):
        return shorter
    return (*(node for part in parts for node in part[0]), operator), (low, high)


def _identity(operator: int, left: Part, right: Part) -> Part | None:
    first, second = _constant(left[0]), _constant(right[0])
    if left == right and operator in (p.SUB, p.GT, p.MIN, p.MAX):
        return _ZERO if operator in (p.SUB, p.GT) else left
    if operator in (p.MIN, p.MAX):
        for lower, higher in ((left, right), (right, left)):
            if lower[1][1] <= higher[1][0]:
                return lower if operator == p.MIN else higher
    if (operator in (p.ADD, p.SUB) and second == 0) or (operator in (p.MUL, p.DIV) and second == 1):
        return left
    if (operator, first) in ((p.ADD, 0), (p.MUL, 1)):
        return right
    if operator == p.DIV and first == 0:
        return _ZERO
    if operator == p.MUL and second is not None:
        return _reduce(p.MUL, [right, left])
    if operator == p.MUL and first and right[0][-1] == p.MUL:
        inner, rest = p.operands(right[0])
        factor = _constant(inner)
        bounds = bounds_of(p.MUL, [left[1], right[1]])
        # Where a product was held at the limit, regrouping it would move the limit.
        if factor and max(map(abs, (*right[1], first * factor))) < p.LIMIT:
            margin = 1e-6 * max(map(abs, bounds))
            return (p.constant(first * factor, 7), *rest, p.MUL), (bounds[0] - margin, bounds[1] + margin)
    return None


def _number(value: float) -> Part:
    node = p.constant(value, 7)
    return (node,), (p.value_of(node), p.value_of(node))


def _constant(program: Program) -> float | None:
    return p.value_of(program[-1]) if p.operator_of(program[-1]) == p.CONSTANT else None
