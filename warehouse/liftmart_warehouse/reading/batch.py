"""Typing files that make one table, each into a Parquet file.

Types are those of whole columns, at the cost of one pass: a guess from the first rows, or from the file before,
is tested on every row while it is written, and only a column that disproves it is surveyed in full.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import duckdb

from liftmart_warehouse.errors import closest
from liftmart_warehouse.reading.columns import match_header
from liftmart_warehouse.reading.conventions import AmbiguityError
from liftmart_warehouse.reading.conversions import Conversion, column_notes, conversion_for
from liftmart_warehouse.reading.evidence import Evidence, declared, survey
from liftmart_warehouse.reading.extract import Extract, Input, Reject
from liftmart_warehouse.reading.intents import Intent, intents_for
from liftmart_warehouse.reading.options import ReadOptions
from liftmart_warehouse.reading.rejects import faulty_positions, set_rejects_aside
from liftmart_warehouse.reading.schema import Field, Schema, Witness
from liftmart_warehouse.reading.stored import Stored, store
from liftmart_warehouse.templates import render

T = TypeVar("T")

_SAMPLE_ROWS = 4096
_SAMPLE_CELLS = 200_000
_RELATION = "\0"
"""Stands for the relation in a query that is rendered once and run for many files."""


@dataclass
class Part:
    """One file of the batch. Once the batch is settled, `stored` holds the rows that were loaded."""

    source: Input
    extract: Extract
    witness: Witness
    constants: Mapping[str, str]
    """Further columns, as SQL."""
    conversions: tuple[Conversion, ...] = ()
    stored: Stored = field(default_factory=lambda: Stored(Path(), 0, {}))
    rejects: list[Reject] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _MiscountError(Exception):
    """DuckDB found another number of rows than the file has lines."""


class Batch:
    def __init__(self, options: ReadOptions, settled: Sequence[Field] = ()) -> None:
        self.options = options
        self.settled = settled
        self.parts: list[Part] = []
        self.bystanders: list[Witness] = []
        """Files that were typed earlier and are not read now. Their evidence counts too."""
        self._intents: dict[tuple[str, ...], list[Intent]] = {}
        self._models: dict[object, Witness] = {}
        self._queries: dict[object, str] = {}

    def witness(self, label: str, headers: tuple[str, ...]) -> Witness:
        if headers not in self._intents:
            self._intents[headers] = intents_for(headers, self.options)
        return Witness(label, headers, self._intents[headers])

    def add(
        self,
        source: Input,
        extract: Extract,
        constants: Mapping[str, str] | None = None,
        witness: Witness | None = None,
    ) -> Part:
        """Take a file in. One that was typed before brings its `witness`, and is not surveyed again."""
        is_new = witness is None
        if witness is None:
            witness = self.witness(source.label, extract.headers)
            witness.plain_numbers, witness.is_comma_separated = (
                extract.plain_numbers,
                extract.is_comma_separated,
            )
        part = Part(source, extract, witness, constants or {})
        self.parts.append(part)
        if is_new:
            self._guess_and_write(part)
        return part

    def schema(self) -> Schema:
        """Bring every part in line with the types that all the evidence gives."""
        while True:
            schema = self._decide()
            wanted = [self._conversions(part, schema) for part in self.parts]
            stale = [
                (part, new) for part, new in zip(self.parts, wanted, strict=True) if part.conversions != new
            ]
            if not stale:
                return schema
            for part, conversions in stale:
                if not self._write(part, conversions):
                    break

    def finish(self) -> None:
        """Take the rejected and empty rows out of what was written."""
        for part in self.parts:
            part.stored, part.rejects = set_rejects_aside(
                part.source, part.extract, part.conversions, part.stored
            )
            notes = (note for to in part.conversions for note in column_notes(to, part.witness, self.options))
            part.notes = [*part.extract.notes, *notes]

    def _guess_and_write(self, part: Part) -> None:
        extract, witness = part.extract, part.witness
        layout = (extract.headers, extract.types, extract.plain_numbers, extract.is_comma_separated)
        model = self._models.get(layout)
        unknown = []
        for position, (sql_type, intent) in enumerate(zip(extract.types, witness.intents, strict=True)):
            evidence = declared(sql_type, intent, extract.row_count)
            if evidence is None and model and _can_pass_on(model.evidence[position], intent):
                evidence = replace(model.evidence[position], is_sure=False)
            if evidence is None:
                unknown.append(position)
            else:
                witness.evidence[position] = evidence
        if model is None and not (extract.has_lines or extract.is_sparse):
            check_headers(part.source, extract.headers)
        sample_rows = max(200, min(_SAMPLE_ROWS, _SAMPLE_CELLS // len(extract.headers)))
        if extract.row_count > 2 * sample_rows:
            self._survey(part, unknown, sample_rows)
            guesses = witness.evidence
            unknown = [p for p in unknown if not (guesses[p].is_pure and guesses[p].value_count)]
        self._survey(part, unknown)
        try:
            # The files so far have no say in a later one's faults, so its model alone gives a first schema.
            witnesses = [*self.bystanders, witness] if model is None else [model, witness]
            self._write(part, self._conversions(part, Schema(witnesses, self.options, self.settled)))
        except AmbiguityError:
            pass  # A later file may settle it.
        self._models[layout] = _next_model(model, witness)

    def _decide(self) -> Schema:
        def attempt() -> Schema:
            schema = Schema(
                [*self.bystanders, *(part.witness for part in self.parts)], self.options, self.settled
            )
            for part in self.parts:
                self._conversions(part, schema)
            return schema

        try:
            return attempt()
        except AmbiguityError:
            for part in self.parts:
                self._survey(
                    part, [p for p, evidence in part.witness.evidence.items() if not evidence.is_sure]
                )
            return attempt()

    def _conversions(self, part: Part, schema: Schema) -> tuple[Conversion, ...]:
        return tuple(conversion_for(schema, field, part.witness, part.extract) for field in schema.fields)

    def _survey(self, part: Part, positions: Sequence[int], row_limit: int | None = None) -> None:
        if positions:
            part.witness.evidence |= self._reading(
                part, lambda: survey(part.source, part.extract, part.witness.intents, positions, row_limit)
            )

    def _write(self, part: Part, conversions: tuple[Conversion, ...]) -> bool:
        """False if a guess was disproved, in which case the evidence is now that of the whole column."""
        if part.conversions:
            part.stored.path.unlink()
        part.stored = self._reading(part, lambda: self._store(part, conversions))
        part.conversions = conversions
        evidence = part.witness.evidence
        guessed = {position for position, found in evidence.items() if not found.is_sure}
        disproved = sorted(guessed & faulty_positions(part.source, part.stored)) if guessed else []
        self._survey(part, disproved)
        for index, to in enumerate(conversions):
            if to.position is not None and not evidence[to.position].is_sure:
                evidence[to.position] = evidence[to.position].for_cells(part.stored.value_count(f"c{index}"))
        return not disproved

    def _store(self, part: Part, conversions: tuple[Conversion, ...]) -> Stored:
        extract = part.extract
        key = (conversions, extract.headers[:2], extract.types[:2], extract.has_lines)
        if key not in self._queries:
            self._queries[key] = render(
                "reading/typed.sql",
                conversions=conversions,
                extract=extract,
                relation=_RELATION,
                zone=self.options.timezone,
            )
        constants = {**part.constants, "_first_line": f"{extract.first_line}::bigint"}
        extra = ", ".join(f"{value} as {name}" for name, value in constants.items())
        query = self._queries[key].replace(_RELATION, extract.relation)
        stored = store(part.source, f"select *, {extra} from ({query})")
        if stored.row_count != extract.row_count and extract.mend:
            raise _MiscountError
        return stored

    def _reading(self, part: Part, call: Callable[[], T]) -> T:
        """Run a query over a file, mending the file if it needs it. DuckDB's own message may quote a line."""
        try:
            return call()
        except (duckdb.InvalidInputException, duckdb.ConversionException, UnicodeDecodeError, _MiscountError):
            if part.extract.mend is None:
                raise part.source.error("is damaged: its rows cannot be read. Export it again.") from None
        part.extract = part.extract.mend()
        return self._reading(part, call)


def _next_model(model: Witness | None, latest: Witness) -> Witness:
    """What the next file is guessed to be like: in each column, the last file that had values there."""
    filled = {p: found for p, found in latest.evidence.items() if model is None or found.value_count}
    return replace(latest, evidence={**(model.evidence if model else {}), **filled})


def _can_pass_on(evidence: Evidence, intent: Intent) -> bool:
    """Whether a file's evidence is a fair guess for the next, or has settled the column as text anyway."""
    return evidence.is_pure or (evidence.family(intent) == "text" and evidence.value_count >= 20)


def check_headers(source: Input, all_headers: Sequence[str]) -> None:
    options, headers = source.options, [header for header in all_headers if header]
    missing = [typed for typed in options.expected if match_header(headers, typed) is None]
    if not missing:
        return
    hint = closest(missing[0], headers)
    if options.personal and len(missing) == len(options.expected):
        # The first row may then be a person's, so none of it is repeated.
        hint = f"It has none of the columns named here. Check its header, or set {options.setting('header_row', 2)}."
    raise source.error(f'has no column "{missing[0]}". {hint}', options.expected[missing[0]])
