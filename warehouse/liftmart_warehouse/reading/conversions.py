"""How one file's cells become a column of the table, and what the user should hear about it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from liftmart_warehouse.reading.evidence import NUMBERS, TIMES, WRITTEN_TIMES, Evidence
from liftmart_warehouse.reading.extract import Extract
from liftmart_warehouse.reading.intents import Intent
from liftmart_warehouse.reading.options import ReadOptions
from liftmart_warehouse.reading.schema import Field, Schema, Witness, scale_of
from liftmart_warehouse.sql_types import family_of

_PIVOT, _BIRTH_PIVOT = 69, 30
"""A two-digit year below this is in the 2000s."""


@dataclass(frozen=True)
class Conversion:
    """What typed.sql needs to know. Only the forms that the file uses are tried, which keeps clean files fast."""

    type: str
    position: int | None = None
    source_type: str = "VARCHAR"
    is_required: bool = False
    doubt: str | None = None
    """What would disprove a guess, besides a value that cannot be read: `any` value, a `typed` one, a `clock`."""
    is_untidy: bool = False
    drops_placeholders: bool = False
    drops_words: bool = False

    is_id: bool = False
    is_customer: bool = False

    mark: str = "."
    is_dressed: bool = False
    is_padded: bool = False
    has_exponent: bool = False
    drops_zeros: bool = False

    format: str | None = None
    order: str | None = None
    pivot: int = _PIVOT
    is_zoned: bool = False
    is_written: bool = False
    is_counted: bool = False

    @property
    def family(self) -> str:
        return family_of(self.type)

    @property
    def scale(self) -> int:
        return scale_of(self.type)

    @property
    def is_native(self) -> bool:
        return self.family != "text" and family_of(self.source_type) == self.family

    @property
    def is_plain(self) -> bool:
        """Whether every value is expected to be a number as a program writes it."""
        is_special = self.is_untidy or self.is_dressed or self.is_padded
        is_special |= self.has_exponent and self.type != "DOUBLE"
        return self.family == "number" and self.mark == "." and not (self.is_native or is_special)


def conversion_for(schema: Schema, field: Field, witness: Witness, extract: Extract) -> Conversion:
    position = witness.positions.get(field.key)
    if position is None:
        return Conversion(field.column.type)
    evidence, intent = witness.evidence[position], witness.intents[position]
    plain = Conversion(
        field.column.type,
        position,
        extract.types[position],
        is_required=intent.is_required,
        doubt=_doubt(field, evidence, intent),
    )
    if plain.family == "text":
        return replace(
            plain,
            is_id=intent.is_id or intent.is_code,
            is_customer=intent.is_customer,
            has_exponent=intent.stated_type == "text" or not intent.is_id,
        )
    plain = replace(
        plain,
        drops_placeholders=evidence.has("placeholder") or plain.family == "boolean",
        is_untidy=evidence.is_untidy or witness.is_untidy or plain.family == "boolean",
        drops_words=evidence.has("aside"),
    )
    if plain.family == "number":
        mark = schema.mark(field.key, witness)
        return replace(
            plain,
            mark=mark,
            is_dressed=evidence.is_dressed or (mark == "," and evidence.has("point_or_group")),
            is_padded=(intent.family == "number" and evidence.has("padded")) or evidence.digits > 18,
            has_exponent=evidence.has("exponent"),
            drops_zeros=evidence.scale > plain.scale and plain.type != "DOUBLE",
        )
    return replace(
        plain,
        format=intent.date_format,
        order=schema.order(field.key, witness),
        pivot=_BIRTH_PIVOT if intent.is_birth else _PIVOT,
        is_zoned=evidence.has("zoned"),
        is_written=evidence.has(*WRITTEN_TIMES),
        is_counted=evidence.has("counted", "serial", "compact") or family_of(plain.source_type) == "number",
    )


def _doubt(field: Field, evidence: Evidence, intent: Intent) -> str | None:
    if evidence.is_sure:
        return None
    if not evidence.has(*NUMBERS, *TIMES, "compact", "serial", "padded"):
        if not evidence.has("word", "odd", "band"):
            return "any"
        return "typed" if field.column.type == "VARCHAR" else None
    return "clock" if field.column.type == "DATE" and intent.stated_type != "date" else None


def column_notes(to: Conversion, witness: Witness, options: ReadOptions) -> Iterator[str]:
    """Whatever was decided about a column that its owner might not expect."""
    if to.position is None:
        return
    evidence, intent = witness.evidence[to.position], witness.intents[to.position]
    header = witness.headers[to.position]
    where = f'{witness.label}: "{header}"'
    words = evidence.count("placeholder", "aside")
    if to.family in ("number", "time") and words and evidence.is_sure:
        word = evidence.examples.get("aside") or evidence.examples.get("placeholder")
        yield (
            f"{where} stays {'numeric' if to.family == 'number' else 'a date'}, and "
            f"""{f'"{word}"' if word else "a word"} in {words:,} of its rows is read as missing. To keep the """
            f"words, set {options.type_setting(header, 'text')}."
        )
    if to.family == "number" and len(evidence.currencies) > 1:
        yield f"{where} mixes currencies ({', '.join(evidence.currencies)}). Amounts are not converted."
    if to.family == "time" and evidence.has_short_year:
        yield f"{where} has two-digit years, read as 19{to.pivot} to 20{to.pivot - 1}."
    if to.family == "time" and evidence.count("serial") and not intent.family:
        yield f"{where} holds a spreadsheet's day numbers, read as dates."
    others = evidence.value_count - evidence.typed_count
    is_unexpected = not (
        intent.family or intent.is_code or intent.is_personal or evidence.has("padded", "band")
    )
    if to.family == "text" and is_unexpected and evidence.is_sure and 0 < others < evidence.typed_count:
        kind, noun = ("number", "numbers") if evidence.has(*NUMBERS) else ("timestamp", "dates")
        yield (
            f"{where} is read as text, because {others:,} of its {evidence.value_count:,} values are not "
            f"{noun}. To reject those rows instead, set {options.type_setting(header, kind)}."
        )
