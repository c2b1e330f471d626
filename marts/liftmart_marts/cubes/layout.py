"""Laying a question's cells out as rows, or as a pivot table."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import Any

from liftmart_marts.cubes.question import Question
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import UNKNOWN, free_name

TOTAL = "Total"
_MOST_COLUMNS = 2_000
Rows = Sequence[Sequence[Any]]
Cells = Iterable[Sequence[Any]]


def lay_out(question: Question, cells: Cells) -> tuple[list[str], Rows]:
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


def _pivoted(question: Question, figures: list[str], cells: Cells) -> tuple[list[str], Rows]:
    depth = len(question.by)
    places: dict[tuple[bool, Any], int] = {}
    rows: dict[tuple[Any, ...], dict[int, Sequence[Any]]] = defaultdict(dict)
    for cell in cells:
        is_total = bool(cell[0] & 1)
        if question.totals or not is_total:
            place = places.setdefault((is_total, cell[depth + 1]), len(places))
            rows[cell[0] >> 1, *cell[1 : depth + 1]][place] = cell[depth + 2 :]
            if place == _MOST_COLUMNS:
                raise ProjectError(
                    f"The pivot would have more than {_MOST_COLUMNS:,} columns. Group by that level instead, or "
                    "slice it first."
                )
    members = sorted(places, key=lambda member: (member[0], member[1] is None, member[1]))
    labels = [TOTAL if is_total else UNKNOWN if value is None else str(value) for is_total, value in members]
    columns = labels if len(figures) == 1 else [f"{label} {name}" for label in labels for name in figures]
    order, blanks = [places[member] for member in members], repeat((None,) * len(figures))
    return columns, [(*key, *chain(*map(across.get, order, blanks))) for key, across in rows.items()]
