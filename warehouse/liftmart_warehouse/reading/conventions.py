"""Decimal marks and date orders: taken from the nearest evidence that proves one, and never guessed."""

import re
from collections.abc import Iterable

from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.reading.evidence import Evidence
from liftmart_warehouse.reading.options import ReadOptions


class DoubtError(ProjectError):
    """What the evidence leaves open or contradicts. If some of it is a guess, a full survey may settle it."""


def proven_marks(evidence: Evidence) -> set[str]:
    """A few values with the other mark are faults in those rows, and do not undo the proof."""
    point, comma = evidence.count("point"), evidence.count("comma")
    if point or comma:
        return {"." if point >= comma else ","}
    return {mark for mark, form in ((".", "point"), (",", "comma")) if evidence.has(form)}


def proven_orders(evidence: Evidence) -> set[str]:
    day, month = evidence.count("day_first"), evidence.count("month_first")
    if day or month:
        return {order for order, count in (("dmy", day), ("mdy", month)) if count > 0.05 * (day + month)}
    return {order for order, form in (("dmy", "day_first"), ("mdy", "month_first")) if evidence.has(form)}


def order_of(date_format: str | None) -> set[str]:
    text = (date_format or "").replace("%-", "%")
    if not text.startswith(("%d", "%m")) or "%d" not in text or "%m" not in text:
        return set()
    return {"dmy" if text.startswith("%d") else "mdy"}


def check_date_formats(options: ReadOptions) -> None:
    stated = options.date_format
    for text in [stated] if isinstance(stated, str) else (stated or {}).values():
        if "%" not in text or not re.fullmatch(r"([^%]|%-?[dmyHIMSj]|%[YbBhaApfgnzZ%])*", text):
            raise options.error(
                f'"{text}" is not a date format. Write one such as "%d/%m/%Y %H:%M".', "date_format"
            )


def nearest(witnesses: Iterable[set[str]]) -> str | None:
    """What the first witness with anything to say says, if it says one thing."""
    said = next((witness for witness in witnesses if witness), set())
    return next(iter(said)) if len(said) == 1 else None


def ambiguous_number(options: ReadOptions, label: str, header: str, evidence: Evidence) -> DoubtError:
    form, stock = (
        ("point_or_group", "1.234") if evidence.has("point_or_group") else ("comma_or_group", "1,234")
    )
    error = options.error(
        f'{label} has numbers such as {evidence.examples.get(form, stock)} in "{header}", and nothing tells '
        f"thousands from decimals. Say which is the decimal mark: {options.setting('decimal', '.')} or "
        f"{options.setting('decimal', ',')}."
    )
    return DoubtError(str(error))


def ambiguous_date(options: ReadOptions, label: str, header: str, evidence: Evidence) -> DoubtError:
    example = evidence.examples.get("either_first", "01/02/2024")
    mark = next((mark for mark in "/.-" if mark in example), "/")
    year = "%y" if evidence.has_short_year else "%Y"
    clock = ("", " %H:%M", " %H:%M:%S")[min(2, example.count(":"))]
    day, month = (options.setting("date_format", mark.join((*pair, year)) + clock) for pair in _ORDERS)
    error = options.error(
        f'{label} has ambiguous dates in "{header}": {example} can be read both ways, day first or month '
        f"first. Say which, with {day} or {month}."
    )
    return DoubtError(str(error))


def mixed_orders(options: ReadOptions, label: str, header: str) -> ProjectError:
    return options.error(
        f'{label} has dates in "{header}" that contradict the other dates of that column: some put the day '
        "first and some the month. Export them in one order, or state the right one and reject the rest, "
        f"with {options.setting('date_format', '%d/%m/%Y')} or {options.setting('date_format', '%m/%d/%Y')}."
    )


_ORDERS = (("%d", "%m"), ("%m", "%d"))
