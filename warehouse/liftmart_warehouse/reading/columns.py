"""A typed column, and how headers are matched between files and with what a user typed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.names import match_key
from liftmart_warehouse.sql_types import Typed


@dataclass(frozen=True)
class Column(Typed):
    name: str
    """In snake_case, and unique in its table."""
    header: str
    """As the file spells it."""
    type: str
    """VARCHAR, BIGINT, DECIMAL(p,s), DOUBLE, DATE or TIMESTAMP. BOOLEAN only on request."""


@lru_cache(maxsize=64)
def header_keys(headers: tuple[str, ...]) -> tuple[str, ...]:
    """What identifies each column from file to file.

    Headers that collide, such as `Margin $` and `Margin %`, are numbered by spelling, so they may swap places.
    """
    seen: Counter[str] = Counter()
    keys = [""] * len(headers)
    for position in sorted(range(len(headers)), key=headers.__getitem__):
        key = match_key(headers[position])
        seen[key] += 1
        keys[position] = key if seen[key] == 1 else f"{key}#{seen[key]}"
    return tuple(keys)


def match_header(headers: Iterable[str], typed: str) -> str | None:
    """The header spelt exactly so, or else the first that differs only in case, spaces or punctuation."""
    known = list(headers)
    if typed in known:
        return typed
    key = match_key(typed)
    return next((header for header in known if match_key(header) == key), None)


def find_header(headers: Iterable[str], typed: str, where: str = "the file") -> str:
    """The header that a user means. `where` opens the error: "<where> has no column ..."."""
    known = list(headers)
    found = match_header(known, typed)
    if found is None:
        raise ProjectError(f'{where} has no column "{typed}". {closest(typed, known)}')
    return found


def find_column(columns: Sequence[Column], typed: str, where: str = "the file") -> Column:
    """The column that a user means, by its header or by its name in the warehouse."""
    by_spelling: dict[str, Column] = {}
    for column in columns:
        by_spelling.setdefault(column.header, column)
    if typed not in by_spelling and (named := [column for column in columns if column.name == typed]):
        return named[0]
    return by_spelling[find_header(by_spelling, typed, where)]
