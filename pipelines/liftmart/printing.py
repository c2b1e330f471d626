"""Printing rows as a table for people, or as CSV or JSON for programs."""

import csv
import json
import math
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd

Rows = Iterable[Sequence[Any]]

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
    click.echo("\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True)))


def _pad(name: str, values: Sequence[Any]) -> list[str]:
    """One column of a table: its name, a rule and its cells, with numbers aligned right."""
    floats = [value for value in values if isinstance(value, float) and math.isfinite(value)]
    places = 0 if all(value.is_integer() for value in floats) else 2 if max(map(abs, floats)) >= 1000 else 4
    cells = [name, *(_cell(value, places) for value in values)]
    width = max(map(_width, cells))
    cells.insert(1, "-" * width)
    if any(isinstance(value, int | float | Decimal) and not isinstance(value, bool) for value in values):
        return [" " * (width - _width(cell)) + cell for cell in cells]
    return [cell + " " * (width - _width(cell)) for cell in cells]


def _cell(value: Any, places: int) -> str:
    if isinstance(value, float):
        would_vanish = 0 < abs(value) < 10**-places
        return f"{value:.2g}" if would_vanish else f"{value:.{places}f}"
    return "" if value is None else printable(str(value))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def _print_csv(columns: Sequence[str], rows: Rows) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    writer.writerows(map(_inert, row) for row in rows)


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that looks like a formula, unless an apostrophe leads it."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _print_json(columns: Sequence[str], rows: Rows) -> None:
    from liftmart_warehouse.names import free_name

    keys: list[str] = []
    for name in columns:
        keys.append(free_name(name, keys))
    sys.stdout.write("[")
    for number, row in enumerate(rows):
        record = dict(zip(keys, map(_json_value, row), strict=True))
        sys.stdout.write(("," if number else "") + "\n" + json.dumps(record, ensure_ascii=False, default=str))
    sys.stdout.write("\n]\n")


def _json_value(value: Any) -> Any:
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _json_value(item) for key, item in value.items()}
    return value
