"""What a column's values say about its type. Evidence adds up, so files may arrive in any order."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

from liftmart_warehouse.reading import missing
from liftmart_warehouse.reading.extract import Extract, Input
from liftmart_warehouse.reading.intents import Intent
from liftmart_warehouse.sql_types import family_of
from liftmart_warehouse.templates import render

# The forms are those of survey.sql. `aside` is a word such as "Refused" that stands in for a missing number.
NUMBERS = ("integer", "whole", "point", "comma", "point_or_group", "comma_or_group", "exponent", "float")
WRITTEN_TIMES = ("written", "day_first", "month_first", "either_first")
TIMES = ("iso", "zoned", "stated", "counted", *WRITTEN_TIMES)
NUMBERS_OR_TIMES = ("compact", "serial")
NO_VALUES = ("missing", "placeholder", "aside")

_FIRM_VALUES = 20
_TOLERATED_SHARE = 0.1
"""Of values that are no number or date, in a column that is still taken for one."""


@dataclass(frozen=True)
class Evidence:
    counts: dict[str, int] = field(default_factory=dict)
    """Cells by the form in which they are written."""
    digits: int = 0
    scale: int = 0
    has_fraction: bool = False
    is_dressed: bool = False
    has_clock: bool = False
    has_short_year: bool = False
    is_untidy: bool = False
    """Whether a value has spaces around it, or is a word, so that each needs a closer look."""
    currencies: tuple[str, ...] = ()
    is_sure: bool = True
    """False for a guess from some rows or another file, which typing the whole column then tests."""
    examples: dict[str, str] = field(default_factory=dict, repr=False, compare=False)
    """For messages. Never stored, and empty for a personal column."""

    def count(self, *forms: str) -> int:
        return sum(count for form, count in self.counts.items() if form in forms)

    def has(self, *forms: str) -> bool:
        return not self.counts.keys().isdisjoint(forms)

    @cached_property
    def value_count(self) -> int:
        return sum(self.counts.values()) - self.count(*NO_VALUES)

    @cached_property
    def typed_count(self) -> int:
        return self.count(*NUMBERS, *TIMES, *NUMBERS_OR_TIMES)

    @property
    def is_pure(self) -> bool:
        """Whether all values are of one kind, so that checking each against the guess proves it."""
        if not self.typed_count:
            return not self.has("padded")
        is_mixed = self.has(*NUMBERS) and self.has(*TIMES)
        return not is_mixed and not self.has("word", "odd", "band", "padded", "placeholder", "aside")

    def without_values(self) -> dict[str, Any]:
        """The fields that may be stored, leaving out those at their defaults."""
        stored = (known for known in fields(self) if known.compare)
        return {f.name: getattr(self, f.name) for f in stored if getattr(self, f.name) != f.default}

    def is_firm_text(self, intent: Intent) -> bool:
        """Whether this file settles the column as text, however many numbers other files hold."""
        return self.value_count >= _FIRM_VALUES and self.family(intent) == "text"

    def for_cells(self, value_count: int) -> "Evidence":
        """A guess that held, with the true number of values behind it."""
        ratio = value_count / max(1, self.value_count)
        counts = {
            form: count if form in NO_VALUES else math.ceil(count * ratio)
            for form, count in self.counts.items()
        }
        return replace(self, counts=counts)

    def family(self, intent: Intent) -> str | None:
        """None when there is no value to go by."""
        total = self.value_count
        if intent.family or not total:
            return intent.family
        is_lenient = not intent.is_personal and (intent.is_dated or not intent.is_code)
        enough = total * (1 - _TOLERATED_SHARE) if is_lenient else total
        times, either = self.count(*TIMES), self.count(*NUMBERS_OR_TIMES)
        if times or intent.is_dated:
            if times + either >= enough:
                return "time"
        elif either == total and not intent.is_code:
            return "time"
        looks_like_codes = self.count("odd") and self.digits >= 5 and not (self.scale or self.is_dressed)
        if self.count("padded", "band") or looks_like_codes or (intent.is_code and self.count("exponent")):
            return "text"
        return "number" if self.count(*NUMBERS) + either >= enough else "text"


def pooled(evidence: Iterable[Evidence]) -> Evidence:
    parts = list(evidence)
    counts: Counter[str] = Counter()
    for part in parts:
        counts.update(part.counts)
    return Evidence(
        dict(counts),
        digits=max((part.digits for part in parts), default=0),
        scale=max((part.scale for part in parts), default=0),
        has_fraction=any(part.has_fraction for part in parts),
        is_dressed=any(part.is_dressed for part in parts),
        has_clock=any(part.has_clock for part in parts),
        has_short_year=any(part.has_short_year for part in parts),
        is_untidy=any(part.is_untidy for part in parts),
        currencies=tuple(sorted({sign for part in parts for sign in part.currencies})),
        examples={form: example for part in parts for form, example in part.examples.items()},
    )


def declared(sql_type: str, intent: Intent, row_count: int) -> Evidence | None:
    """The evidence that needs no look at the values: a column's own type, or a setting that makes it text."""
    family = family_of(sql_type)
    if intent.family in ("text", "boolean"):
        return Evidence({"word": row_count})
    if family == "time":
        return Evidence({"iso": row_count}, has_clock=sql_type != "DATE")
    if family != "number" or intent.family == "time" or intent.is_dated:
        return None
    if decimal := re.fullmatch(r"DECIMAL\((\d+),(\d+)\)", sql_type):
        width, scale = int(decimal[1]), int(decimal[2])
        if not scale and intent.is_code:
            return None
        return Evidence({"whole": row_count}, digits=width - scale, scale=scale, has_fraction=scale > 0)
    if sql_type in ("DOUBLE", "FLOAT"):
        return Evidence({"float": row_count}, has_fraction=True)
    return None if sql_type in ("UBIGINT", "HUGEINT") else Evidence({"integer": row_count})


