"""Typing files that make one table, each into a Parquet file.

Types are those of whole columns, at the cost of one pass: a guess from the first rows, or from the file before,
is tested on every row while it is written, and only a column that disproves it is surveyed in full.
"""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import duckdb

from liftmart_warehouse.reading import missing
from liftmart_warehouse.reading.conventions import DoubtError, check_date_formats
from liftmart_warehouse.reading.conversions import Conversion, column_notes, conversion_for
from liftmart_warehouse.reading.evidence import Evidence, declared, survey
from liftmart_warehouse.reading.extract import Extract, Input, Reject
from liftmart_warehouse.reading.intents import Intent, intents_for
from liftmart_warehouse.reading.options import ReadOptions
from liftmart_warehouse.reading.rejects import drop_total, faulty_positions, set_rejects_aside
from liftmart_warehouse.reading.schema import Field, Schema, Witness
from liftmart_warehouse.reading.stored import Stored, store, store_by_load
from liftmart_warehouse.templates import render

T = TypeVar("T")

_SAMPLE_ROWS = 4096
_SAMPLE_CELLS = 200_000
_SMALL_CELLS = 200_000
_GROUP_FILES = 64
"""Planning a query takes longer than typing a small file, so such files share one."""
_MOST_AT_ONCE = 4
_RELATION = "\0"
"""Stands for the relation in a query that is rendered once and run for many files."""

Conversions = tuple[Conversion, ...]


@dataclass(eq=False)
class Part:
    """One file of the batch. Once the batch is finished, `stored` holds the rows that were loaded."""

    source: Input
    extract: Extract
    witness: Witness
    load_id: int
    conversions: Conversions = ()
    stored: Stored = field(default_factory=lambda: Stored(Path(), 0, {}))
    rejects: list[Reject] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def is_small(self) -> bool:
        return self.extract.row_count * len(self.extract.headers) <= _SMALL_CELLS and not self.extract.mend


class _MiscountError(Exception):
    """DuckDB found another number of rows than the file has lines."""


