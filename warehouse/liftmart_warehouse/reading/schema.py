"""Deciding a table's columns and types from the evidence of all its files."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from liftmart_warehouse.names import free_name, snake_case
from liftmart_warehouse.reading import conventions
from liftmart_warehouse.reading.columns import Column, header_keys, match_header
from liftmart_warehouse.reading.evidence import Evidence, pooled
from liftmart_warehouse.reading.intents import Intent
from liftmart_warehouse.reading.options import ReadOptions
from liftmart_warehouse.sql_types import family_of

_MONEY_SCALE = 6
"""More decimal places than this are a measurement or a float's noise."""


@dataclass
class Witness:
    """One file's columns, and the evidence on each."""

    label: str
    headers: tuple[str, ...]
    intents: Sequence[Intent]
    evidence: dict[int, Evidence] = field(default_factory=dict)
    plain_numbers: frozenset[int] = frozenset()
    is_comma_separated: bool = False

    is_untidy: bool = False
    """Whether one column of numbers has blanks or `NA` in it, which makes them likely in the others too."""

    @cached_property
    def positions(self) -> dict[str, int]:
        return {key: position for position, key in enumerate(header_keys(self.headers))}


@dataclass(frozen=True)
class Field:
    """A column of the table, with the conventions that its files have settled."""

    key: str
    column: Column
    is_settled: bool
    """False while it has held no value."""
    mark: str | None = None
    order: str | None = None