def survey(
    source: Input,
    extract: Extract,
    intents: Sequence[Intent],
    positions: Sequence[int],
    row_limit: int | None,
) -> dict[int, Evidence]:
    """Look at some columns, in their first rows or in all."""
    rows = _survey(source, extract, intents, positions, row_limit, is_thorough=False)
    # Taking dressed numbers and written dates apart makes a query that is slow to plan, and clean files have none.
    if unusual := sorted({row[0] for row in rows if row[1] in ("number_like", "date_like")}):
        rows = [row for row in rows if row[0] not in unusual]
        rows += _survey(source, extract, intents, unusual, row_limit, is_thorough=True)
    by_position = defaultdict(list)
    for position, *row in rows:
        by_position[position].append(row)
    return {
        position: replace(_evidence(by_position[position], intents[position]), is_sure=row_limit is None)
        for position in positions
    }


def _survey(
    source: Input,
    extract: Extract,
    intents: Sequence[Intent],
    positions: Sequence[int],
    row_limit: int | None,
    is_thorough: bool,
) -> list[tuple[Any, ...]]:
    query = render(
        "reading/survey.sql",
        extract=extract,
        missing=missing,
        positions=positions,
        row_limit=row_limit,
        is_thorough=is_thorough,
        zone=source.options.timezone,
        formats={p: intents[p].date_format for p in positions if intents[p].date_format},
        times=[p for p in positions if intents[p].family == "time"],
        serials=[p for p in positions if intents[p].is_dated],
    )
    return source.db.execute(query).fetchall()


def _evidence(rows: list[list[Any]], intent: Intent) -> Evidence:
    typed = sum(count for form, count, *_ in rows if form in (*NUMBERS, *TIMES, *NUMBERS_OR_TIMES))
    parts = []
    for form, count, distinct, *measures, signs, example in rows:
        is_aside = form == "word" and distinct <= 2 and max(3, typed / 100) <= count <= typed
        if is_aside and not (intent.is_code or intent.is_personal or intent.family == "time"):
            form = "aside"
        part = Evidence({} if form == "blank" else {form: count}, *measures)
        currencies = tuple(sign for sign in signs or () if sign and form in NUMBERS)
        parts.append(
            replace(part, currencies=currencies, examples={} if intent.is_personal else {form: example})
        )
    return pooled(parts)
