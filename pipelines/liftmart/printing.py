"""Printing rows as a table for people, or as CSV or JSON for programs."""

import csv
import json
import math
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice, repeat
from operator import add
from types import NoneType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

Rows = Iterable[Sequence[Any]]

_BATCH_ROWS = 10_000
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"(?![+-]?\d+(\.\d+)?$)[=+\-@\t\r]")


def print_rows(columns: Sequence[str], rows: Rows, output_format: str = "table") -> None:
    {"table": _print_table, "csv": _print_csv, "json": _print_json}[output_format](columns, rows)


def print_frame(frame: "pd.DataFrame", output_format: str = "table") -> None:
    plain = frame.astype(object).where(frame.notna(), None)
    print_rows([str(name) for name in frame.columns], plain.itertuples(index=False), output_format)


def printable(text: str) -> str:
    """Users' text with its control characters spelt out, so that it cannot drive a terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def _print_table(columns: Sequence[str], rows: Rows) -> None:
    by_column = list(zip(*rows, strict=True)) or [()] * len(columns)
    padded = [_pad(printable(name), values) for name, values in zip(columns, by_column, strict=True)]
    # Not click.echo, which would search all of it for colour codes.
    print("\n".join(map(str.rstrip, map("  ".join, zip(*padded, strict=True)))), flush=True)


def _pad(name: str, values: Sequence[Any]) -> list[str]:
    """One column of a table: its name, a rule and its cells, with numbers aligned right."""
    kinds = set(map(type, values))
    is_number = any(issubclass(kind, int | float | Decimal) and kind is not bool for kind in kinds)
    cells = [name, *_cells(values, kinds)]
    justify = str.rjust if is_number else str.ljust
    if "".join(cells).isascii():
        width = max(map(len, cells))
        padded = list(map(justify, cells, repeat(width)))
    else:
        extras = list(map(_wide_count, cells))
        width = max(map(add, map(len, cells), extras))
        padded = [justify(cell, width - extra) for cell, extra in zip(cells, extras, strict=True)]
    padded.insert(1, "-" * width)
    return padded


def _cells(values: Sequence[Any], kinds: set[type]) -> list[str]:
    if any(issubclass(kind, float) for kind in kinds):
        floats = [value for value in values if isinstance(value, float) and math.isfinite(value)]
        places = 0 if all(map(float.is_integer, floats)) else 2 if max(map(abs, floats)) >= 1000 else 4
        return list(map(_cell, values, repeat(f".{places}f"), repeat(10.0**-places)))
    texts = ["" if value is None else str(value) for value in values]
    return texts if "".join(texts).isprintable() else list(map(printable, texts))


def _cell(value: Any, fixed: str, least_shown: float) -> str:
    if isinstance(value, float):
        return format(value, ".2g" if 0 < abs(value) < least_shown else fixed)
    return "" if value is None else printable(str(value))


def _wide_count(text: str) -> int:
    """How many of its characters take two columns of a terminal."""
    return 0 if text.isascii() else sum(unicodedata.east_asian_width(char) in "WF" for char in text)


def _in_batches(rows: Rows, convert: Callable[[Sequence[Any]], Iterable[Any]]) -> Iterator[Rows]:
    """The rows, converted a column at a time, since most columns need nothing done to them."""
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        yield zip(*map(convert, zip(*batch, strict=True)), strict=True)


def _print_csv(columns: Sequence[str], rows: Rows) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(_inert(columns))
    for batch in _in_batches(rows, _inert):
        writer.writerows(batch)


def _inert(values: Sequence[Any]) -> Sequence[Any]:
    """A spreadsheet would run text that looks like a formula, unless an apostrophe leads it."""
    if not any(issubclass(kind, str) for kind in set(map(type, values))):
        return values
    formulas = set(filter(_FORMULA.match, {value for value in values if isinstance(value, str)}))
    return [f"'{v}" if isinstance(v, str) and v in formulas else v for v in values] if formulas else values


def _print_json(columns: Sequence[str], rows: Rows) -> None:
    from liftmart_warehouse.names import free_name

    keys: list[str] = []
    for name in columns:
        keys.append(free_name(name, keys))
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    sys.stdout.write("[")
    for number, batch in enumerate(_in_batches(rows, _json_values)):
        lines = ",\n".join(encode(dict(zip(keys, row, strict=True))) for row in batch)
        sys.stdout.write((",\n" if number else "\n") + lines)
    sys.stdout.write("\n]\n")


def _json_values(values: Sequence[Any]) -> Iterable[Any]:
    return values if set(map(type, values)) <= {str, int, bool, NoneType} else map(_json_value, values)


def _json_value(value: Any) -> Any:
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _json_value(item) for key, item in value.items()}
    return value
