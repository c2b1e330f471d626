"""A list as a file: a workbook or CSV that a spreadsheet neither alters nor runs, or plain CSV for a program."""

import csv
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from liftmart_warehouse.errors import ProjectError

Rows = Sequence[Sequence[Any]]

_SHEET_ROWS = 1_048_575
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r']")
_AFTER_A_SPLIT = re.compile(r'([;\t\r\n][ "]*)(?=[=+\-@])')
"""Where a cell would begin for a spreadsheet that splits at semicolons or tabs, as in much of Europe."""
_LONGEST_NUMBER = 11
"""A spreadsheet shows a whole number of more digits as 1.23E+11, and keeps only the first 15."""
_WOULD_CHANGE = re.compile(
    r"(?![1-9]\d{0,10}$|0$)[\s($€£]*\.?\d[\d\s.,/:()%-]*(e[+-]?\d+)?"
    r"|(\d\d?[ /-]?)?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ /-]?\d+",
    re.IGNORECASE,
)
"""Text that a spreadsheet would read as a number or a date, and write back differently."""


def write_workbook(path: Path, columns: Sequence[str], rows: Rows) -> None:
    import xlsxwriter

    if len(rows) > _SHEET_ROWS:
        raise ProjectError(
            f"A worksheet holds {_SHEET_ROWS:,} rows. Write this list as CSV: --output LIST.csv."
        )
    with xlsxwriter.Workbook(str(path), {"constant_memory": True, "tmpdir": str(path.parent)}) as book:
        sheet, text = book.add_worksheet("List"), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(columns) - 1)
        for index, cells in enumerate(zip(columns, *rows[:200], strict=True)):
            sheet.set_column(index, index, min(60, 4 + max(len(str(cell)) for cell in cells)))
        for number, row in enumerate([columns, *rows]):
            for index, cell in enumerate(row):
                if _is_plain_number(cell):
                    sheet.write_number(number, index, cell)
                elif cell is not None:
                    sheet.write_string(number, index, str(cell), text)


def write_csv(path: Path, columns: Sequence[str], rows: Rows, *, is_verbatim: bool) -> None:
    # The byte-order mark tells a spreadsheet that the text is UTF-8, and would confuse a program.
    with path.open("w", encoding="utf-8" if is_verbatim else "utf-8-sig", newline="") as file:
        lines = [columns, *rows]
        csv.writer(file).writerows(lines if is_verbatim else (map(_kept_as_text, row) for row in lines))


def _is_plain_number(cell: Any) -> bool:
    if isinstance(cell, bool) or not isinstance(cell, int | float | Decimal):
        return False
    return math.isfinite(cell) and (isinstance(cell, float) or abs(cell) < 10**_LONGEST_NUMBER)


def _kept_as_text(cell: Any) -> Any:
    if not isinstance(cell, str):
        is_long = isinstance(cell, int | Decimal) and abs(cell) >= 10**_LONGEST_NUMBER
        return f"'{cell}" if is_long else cell
    lead = "'" if _FORMULA.match(cell) or _WOULD_CHANGE.fullmatch(cell) else ""
    return lead + _AFTER_A_SPLIT.sub(r"\1'", cell)
