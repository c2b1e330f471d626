"""Laying a question's cells out as rows, or as a pivot table."""

from collections.abc import Sequence
from typing import Any

from liftmart_marts.cubes.question import Question
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import UNKNOWN, free_name

TOTAL = "Total"
_MOST_COLUMNS = 2_000
Rows = Sequence[Sequence[Any]]


def lay_out(question: Question, cells: Rows) -> tuple[list[str], Rows]:
    """With totals, a last column `subtotal` says how many levels a row adds up, so no member passes for one."""
    suffixes = ["", "_previous", "_change", "_change_rate"] if question.change else [""]
    figures = [measure.name + suffix for measure in question.measures for suffix in suffixes]
    if question.pivot:
        figures, cells = _pivoted(question, figures, cells)
    depth = len(question.by)
    columns: dict[str, None] = dict.fromkeys(level.name for level in question.by)
    for name in [*figures, "subtotal"] if question.totals else figures:
        columns[free_name(name, columns)] = None
    if not question.totals:
        return list(columns), [cell[1:] for cell in cells]
    rows = []
    for rolled, *values in cells:
        count = rolled.bit_count()
        rows.append((*values[: depth - count], *[TOTAL] * count, *values[depth:], count))
    return list(columns), rows


def _pivoted(question: Question, figures: list[str], cells: Rows) -> tuple[list[str], Rows]:
    depth = len(question.by)
    rows: dict[tuple[Any, ...], dict[tuple[bool, bool, Any], Sequence[Any]]] = {}
    for rolled, *values in cells:
        is_total, member = bool(rolled & 1), values[depth]
        if question.totals or not is_total:
            across = rows.setdefault((rolled >> 1, *values[:depth]), {})
            across[is_total, member is None, member] = values[depth + 1 :]
    members = sorted({member for across in rows.values() for member in across})
    if len(members) > _MOST_COLUMNS:
        raise ProjectError(
            f"The pivot would have {len(members):,} columns. Group by that level instead, or slice it first."
        )
    labels = [
        TOTAL if is_total else UNKNOWN if is_null else str(member) for is_total, is_null, member in members
    ]
    columns = labels if len(figures) == 1 else [f"{label} {name}" for label in labels for name in figures]
    blank = [None] * len(figures)
    return columns, [
        (*key, *(value for member in members for value in across.get(member, blank)))
        for key, across in rows.items()
    ]
