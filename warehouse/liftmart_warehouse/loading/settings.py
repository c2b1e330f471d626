"""What a source's section of liftmart.toml asks of the reader."""

import hashlib
from dataclasses import replace

from liftmart_warehouse.config import Config, Source
from liftmart_warehouse.names import match_key
from liftmart_warehouse.reading.options import ReadOptions


def read_options(config: Config, source: Source) -> ReadOptions:
    derived = set(map(match_key, source.derive))

    def own(*headers: str | None) -> tuple[str, ...]:
        return tuple(header for header in headers if header and match_key(header) not in derived)

    joined = [join.header for join in config.joins if join.source == source.name]
    lookup_key = source.key if source.role == "lookup" else ()
    formats = source.date_format if isinstance(source.date_format, dict) else {}
    roles = ("customer", "time", "start", "end", "arrived", "amount", "campaign", "arm")
    named = {key: own(getattr(source, key)) for key in roles} | {
        "key": own(*source.key),
        "measures": own(*source.measures or ()),
        "personal": own(*source.personal),
        "stable": own(*source.stable),
        "types": own(*source.types),
        "date_format": own(*formats),
    }
    optional = set(map(match_key, source.optional))
    expected: dict[str, str] = {}
    for key, headers in named.items():
        for header in headers:
            if key in roles or match_key(header) not in optional:
                expected.setdefault(header, key)
    return ReadOptions(
        encoding=source.encoding,
        delimiter=source.delimiter,
        sheet=source.sheet,
        header_row=source.header_row,
        date_format=source.date_format,
        decimal=source.decimal,
        types=source.types,
        timezone=config.timezone,
        max_rejected_share=source.max_rejected_share,
        ids=own(*lookup_key, *joined, source.campaign, source.arm),
        customer=source.customer,
        keys=own(*source.key),
        times=own(source.time, source.start, source.end, source.arrived),
        numbers=own(source.amount, *source.measures or ()),
        required=own(
            source.time,
            source.start,
            *lookup_key,
            source.customer if source.role in ("customers", "subscriptions") else None,
        ),
        personal=own(*source.personal),
        expected=expected,
        section=f"sources.{source.name}",
    )


def fingerprint(options: ReadOptions) -> str:
    """Changes with any setting that can change the rows or their types."""
    return hashlib.sha256(repr(replace(options, max_rejected_share=0)).encode()).hexdigest()


def customer_header(config: Config, source: Source) -> str | None:
    """The column that holds customers' ids. A lookup has one if it is joined on them."""
    for join in config.joins:
        customer = config.sources[join.source].customer
        if join.lookup == source.name and customer and match_key(join.header) == match_key(customer):
            return source.key[0]
    return source.customer
