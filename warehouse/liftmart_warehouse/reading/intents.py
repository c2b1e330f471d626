"""What is known about a column before its values are seen: what the settings say, and what its header hints."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from liftmart_warehouse.names import is_id_name, snake_case
from liftmart_warehouse.reading.columns import header_keys, match_header
from liftmart_warehouse.reading.options import ReadOptions

_LABEL = re.compile(
    r"(^|_)(zip(code)?|post(al)?_?code|postal|plz|cep|(tele)?phone|mobile|msisdn|fax)(_(code|no|number|\d))?$"
)
_CODE = re.compile(r"(^|_)(id|code|no|nr|number|key|ref|reference|sku|upc|ean|invoice|account)$|^id_")
_DATED = re.compile(
    r"(^|_)(date|datum|fecha|dob|timestamp)(_|$)|(birth|start|end|order|invoice|signup)date$"
    r"|(^|_)(joined|created|updated|signup|last_seen)$|(ed|sent)_(at|on)$"
)
_BIRTH = re.compile(r"birth|born|(^|_)dob(_|$)")
_FAMILIES = {"integer": "number", "decimal": "number", "date": "time", "timestamp": "time"}


@dataclass(frozen=True)
class Intent:
    family: str | None = None
    """Set when the values have no say."""
    stated_type: str | None = None
    date_format: str | None = None
    is_id: bool = False
    is_customer: bool = False
    is_code: bool = False
    """An identifier, so that one value that is no number makes it text rather than a rejected row."""
    is_dated: bool = False
    is_birth: bool = False
    is_required: bool = False
    is_personal: bool = False


def intents_for(headers: tuple[str, ...], options: ReadOptions) -> list[Intent]:
    def position(typed: str) -> int | None:
        found = match_header(headers, typed)
        if found is None and typed in (names := [snake_case(header) for header in headers]):
            return names.index(typed)
        return None if found is None else headers.index(found)

    def among(typed: Iterable[str]) -> set[int | None]:
        return set(map(position, typed))

    formats = options.date_format if isinstance(options.date_format, Mapping) else {}
    format_at = {position(header): text for header, text in formats.items()}
    type_at = {position(header): kind for header, kind in options.types.items()}
    customer = among([options.customer] if options.customer else [])
    ids, times = among(options.ids) | customer, among([*options.times, *formats])
    keys, numbers, required = among(options.keys), among(options.numbers), among(options.required)
    personal = {header_keys((header,))[0] for header in options.personal}
    used = among(options.only)
    intents = []
    for index, header in enumerate(headers):
        if used and index not in used:
            intents.append(Intent(family="text"))
            continue
        name, stated = snake_case(header), type_at.get(index)
        family = _FAMILIES.get(stated or "", stated)
        if index in times:
            family = "time"
        elif index in ids:
            family = "text"
        elif index in numbers:
            family = "number"
        is_label = family is None and bool(_LABEL.search(name))
        intents.append(
            Intent(
                family="text" if is_label else family,
                stated_type=stated,
                date_format=options.date_format
                if isinstance(options.date_format, str)
                else format_at.get(index),
                is_id=index in ids and family == "text",
                is_customer=index in customer,
                is_code=is_label or index in keys or is_id_name(name) or bool(_CODE.search(name)),
                is_dated=bool(_DATED.search(name)),
                is_birth=bool(_BIRTH.search(name)),
                is_required=index in required,
                is_personal=header_keys((header,))[0] in personal,
            )
        )
    return intents