class Batch:
    def __init__(self, options: ReadOptions, settled: Sequence[Field] = ()) -> None:
        check_date_formats(options)
        self.options = options
        self._settled = settled
        self._parts: list[Part] = []
        self._bystanders: Sequence[Witness] = ()
        self._schema: Schema | None = None
        self._intents: dict[tuple[str, ...], list[Intent]] = {}
        self._models: dict[object, Witness] = {}
        self._queries: dict[object, str] = {}

    def witness(self, label: str, headers: tuple[str, ...]) -> Witness:
        if headers not in self._intents:
            self._intents[headers] = intents_for(headers, self.options)
        return Witness(label, headers, self._intents[headers])

    def hear(self, bystanders: Sequence[Witness]) -> None:
        """Count the evidence of files that were typed earlier and are not read now."""
        if list(map(id, bystanders)) != list(map(id, self._bystanders)):
            self._bystanders, self._schema = bystanders, None

    def add(self, source: Input, extract: Extract, load_id: int = 0, witness: Witness | None = None) -> Part:
        """Take a file in. One that was typed before brings its `witness`, and is not surveyed again."""
        part = Part(source, extract, witness or self.witness(source.label, extract.headers), load_id)
        self._parts.append(part)
        self._schema = None
        if witness is None:
            self._guess(part)
        return part

    def schema(self) -> Schema:
        """Write every part with the types that all the evidence gives."""
        while self._schema is None:
            schema, wanted = self._decide()
            stale = [part for part in self._parts if part.conversions != wanted[part]]
            if self._write(stale, wanted):
                self._schema = schema
        return self._schema

    def finish(self) -> None:
        """Take the rejected and empty rows out of what was written."""
        for part in self._parts:
            part.stored = drop_total(part.source, part.extract, part.conversions, part.stored)
            part.stored, part.rejects = set_rejects_aside(
                part.source, part.extract, part.conversions, part.stored
            )
            notes = (note for to in part.conversions for note in column_notes(to, part.witness, self.options))
            part.notes = [*part.extract.notes, *notes]

    def _guess(self, part: Part) -> None:
        extract, witness = part.extract, part.witness
        witness.plain_numbers, witness.is_comma_separated = extract.plain_numbers, extract.is_comma_separated
        layout = _layout(extract)
        model = self._models.get(layout)
        if model is None and not (extract.has_lines or extract.is_sparse):
            part.source.check_headers(extract.headers)
        unknown = []
        for position, (sql_type, intent) in enumerate(zip(extract.types, witness.intents, strict=True)):
            evidence = declared(sql_type, intent, extract.row_count) or (
                model and model.evidence.get(position)
            )
            if evidence:
                witness.evidence[position] = evidence
            else:
                unknown.append(position)
        sample_rows = max(200, min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(extract.headers)))
        surveyed = unknown
        if extract.row_count > 2 * sample_rows:
            self._survey(part, unknown, sample_rows)
            unknown = [p for p in unknown if not _is_fair_guess(witness.evidence[p], witness.intents[p])]
        self._survey(part, unknown)
        witness.is_untidy = any(found.is_untidy and found.typed_count for found in witness.evidence.values())
        guesses = self._models.setdefault(layout, replace(witness, evidence={})).evidence
        for position in surveyed:
            found = witness.evidence[position]
            if _is_fair_guess(found, witness.intents[position]) or not found.counts:
                guesses[position] = replace(found, is_sure=False)

    def _decide(self) -> tuple[Schema, dict[Part, Conversions]]:
        def attempt() -> tuple[Schema, dict[Part, Conversions]]:
            witnesses = [*self._bystanders, *(part.witness for part in self._parts)]
            schema = Schema(witnesses, self.options, self._settled)
            return schema, {
                part: tuple(
                    conversion_for(schema, known, part.witness, part.extract) for known in schema.fields
                )
                for part in self._parts
            }

        try:
            return attempt()
        except DoubtError:
            for part in self._parts:
                self._survey(part, [p for p, found in part.witness.evidence.items() if not found.is_sure])
            return attempt()

    def _survey(self, part: Part, positions: Sequence[int], row_limit: int | None = None) -> None:
        if positions:
            part.witness.evidence |= _reading(
                part, lambda: survey(part.source, part.extract, part.witness.intents, positions, row_limit)
            )

    def _write(self, parts: Sequence[Part], wanted: Mapping[Part, Conversions]) -> bool:
        """False as soon as a guess is disproved, since the types may then change for the other parts too."""
        groups: dict[object, list[Part]] = {}
        for part in parts:
            form = (wanted[part], _layout(part.extract))
            groups.setdefault(form if part.is_small else part, []).append(part)
        queue = [
            alike[start : start + _GROUP_FILES]
            for alike in groups.values()
            for start in range(0, len(alike), _GROUP_FILES)
        ]
        width = _side_by_side(parts[0].source) if len(queue) > 1 else 1
        for start in range(0, len(queue), width):
            wave = queue[start : start + width]
            stored = self._store_at_once(wave, wanted)
            written = [part for group in wave for part in group]
            for part in written:
                if part.conversions:
                    part.stored.path.unlink()
                part.conversions = wanted[part]
                part.stored = stored.get(part) or _reading(part, partial(self._store_one, part))
            if [part for part in written if self._is_disproved(part)]:
                return False
        return True

    def _store_at_once(
        self, wave: Sequence[Sequence[Part]], wanted: Mapping[Part, Conversions]
    ) -> dict[Part, Stored]:
        """A file at fault is left out, to be found and named when it is then taken alone."""
        if len(wave) == len(wave[0]) == 1:
            return {}

        def attempt(group: Sequence[Part], query: str) -> dict[Part, Stored]:
            with group[0].source.db.cursor() as cursor, suppress(*_UNREADABLE):
                source = replace(group[0].source, db=cursor)
                found = (
                    store_by_load(source, query)
                    if len(group) > 1
                    else {group[0].load_id: store(source, query)}
                )
                pairs = [(part, found[part.load_id]) for part in group if part.load_id in found]
                return {part: rows for part, rows in pairs if rows.row_count == part.extract.row_count}
            return {}

        queries = [self._query(group, wanted[group[0]]) for group in wave]
        with ThreadPoolExecutor(len(wave)) as pool:
            return {part: rows for found in pool.map(attempt, wave, queries) for part, rows in found.items()}

    def _store_one(self, part: Part) -> Stored:
        stored = store(part.source, self._query([part], part.conversions))
        if stored.row_count != part.extract.row_count:
            raise _MiscountError
        return stored

    def _query(self, group: Sequence[Part], conversions: Conversions) -> str:
        extract = group[0].extract
        key = (conversions, extract.headers, extract.types)
        if key not in self._queries:
            self._queries[key] = render(
                "reading/typed.sql",
                conversions=conversions,
                extract=extract,
                missing=missing,
                relation=_RELATION,
                zone=self.options.timezone,
            )
        cells = render(
            "reading/numbered_cells.sql", extracts=[(part.extract, part.load_id) for part in group]
        )
        return self._queries[key].replace(_RELATION, cells)

    def _is_disproved(self, part: Part) -> bool:
        """Survey in full the guessed columns that had faults, and give the others their true counts."""
        evidence = part.witness.evidence
        guessed = {position for position, found in evidence.items() if not found.is_sure}
        disproved = sorted(guessed & faulty_positions(part.source, part.stored)) if guessed else []
        self._survey(part, disproved)
        self._revise_guesses(part, disproved)
        for index, to in enumerate(part.conversions):
            if to.position is not None and not evidence[to.position].is_sure:
                evidence[to.position] = evidence[to.position].for_cells(part.stored.value_count(f"c{index}"))
        return bool(disproved)

    def _revise_guesses(self, surveyed: Part, positions: Sequence[int]) -> None:
        """What disproved a guess in one file is likely to do so in the files that are yet to be written."""
        for position in positions:
            found = surveyed.witness.evidence[position]
            if not _is_fair_guess(found, surveyed.witness.intents[position]):
                continue
            for part in self._parts:
                is_alike = not part.conversions and _layout(part.extract) == _layout(surveyed.extract)
                if is_alike and not part.witness.evidence[position].is_sure:
                    part.witness.evidence[position] = replace(found, is_sure=False)


def _side_by_side(source: Input) -> int:
    """DuckDB gives a file of under some tens of megabytes one thread, so several are written at once."""
    return min(_MOST_AT_ONCE, int(source.db.execute("select current_setting('threads')").fetchall()[0][0]))


def _layout(extract: Extract) -> object:
    return (
        extract.headers,
        extract.types,
        extract.plain_numbers,
        extract.is_comma_separated,
        extract.has_lines,
    )


_UNREADABLE = (duckdb.InvalidInputException, duckdb.ConversionException, UnicodeDecodeError, _MiscountError)


def _reading(part: Part, call: Callable[[], T]) -> T:
    """Run a query over a file, mending the file if it needs it. DuckDB's own message may quote a line."""
    try:
        return call()
    except _UNREADABLE:
        if part.extract.mend is None:
            raise part.source.error("is damaged: its rows cannot be read. Export it again.") from None
    part.extract = part.extract.mend()
    return _reading(part, call)


def _is_fair_guess(evidence: Evidence, intent: Intent) -> bool:
    """Whether checking every value against this evidence proves it, or it has settled the column as text."""
    return bool(evidence.value_count) and (
        evidence.is_pure or (evidence.is_sure and evidence.is_firm_text(intent))
    )
