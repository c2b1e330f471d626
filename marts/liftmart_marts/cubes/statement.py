"""The whole query for a question: its cells and totals, the top ones among them, and their order."""

from sqlglot import exp

from liftmart_marts.cubes.change import with_previous
from liftmart_marts.cubes.fragments import select_from, written
from liftmart_marts.cubes.question import Question, rolled_bit
from liftmart_marts.cubes.slices import Slice, label


class Statement(Slice):
    def cells(self, question: Question) -> exp.Select:
        """`rolled`, the levels and the measures. With `change`, three more columns follow each measure."""
        groupings = question.groupings
        if question.change:
            parts = [with_previous(self, question, places) for places in groupings]
        elif self.cube.has_moments:
            # Each kind of total has its own closing days.
            parts = [self.grouped(question, [places]) for places in groupings]
        else:
            parts = [self.grouped(question, groupings)]
        cells: exp.Query = parts[0]
        if len(parts) > 1:
            cells = exp.union(*(part.subquery(copy=False) for part in parts), distinct=False, copy=False)
        if question.top and len(question.levels) == len(groupings) == 1:
            highest = select_from(cells, "cells", *_columns(question)).order_by(
                written("m0 desc, l0"), copy=False
            )
            return highest.limit(exp.convert(question.top), copy=False)
        select = select_from(
            _ranked(question, cells) if question.top else cells, "cells", *_columns(question)
        )
        return select.order_by(*map(written, _order(question)), copy=False) if question.levels else select


def as_sql(select: exp.Select) -> str:
    return select.sql("duckdb", pretty=True, copy=False)


def _ranked(question: Question, cells: exp.Query) -> exp.Select:
    """Keep the top members of the last level within those above it, by the first measure. Totals stay whole."""
    *above, last = (f"l{place}" for place in range(len(question.by)))
    size, kind = "m0", "rolled"
    if question.pivot:
        kind = "rolled >> 1"
        size = f"max(m0) filter (where rolled & 1 = 1) over (partition by {', '.join([kind, *above, last])})"
    sized = select_from(cells, "cells", "*", f"{size} as size")
    place = f"dense_rank() over (partition by {', '.join([kind, *above])} order by size desc, {last})"
    ranked = select_from(sized, "sized", "*", f"{place} as place")
    return ranked.qualify(exp.LTE(this=written("place"), expression=exp.convert(question.top)), copy=False)


def _columns(question: Question) -> list[str]:
    columns = ["rolled", *(label(level, f"l{place}") for place, level in enumerate(question.levels))]
    for number in range(len(question.measures)):
        now, before = f"m{number}", f"p{number}"
        columns.append(now)
        if question.change:
            columns += [before, f"{now} - {before}", f"({now} - {before}) / nullif(abs({before}), 0)"]
    return columns


def _order(question: Question) -> list[str]:
    """Each total follows the rows that it adds up."""
    order = []
    for place in range(len(question.levels)):
        if len(question.groupings) > 1:
            order.append(f"rolled & {rolled_bit(question, place)}")
        order.append("place" if question.top and place == len(question.by) - 1 else f"l{place}")
    return order
