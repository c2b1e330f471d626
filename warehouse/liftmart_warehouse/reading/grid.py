"""Finding the table among the rows of a sheet or a text file: titles and units above it, totals and notes below."""

import re
from collections import Counter
from collections.abc import Sequence

from liftmart_warehouse.reading import missing
from liftmart_warehouse.reading.columns import match_header
from liftmart_warehouse.reading.extract import Input

Row = Sequence[str]

HEAD_ROWS = 60
"""How many rows that are not empty are looked at to find the header."""
FOOT_ROWS = 12

_NUMBER = re.compile(r"[-+−(]?[$€£¥]? ?[-+]?[.,]?\d[\d.,' \xa0\u202f]*(e[-+]?\d+)? ?[$€£¥%]?[)-]?", re.I)
_DATE = re.compile(r"\d{1,4}[-/.](\d\d?|[a-z]{3})[-/.]\d{1,4}([T ].*)?", re.I)
_YEAR = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])?")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_TOTAL = re.compile(
    r"((grand|overall|report) )?(totals?|totale|totaal|totalt|totaux|sum|summe|somme|suma|gesamt(summe|ergebnis)?"
    r"|razem|итого|всего|合計|合计|总计|總計)( (général|general|geral|result|\(.*\)))? ?:?",
    re.I,
)
_UNIT = re.compile(
    r"\(\D+\)|\[\D+\]|(in )?(k?[$€£¥₹%#]|k?(usd|eur|gbp|chf|cad|aud|jpy|cny|inr|brl|sek|nok|dkk|pln)|[kmg]b|k[gm]|kwh"
    r"|(year|yr|month|week|day|hour|hr|minute|min|second|sec|unit|piece|pc|dollar|euro|pound)s?"
    r"|percent|count|number|text|id|date|yes/no|y/n|[ymd]{2,4}[-./][ymd]{2,3}[-./][ymd]{2,4})( ?(/|per) ?[a-z]+)?",
    re.I,
)
_NO_UNIT = {"", *missing.MARKERS, *missing.PLACEHOLDERS}


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def extent(row: Row) -> int:
    """The number of cells up to the last that is filled."""
    return next((index for index in range(len(row), 0, -1) if row[index - 1].strip()), 0)


def _kind(cell: str) -> str:
    cell = cell.strip()
    if not cell or len(cell) > 40:
        return "word" if cell else ""
    return "date" if _DATE.fullmatch(cell) else "number" if _NUMBER.fullmatch(cell) else "word"


def _typed_columns(rows: Sequence[Row]) -> dict[int, str]:
    """The columns that mostly hold numbers or dates."""
    typed = {}
    for index in range(max(map(len, rows), default=0)):
        kinds = Counter(_kind(row[index]) for row in rows[:8] if index < len(row) and row[index].strip())
        if kinds and (kind := kinds.most_common(1)[0][0]) != "word":
            typed[index] = kind
    return typed


def title_length(rows: Sequence[Row], lines: Sequence[int]) -> int:
    """How many first rows are labels such as `Date:`, or stand apart above a fuller row of words."""
    length = widest = 0
    for index, row in enumerate(rows[: min(12, len(rows) - 1)]):
        cells = [cell.strip() for cell in row if cell.strip()]
        is_apart = index > 0 and lines[index] > lines[index - 1] + 1 + "".join(rows[index - 1]).count("\n")
        if is_apart and len(cells) > widest and all(_kind(cell) == "word" for cell in cells):
            length = index
        if len(cells) <= 2 and cells[0].endswith(":") and not cells[-1].endswith(":") and widest <= 2:
            length = index + 1
        elif (widest := max(widest, len(cells))) > 3:
            break
    return length


def find_header(source: Input, rows: Sequence[Row], lines: Sequence[int]) -> int:
    """Which of a file's first rows that are not empty is its header. `lines` says where each one starts."""
    options = source.options
    if options.header_row:
        if options.header_row not in lines:
            raise source.error(f"has no header on row {options.header_row}.", "header_row")
        return lines.index(options.header_row)
    counts = [filled(row) for row in rows]
    # The second fullest row sets the measure, so that one ragged line cannot.
    usual = max(sorted(counts)[-2], min(2, max(counts))) if len(counts) > 2 else max(counts)
    start = title_length(rows, lines)
    index = next((index for index in range(start, len(rows)) if counts[index] > usual / 2), start)
    while index + 2 < len(rows) and _is_title(rows[index:], lines[index + 1] > lines[index] + 1):
        index += 1
    for named, row in enumerate(rows if options.expected else ()):
        if all(match_header(row, header) for header in options.expected) and counts[named] >= counts[index]:
            return named
        if named > index + 8:
            break
    if _is_data(rows[index], rows[index + 1 :]):
        raise source.error(
            f"seems to have no header: row {lines[index]} holds values like the rows below it. Add a row of "
            f"column names, or set {options.setting('header_row', lines[index])} if that row is the header."
        )
    return index


