"""A dated file that was overwritten: was it corrected, or does it now hold another period?"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from liftmart_warehouse.config import Source
from liftmart_warehouse.reading.columns import find_column
from liftmart_warehouse.reading.extract import Input
from liftmart_warehouse.reading.schema import Field
from liftmart_warehouse.reading.stored import Stored, keep_rows, stored_rows
from liftmart_warehouse.sql_types import family_of
from liftmart_warehouse.templates import render

_STRAY_GAP = timedelta(days=366)


@dataclass(frozen=True)
class Rows:
    path: Path
    fields: Sequence[Field]

    def cell(self, key: str) -> str | None:
        return next((f"c{index}" for index, known in enumerate(self.fields) if known.key == key), None)

    def key_of(self, header: str) -> str:
        column = find_column([known.column for known in self.fields], header)
        return next(known.key for known in self.fields if known.column is column)


@dataclass(frozen=True)
class Comparison:
    """Counts are of the old rows. Those before or after the new period have no match in it."""

    count: int
    matched: int
    before: int
    after: int
    old_first: datetime
    old_last: datetime
    last_before: datetime | None
    first_after: datetime | None
    new_first: datetime | None
    new_middle: datetime
    new_last: datetime

    def is_another_period(self, is_table: bool) -> bool:
        if not self.count or self.new_first is None:
            return bool(self.count)
        if self.before + self.after == self.count:
            return True
        if self.new_middle > self.old_last and self.matched < self.count / 2:
            return True
        if is_table and self.count - self.matched > max(1, self.count / 100):
            return True
        if self.last_before and not self._are_strays(self.before, self.new_first - self.last_before):
            has_moved = self.new_last > self.old_last or _month(self.new_first) > _month(self.old_first)
            if has_moved or is_table or self.before > max(1, self.count / 4):
                return True
        if self.first_after and not self._are_strays(self.after, self.first_after - self.new_last):
            return _month(self.new_last) < _month(self.old_last) or self.after > max(1, self.count / 4)
        return False

    def replacement_note(self, file: str) -> str:
        outside = self.before + self.after
        ending = f", {outside:,} of which lay outside its new period." if outside else "."
        return f"{file} changed, and replaces its {self.count:,} earlier rows{ending}"

    def _are_strays(self, count: int, gap: timedelta) -> bool:
        """Whether rows outside the new period look like mistyped dates that were put right."""
        return (
            not count
            or (count == 1 and self.count > 10)
            or (gap > _STRAY_GAP and count <= max(1, self.count / 100))
        )


def _month(moment: datetime) -> tuple[int, int]:
    return moment.year, moment.month


class Succession:
    """An earlier load of a file, and the rows that the file holds now."""

    def __init__(self, reader: Input, source: Source, old: Rows, new: Rows) -> None:
        self._reader, self._source, self._old = reader, source, old
        time_header = source.time or source.start or ""
        time = new.key_of(time_header)
        named = source.key or (
            () if source.role in ("events", "contacts") else (source.customer or "", time_header)
        )
        self._is_keyed = bool(named)
        old_families = {known.key: family_of(known.column.type) for known in old.fields}
        shared = [f.key for f in new.fields if old_families.get(f.key) == family_of(f.column.type)]
        self.is_comparable = time in shared
        identity = [key for key in map(new.key_of, named) if key in old_families] or shared
        as_text = {key: "" if key in shared else "::varchar" for key in identity}
        self._values = {
            "old_rows": stored_rows([old.path]),
            "new_rows": stored_rows([new.path]),
            "old_time": old.cell(time),
            "new_time": new.cell(time),
            "old_identity": [f"{old.cell(key)}{as_text[key]}" for key in identity],
            "new_identity": [f"{new.cell(key)}{as_text[key]}" for key in identity],
            "is_keyed": self._is_keyed,
        }

    def compare(self) -> Comparison:
        query = render("loading/succession.sql", wants_lines=False, **self._values)
        return Comparison(*self._reader.db.execute(query).fetchall()[0])

    def rows_not_restated(self) -> Stored:
        lines = render("loading/succession.sql", wants_lines=True, **self._values)
        return keep_rows(self._reader, self._old.path, f"_line in ({lines})")

    def appends(self, comparison: Comparison) -> bool:
        """Whether the earlier rows stay. Where that is the user's to say and they have not, stop and ask."""
        source = self._source
        if source.overwritten == "replace" or not comparison.is_another_period(is_table=bool(source.url)):
            return False
        if source.overwritten == "append":
            return True
        held = f"{comparison.old_first:%Y-%m-%d} to {comparison.old_last:%Y-%m-%d}"
        holds = (
            f"{comparison.new_first:%Y-%m-%d} to {comparison.new_last:%Y-%m-%d}"
            if comparison.new_first
            else "nothing"
        )
        raise self._reader.error(
            f"{'has lost rows' if source.url else 'was overwritten with another period'}: it held {held} and now "
            f"holds {holds}, so {comparison.count - comparison.matched:,} loaded rows would be dropped. Does it "
            'append or replace? Set overwritten = "append" to keep those rows, or overwritten = "replace" to '
            "drop them."
        )
