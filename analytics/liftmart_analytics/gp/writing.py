"""A formula as an equation for people, and as SQL for a database."""

import sqlglot
from sqlglot.dialects.dialect import Dialect

from liftmart_analytics.errors import InputError
from liftmart_analytics.gp import program as p
from liftmart_analytics.gp.columns import literal
from liftmart_analytics.gp.tree import LOGICAL, Tree

SYMBOLS = {
    p.ADD: "+",
    p.SUB: "-",
    p.MUL: "*",
    p.DIV: "/",
    p.MIN: "min",
    p.MAX: "max",
    p.GT: ">",
    p.AND: "and",
    p.OR: "or",
    p.IF: "if",
    p.NOT: "not",
    p.SIN: "sin",
    p.COS: "cos",
}
_BINDING = {p.ADD: 1, p.SUB: 1, p.MUL: 2, p.DIV: 2}
_SQL_FUNCTIONS = {p.MIN: "LEAST", p.MAX: "GREATEST", p.SIN: "SIN", p.COS: "COS"}


def node_text(tree: Tree) -> str:
    if tree.terminal:
        return tree.terminal.label
    return f"{tree.value:.7g}" if tree.operator == p.CONSTANT else SYMBOLS[tree.operator]


def equation(tree: Tree) -> str:
    if not tree.operands:
        return node_text(tree)
    parts, symbol = [equation(operand) for operand in tree.operands], SYMBOLS[tree.operator]
    if tree.operator in (p.GT, p.AND, p.OR):
        return f"({parts[0]} {symbol} {parts[1]})"
    if tree.operator not in _BINDING:
        return f"{symbol}({', '.join(parts)})"
    binding = _BINDING[tree.operator]
    left, right = (_BINDING.get(operand.operator, 3) for operand in tree.operands)
    if left < binding:
        parts[0] = f"({parts[0]})"
    if right < binding or (right == binding and tree.operator in (p.SUB, p.DIV)):
        parts[1] = f"({parts[1]})"
    if binding == 1 and parts[1].startswith("-"):
        symbol, parts[1] = "-" if symbol == "+" else "+", parts[1][1:]
    return f"{parts[0]} {symbol} {parts[1]}"


def expression(tree: Tree) -> str:
    """The formula in DuckDB's SQL. Every operand is written once, so the text grows only as the tree does."""
    if tree.terminal:
        return tree.terminal.sql()
    if tree.operator == p.CONSTANT:
        return literal(tree.value)
    if tree.operator in LOGICAL:
        return f"CASE WHEN {_condition(tree)} THEN 1e0 ELSE 0e0 END"
    if tree.operator == p.IF:
        test, then, otherwise = tree.operands
        return f"CASE WHEN {_condition(test)} THEN {expression(then)} ELSE {expression(otherwise)} END"
    parts = [expression(operand) for operand in tree.operands]
    if tree.operator in _SQL_FUNCTIONS:
        return f"{_SQL_FUNCTIONS[tree.operator]}({', '.join(parts)})"
    # Floating point does not regroup, so only the left operand may go without brackets at equal binding.
    left, right = (_BINDING.get(operand.operator, 3) - _BINDING[tree.operator] for operand in tree.operands)
    first, second = (f"({parts[0]})" if left < 0 else parts[0]), (f"({parts[1]})" if right <= 0 else parts[1])
    text = f"{first} {SYMBOLS[tree.operator]} {second}"
    if tree.operator == p.DIV and tree.operands[1].bounds[0] <= 0 <= tree.operands[1].bounds[1]:
        text = f"COALESCE({first} / NULLIF({parts[1]}, 0e0), 0e0)"
    if tree.operator in (p.MUL, p.DIV) and max(map(abs, tree.bounds)) >= p.LIMIT:
        text = f"LEAST(GREATEST({text}, {literal(-p.LIMIT)}), {literal(p.LIMIT)})"
    return text


def _condition(tree: Tree) -> str:
    if tree.operator == p.GT:
        return " > ".join(map(expression, tree.operands))
    if tree.operator == p.NOT:
        return f"NOT ({_condition(tree.operands[0])})"
    if tree.operator in (p.AND, p.OR):
        return "(" + f" {SYMBOLS[tree.operator].upper()} ".join(map(_condition, tree.operands)) + ")"
    return f"{expression(tree)} > 0e0"


def translate(sql: str, dialect: str) -> str:
    """An expression in a dialect, bracketed so that it can stand anywhere."""
    sql = f"({sql})"
    if dialect == "duckdb":
        return sql
    if Dialect.get(dialect) is None:
        raise InputError(
            f"There is no SQL dialect {dialect!r}. Use a name that sqlglot knows, such as 'postgres'."
        )
    return sqlglot.transpile(sql, read="duckdb", write=dialect)[0]
