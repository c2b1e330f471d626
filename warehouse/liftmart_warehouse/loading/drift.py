"""Columns that disappear from one file to the next."""

from collections.abc import Iterable
from dataclasses import dataclass

from liftmart_warehouse.config import Source
from liftmart_warehouse.names import match_key
from liftmart_warehouse.reading.options import ReadOptions
from liftmart_warehouse.reading.schema import Witness


@dataclass(frozen=True)
class Dated:
    witness: Witness
    last_day: str
    """Empty in a source with no dates."""
    is_sparse: bool = False


def check_columns(
    options: ReadOptions, source: Source, loaded: Iterable[Dated], new: Iterable[Dated]
) -> None:
    """Stop if a new file lacks a column that an earlier one filled. An older file may well lack a newer column."""
    optional = set(map(match_key, source.optional))
    first_filled: dict[str, tuple[str, str, str]] = {}

    def remember(file: Dated) -> None:
        witness = file.witness
        for key, position in witness.positions.items():
            header = witness.headers[position]
            if header and witness.evidence[position].value_count and key not in optional:
                found = (file.last_day, witness.label, header)
                first_filled[key] = min(first_filled.get(key, found), found)

    for file in loaded:
        remember(file)
    for file in sorted(new, key=lambda file: file.last_day):
        label = file.witness.label
        for key, (since, holder, header) in first_filled.items():
            if key not in file.witness.positions and since <= file.last_day and not file.is_sparse:
                raise options.error(
                    f'{label} has no column "{header}", which {"it" if holder == label else holder} had: the '
                    f'column has disappeared. Export it again, or load it as blank with optional = ["{header}"].'
                )
        remember(file)