def _is_title(rows: Sequence[Row], is_set_apart: bool) -> bool:
    """Whether the first row, though as wide as much of the table, stands above a better header."""
    first, second = rows[0], rows[1]
    if any(_kind(cell) in ("number", "date") for cell in second):
        # A block of "Exported on: ..." lines is passed over when a fuller row of words follows it.
        return any(
            filled(row) > max(filled(first), filled(second)) and _heads(row, rows[index + 1 :])
            for index, row in enumerate(rows[2:6], start=2)
        )
    is_fuller = filled(second) > filled(first) or (is_set_apart and filled(second) == filled(first))
    return is_fuller and _heads(second, rows[2:])


def _heads(row: Row, below: Sequence[Row]) -> bool:
    typed = _typed_columns(below)
    are_named = all(index < len(row) and _kind(row[index]) == "word" for index in typed)
    return bool(typed) and are_named and not any(_kind(cell) in ("number", "date") for cell in row)


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    if any(len(cell) < 255 and _EMAIL.fullmatch(cell.strip()) for cell in row):
        return True
    if all(_kind(cell) in ("word", "") for cell in row):
        return False
    typed = {index: kind for index, kind in _typed_columns(below).items() if _kind("".join(row[index:][:1]))}
    alike = [i for i, kind in typed.items() if _kind(row[i]) == kind and not _YEAR.fullmatch(row[i].strip())]
    return len(alike) > len(typed) / 2


def is_units(row: Row, below: Sequence[Row]) -> bool:
    """Whether the row under the header only says what its columns are measured in, as `,,EUR,months` does."""
    cells = {index: cell.strip() for index, cell in enumerate(row) if cell.strip().lower() not in _NO_UNIT}
    if not cells or any(_kind(cell) != "word" for cell in cells.values()):
        return False
    typed = _typed_columns(below)
    # A word that the column holds again, such as `Refused`, is an answer.
    over_typed = [
        cell
        for index, cell in cells.items()
        if index in typed and not any(cell == "".join(other[index:][:1]).strip() for other in below)
    ]
    over_text = [cell for index, cell in cells.items() if index not in typed]
    return all(map(_UNIT.fullmatch, over_text)) and any(map(_UNIT.fullmatch, over_typed))


def units_note(source: Input, line: int) -> str:
    return f"{source.label}: line {line} is a row of units, and was not loaded."


def clean_headers(row: Row) -> tuple[str, ...]:
    return tuple(cell.strip().replace("\0", "") for cell in row)


def is_total(row: Row) -> bool:
    cells = [cell.strip() for cell in row if cell.strip()]
    labels = [cell for cell in cells if _kind(cell) != "number" and cell not in ("-", "–")]
    return len(labels) == 1 and len(labels[0]) < 60 and bool(_TOTAL.fullmatch(labels[0]))


def possible_total(rows: Sequence[Row], last_line: int) -> int | None:
    """The line of the last row if it has numbers and no label, as when sums are typed below a table."""
    for distance, row in enumerate(reversed(rows)):
        if filled(row):
            is_bare = not row[0].strip() and all(_kind(cell) in ("number", "") for cell in row)
            return last_line - distance if is_bare else None
    return None


def footer_length(rows: Sequence[Row], width: int) -> int:
    """How many of a table's last rows are totals, or remarks set apart from it by an empty row or a total."""
    length = 0
    has_remark = False
    for count, row in enumerate(reversed(rows), start=1):
        cells = [cell for cell in row if cell.strip()]
        if is_total(row):
            length, has_remark = count, False
        elif not cells:
            length = count if has_remark else length
        elif len(cells) == 1 and width > 1 and _kind(cells[0]) == "word" and " " in cells[0].strip():
            has_remark = True
        else:
            break
    return length


def footer_notes(source: Input, rows: Sequence[Row], first_line: int) -> list[str]:
    return [
        f"{source.label}: line {line} is {'a totals row' if is_total(row) else 'a remark below the table'}, "
        "and was not loaded."
        for line, row in enumerate(rows, start=first_line)
        if filled(row)
    ]
