"""Figures and names as the report writes them. A missing figure is a dash, never a zero."""

from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import PureWindowsPath
from typing import Any

MISSING = "–"


def fixed(value: float | None, places: int = 2) -> str:
    return MISSING if value is None else f"{value:z,.{places}f}".replace("-", "−")


def whole(value: float | None) -> str:
    return fixed(value, 0)


def number(value: float | None) -> str:
    """With as many decimals as its size calls for."""
    if value is None:
        return MISSING
    if value and not 0.1 <= abs(value) < 1e15:
        return f"{value:.3g}".replace("-", "−")
    return whole(value) if value == round(value) or abs(value) >= 1000 else fixed(value)


def datum(value: float | None) -> str:
    """A value of a user's column. It may be a year or a code, which a separator would spoil."""
    return number(value).replace(",", "") if value and abs(value) < 10_000 else number(value)


def tally(value: float | None) -> str:
    """A count, which tied scores or weights can make fractional."""
    return fixed(value, 1).removesuffix(".0")


def percent(value: float | None, places: int = 1) -> str:
    if value is None:
        return MISSING
    # A rare outcome must not read as none at all.
    return f"{100 * value:.2g}%" if 0 < 100 * value < 10**-places else f"{fixed(100 * value, places)}%"


def points(difference: float | None) -> str:
    """A difference between two rates, in percentage points."""
    return fixed(None if difference is None else 100 * difference, 1)


def p_value(value: float | None) -> str:
    return "< 0.001" if value is not None and value < 0.001 else fixed(value, 3)


def day(value: date) -> str:
    return f"{value.day} {value:%B %Y}"


def counted(count: float, noun: str) -> str:
    return f"{whole(count)} {noun}{'' if round(count) == 1 else 's'}"


def words(name: str) -> str:
    """A snake_case name as a heading."""
    return name[:1].upper() + name[1:].replace("_", " ")


def shortened(text: object, most: int = 80) -> str:
    full = str(text)
    return full if len(full) <= most else full[: most - 1] + "…"


def file_name(path: str) -> str:
    """Without its folders, which are no business of whoever the report is sent to."""
    return PureWindowsPath(path).name


def extent(rows: Iterable[Mapping[str, Any]], *columns: str, including: float = 0) -> tuple[float, float]:
    """The ends of a scale on which the rows' figures can be drawn side by side."""
    values = [including, *(row[name] for row in rows for name in columns if row[name] is not None)]
    return min(values), max(values)


def place(value: float, scale: tuple[float, float]) -> str:
    """How far along a scale a figure lies, as a CSS length."""
    low, high = scale
    return f"{100 * (value - low) / ((high - low) or 1):.1f}%"