class Schema:
    def __init__(self, witnesses: Sequence[Witness], options: ReadOptions, settled: Sequence[Field]) -> None:
        self._options = options
        self._settled = {known.key: known for known in settled}
        self._cells: dict[str, list[tuple[Witness, int]]] = {key: [] for key in self._settled}
        for witness in sorted(witnesses, key=lambda witness: witness.label):
            for key, position in witness.positions.items():
                if witness.headers[position] or witness.evidence[position].counts:
                    self._cells.setdefault(key, []).append((witness, position))
        self._cells = {key: cells for key, cells in self._cells.items() if cells}
        self._evidence = {key: pooled(w.evidence[p] for w, p in cells) for key, cells in self._cells.items()}
        self._families = {key: self._family(key) for key in self._cells}
        self._marks = {key: self._proofs(key, "number") for key in self._cells}
        self._orders = {key: self._proofs(key, "time") for key in self._cells}
        names = self._names()
        self.fields = [self._field(key, names[key]) for key in self._cells]

    def _intent(self, key: str) -> Intent:
        witness, position = self._cells[key][0]
        return witness.intents[position]

    def _header(self, key: str) -> str:
        witness, position = self._cells[key][0]
        headers = [w.headers[p] for w, p in self._cells[key]]
        known = self._settled.get(key)
        return known.column.header if known and known.column.header in headers else witness.headers[position]

    def _names(self) -> dict[str, str]:
        """The configuration's spelling comes first, then a name already given, then the first file's."""
        headers = {key: self._header(key) for key in self._cells}
        configured = {match_header(headers.values(), typed): typed for typed in self._options.expected}
        names: dict[str, str] = {}
        taken: set[str] = set()
        for key in sorted(headers, key=lambda key: headers[key] not in configured):
            known = self._settled.get(key)
            name = known.column.name if known else snake_case(headers[key])
            if headers[key] in configured:
                name = snake_case(configured[headers[key]])
            names[key] = free_name(name, taken)
            taken.add(names[key])
        return names

    def _family(self, key: str) -> str | None:
        intent, evidence = self._intent(key), self._evidence[key]
        known = self._settled.get(key)
        before = family_of(known.column.type) if known and known.is_settled else None
        if intent.family:
            return intent.family
        own = [(w, w.evidence[p], w.evidence[p].family(intent)) for w, p in self._cells[key]]
        family = evidence.family(intent) or before
        if any(cells.is_firm_text(intent) for _, cells, _ in own):
            family = "text"
        is_code = intent.is_code or intent.is_personal or evidence.count("padded", "band")
        if before == "text" or (family == "text" and is_code):
            return "text" if family != "text" and len(own) == 1 else family
        for witness, cells, kind in own:
            has_changed = before is not None and kind not in (None, before) and family != before
            if has_changed and (key in self._settled or cells.typed_count <= cells.value_count / 10):
                raise self._changed_type(witness, key, before or "", kind or "")
            before = before or (kind if kind != "text" else family)
        return family

    def _changed_type(self, witness: Witness, key: str, before: str, now: str) -> Exception:
        words = {"number": "numbers", "time": "dates", "text": "text", "boolean": "yes or no"}
        header = self._header(key)
        error = self._options.error(
            f'the column "{header}" changed type: it held {words[before]} before, and holds {words[now]} in '
            f"{witness.label}. Correct the file, or accept both with {self._options.type_setting(header, 'text')}."
        )
        return conventions.DoubtError(str(error))

    def _proofs(self, key: str, family: str) -> set[str]:
        if self._families[key] != family:
            return set()
        known = self._settled.get(key)
        if family == "number":
            marks = {mark for w, p in self._cells[key] for mark in _own_marks(w, p)}
            return marks or ({known.mark} if known and known.mark else set())
        if stated := conventions.order_of(self._intent(key).date_format):
            return stated
        orders: set[str] = set()
        for witness, position in self._cells[key]:
            orders |= conventions.proven_orders(witness.evidence[position])
            if len(orders) > 1:
                raise conventions.mixed_orders(self._options, witness.label, self._header(key))
        return orders or ({known.order} if known and known.order else set())

    def mark(self, key: str, witness: Witness) -> str:
        """A file's own column speaks first, then its other columns, the other files, and its delimiter."""
        position = witness.positions[key]
        evidence = witness.evidence[position]
        if position in witness.plain_numbers:
            return "."
        mark = self._options.decimal or conventions.nearest([conventions.proven_marks(evidence)])
        if mark or not evidence.has("point_or_group", "comma_or_group"):
            return mark or "."
        numeric = [p for other, p in witness.positions.items() if self._families.get(other) == "number"]
        is_english = witness.is_comma_separated or {"$", "£"} & set(evidence.currencies)
        mark = conventions.nearest(
            [
                {mark for other in numeric for mark in _own_marks(witness, other)},
                self._marks[key],
                set[str]().union(*self._marks.values()),
                {"."} if is_english and not evidence.has("point_or_group") else set(),
            ]
        )
        if mark is None:
            raise conventions.ambiguous_number(
                self._options, witness.label, witness.headers[position], evidence
            )
        return mark

    def order(self, key: str, witness: Witness) -> str | None:
        position = witness.positions[key]
        order = conventions.nearest([self._orders[key], set[str]().union(*self._orders.values())])
        if not witness.evidence[position].has("either_first"):
            return conventions.nearest([self._orders[key]])
        if order is None:
            header = witness.headers[position]
            raise conventions.ambiguous_date(self._options, witness.label, header, witness.evidence[position])
        return order

    def _field(self, key: str, name: str) -> Field:
        family, evidence, intent = self._families[key], self._evidence[key], self._intent(key)
        known = self._settled.get(key)
        before = known.column.type if known and known.is_settled else "VARCHAR"
        if family == "number":
            sql_type = self._number_type(key, before)
        elif family == "time":
            has_clock = evidence.has_clock or before == "TIMESTAMP" or intent.stated_type == "timestamp"
            sql_type = "TIMESTAMP" if has_clock and intent.stated_type != "date" else "DATE"
        else:
            sql_type = "BOOLEAN" if family == "boolean" else "VARCHAR"
        mark, order = conventions.nearest([self._marks[key]]), conventions.nearest([self._orders[key]])
        return Field(key, Column(name, self._header(key), sql_type), family is not None, mark, order)

    def _number_type(self, key: str, before: str) -> str:
        evidence, intent = self._evidence[key], self._intent(key)
        scale, has_fraction = (
            max(evidence.scale, scale_of(before)),
            evidence.has_fraction or scale_of(before) > 0,
        )
        for witness, position in self._cells[key]:
            own = witness.evidence[position]
            if own.has("point_or_group" if self.mark(key, witness) == "." else "comma_or_group"):
                scale, has_fraction = max(scale, 5 if own.has_fraction and own.is_dressed else 3), True
        is_float = evidence.has("exponent", "float") or before == "DOUBLE" or scale > _MONEY_SCALE
        if intent.stated_type == "integer":
            return "BIGINT"
        if intent.stated_type == "decimal":
            scale = min(18, max(scale, _MONEY_SCALE if evidence.has("exponent", "float") else 0))
        elif is_float or intent.stated_type == "number":
            return "DOUBLE"
        elif evidence.digits <= 18 and (not scale or (intent.is_code and not has_fraction)):
            return "BIGINT"
        if evidence.digits + scale > 38:
            return "DOUBLE"
        is_wide = evidence.digits + scale > 18 or before.startswith("DECIMAL(38")
        return f"DECIMAL({38 if is_wide else 18},{scale})"


def _own_marks(witness: Witness, position: int) -> set[str]:
    """Numbers that we wrote ourselves say nothing about how the file's author writes them."""
    return (
        set() if position in witness.plain_numbers else conventions.proven_marks(witness.evidence[position])
    )


def scale_of(sql_type: str) -> int:
    return int(sql_type[:-1].rpartition(",")[2]) if sql_type.startswith("DECIMAL") else 0
