"""Spreadsheets: xlsx, xlsm, xlsb, xls and ods."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import islice
from pathlib import Path

import python_calamine as calamine

from liftmart_warehouse.errors import closest
from liftmart_warehouse.reading import grid, limits
from liftmart_warehouse.reading.columns import match_header
from liftmart_warehouse.reading.extract import Extract, Input, spool
from liftmart_warehouse.reading.text import BLOCK_BYTES

_CELL_ADDRESS = re.compile(rb"""c r=["']([A-Z]{1,3})(\d{1,7})["'][^>]*(?<!/)>""")
_DECIMAL_COMMA = re.compile(r",(\d\d?|\d{4,})\D*$")


def open_workbook(source: Input, path: Path) -> Extract:
    try:
        if zipfile.is_zipfile(path):
            _check_size(source, path)
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as workbook:
            sheet, notes = _choose_sheet(source, workbook)
    except calamine.PasswordError:
        raise source.error("is protected by a password. Save a copy without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise source.error("is truncated or damaged, or is not a workbook. Save it again as xlsx.") from None
    extract = _read_sheet(source, sheet)
    extract.notes += notes
    return extract


def _check_size(source: Input, path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            raise source.error(
                f"unpacks to more than {limits.WORKBOOK_BYTES // 10**6:,} MB, which is the limit for a "
                "workbook. Save the sheet as CSV."
            )
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml") and _span(archive, name) > limits.SHEET_CELLS:
                raise source.error(
                    f"has a sheet that spans more than {limits.SHEET_CELLS:,} cells, which is the limit. "
                    "Delete any stray cell far from the table, or save the sheet as CSV."
                )


def _span(archive: zipfile.ZipFile, name: str) -> int:
    """The cells from A1 to a sheet's far corner. The parser allocates them all, however few are filled."""
    letters: set[bytes] = set()
    last_row, tail = 0, b""
    with archive.open(name) as member:
        while block := member.read(BLOCK_BYTES):
            if addresses := _CELL_ADDRESS.findall(tail + block):
                columns, rows = zip(*addresses, strict=True)
                letters.update(columns)
                last_row = max(last_row, *map(int, set(rows)))
            tail = block[-200:]
    last = max(letters, key=lambda column: (len(column), column), default=b"")
    return last_row * sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))


def _choose_sheet(
    source: Input, workbook: calamine.CalamineWorkbook
) -> tuple[calamine.CalamineSheet, list[str]]:
    """The sheet that was named, or else the largest, among those with the expected columns if any has them."""
    options = source.options
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    if options.sheet is not None:
        names = [sheet.name for sheet in sheets]
        name = match_header(names, options.sheet)
        if name is None:
            raise source.error(f'has no sheet "{options.sheet}". {closest(options.sheet, names)}', "sheet")
        return _sheet(workbook, name), []
    visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    filled = [sheet for name in visible if (sheet := _sheet(workbook, name)).start is not None]
    if not filled:
        raise source.is_empty()
    heads = {sheet.name: list(islice(_rows(sheet), 1000)) for sheet in filled} if len(filled) > 1 else {}

    def merit(sheet: calamine.CalamineSheet) -> tuple[int, int]:
        head = heads.get(sheet.name, [])
        top = [row for row in head if grid.filled(row)][: grid.HEAD_ROWS // 4]
        named = [sum(match_header(row, header) is not None for header in options.expected) for row in top]
        table_cells = sum(count for count in map(grid.filled, head) if count > 1)
        return max(named, default=0), table_cells * max(1000, sheet.height)

    chosen = max(filled, key=merit)
    others = ", ".join(f'"{sheet.name}"' for sheet in filled if sheet is not chosen)
    note = (
        f'{source.label}: read the sheet "{chosen.name}" and not {others}. '
        f"Choose another with {options.setting('sheet', '<name>')}."
    )
    return chosen, [note] if others else []


def _sheet(workbook: calamine.CalamineWorkbook, name: str) -> calamine.CalamineSheet:
    return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _cell_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n")
    if isinstance(cell, float):
        # A spreadsheet keeps 15 digits, so more would only be the noise of binary fractions.
        return f"{cell:.15g}"
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, datetime):
        return (cell + timedelta(microseconds=500)).isoformat(" ", "milliseconds").removesuffix(".000")
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def _rows(sheet: calamine.CalamineSheet) -> Iterator[list[str]]:
    """From the sheet's first row, wherever its first cell is."""
    return (list(map(_cell_text, row)) for row in sheet.iter_rows())


def _read_sheet(source: Input, sheet: calamine.CalamineSheet) -> Extract:
    if sheet.start is None:
        raise source.is_empty()
    source.check_width(sheet.width)
    cells = list(sheet.iter_rows())
    rows = [list(map(_cell_text, row)) for row in cells]
    numbered = ((line, row) for line, row in enumerate(rows, start=1) if grid.filled(row))
    head = list(islice(numbered, (source.options.header_row or 0) + grid.HEAD_ROWS))
    if not head:
        raise source.is_empty()
    lines, top = zip(*head, strict=True)
    index = grid.find_header(source, top, lines)
    has_units = index + 1 < len(top) and grid.is_units(top[index + 1], top[index + 2 :])
    header, header_line = top[index], lines[index + has_units]
    while not grid.filled(rows[-1]):
        rows.pop()
    body = rows[header_line:]
    end = len(body) - grid.footer_length(body[-grid.FOOT_ROWS :], grid.filled(header))
    if not end:
        raise source.has_no_rows()
    plain = _settle_decimal_marks(cells[header_line : header_line + end], body)
    extract = spool(source, grid.clean_headers(header), [body[:end]])
    extract.first_line = header_line + 1
    extract.plain_numbers = plain
    extract.possible_total = grid.possible_total(body[:end], header_line + end)
    extract.notes = [grid.units_note(source, header_line)] if has_units else []
    extract.notes += grid.footer_notes(source, body[end:], header_line + end + 1)
    return extract


def _settle_decimal_marks(cells: Sequence[Sequence[object]], rows: list[list[str]]) -> frozenset[int]:
    """The columns of true numbers. Where numbers typed as text have commas, the true ones take them too."""
    plain = set()
    for index, column in enumerate(zip(*cells, strict=True)):
        if not any(isinstance(cell, float) and not cell.is_integer() for cell in column):
            continue
        if any(isinstance(cell, str) and _DECIMAL_COMMA.search(cell) for cell in column):
            for cell, row in zip(column, rows, strict=False):
                row[index] = row[index].replace(".", ",") if isinstance(cell, float) else row[index]
        else:
            plain.add(index)
    return frozenset(plain)
