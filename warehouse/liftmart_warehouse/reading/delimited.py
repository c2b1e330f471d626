"""CSV and its relatives. The dialect is found here and stated to DuckDB, whose own sniffer loses rows."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from liftmart_warehouse.reading import grid, limits
from liftmart_warehouse.reading.extract import Extract, Input, csv_relation
from liftmart_warehouse.reading.mending import Shape, mend
from liftmart_warehouse.reading.text import Text, first_bytes, open_text

_DELIMITERS = "\t;|,"
_NO_DELIMITER = "\x1f"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.I)
_TAIL_BYTES = 1 << 14
_SMALL_BYTES = 1 << 21
"""Below this, checking every line costs less than a pass that DuckDB may give up on."""


@dataclass(frozen=True)
class _Head:
    """The first rows that are not empty, with the lines on which each starts and ends."""

    delimiter: str
    rows: list[list[str]]
    starts: list[int]
    ends: list[int]


def open_delimited(source: Input, path: Path) -> Extract:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_BYTES))
    text = open_text(source, path)
    head, index = _find_head(source, text)
    header, body = head.rows[index], head.rows[index + 1 :]
    has_units = bool(body) and grid.is_units(body[0], body[1:])
    notes = [grid.units_note(source, head.starts[index + 1])] if has_units else []
    width = grid.extent(header)
    if width < len(header):
        width = max(grid.extent(row) for row in [header, *body] if len(row) <= len(header))
    source.check_width(width)
    first_line = head.ends[index + has_units] + 1
    tail = _last_rows(text, head.delimiter, min(grid.FOOT_ROWS, text.line_count - first_line + 1))
    footer = tail[len(tail) - grid.footer_length(tail, width) :]
    last_line = text.line_count - len(footer)
    if last_line < first_line:
        raise source.has_no_rows()
    shape = Shape(grid.clean_headers(header[:width]), len(header), head.delimiter, first_line, last_line)

    def described(extract: Extract) -> Extract:
        return replace(
            extract,
            is_comma_separated=head.delimiter == ",",
            possible_total=grid.possible_total(tail[: len(tail) - len(footer)], last_line),
            notes=notes + grid.footer_notes(source, footer, last_line + 1),
        )

    def mended() -> Extract:
        return described(mend(source, text, shape))

    is_regular = head.ends[-1] == len(head.rows) and all(len(row) == width for row in head.rows)
    if text.path.stat().st_size < _SMALL_BYTES or footer or first_line != 2 or not is_regular:
        return mended()
    relation = csv_relation(text.path, width, head.delimiter)
    return described(
        Extract(shape.headers, ("VARCHAR",) * width, relation, last_line - 1, first_line, mend=mended)
    )


def _find_head(source: Input, text: Text) -> tuple[_Head, int]:
    """The first rows, and which is the header. Files that open with the same header are looked into once."""
    opening, line_end, rest = first_bytes(text.path, _TAIL_BYTES).partition(b"\n")
    if (seen := source.seen_heads.get(opening)) and not _opens_with_units(rest, seen):
        return seen, 0
    head = _read_head(source, text)
    index = grid.find_header(source, head.rows, head.starts)
    is_plain = line_end and head.ends[index] == 1 and grid.extent(head.rows[0]) == len(head.rows[0]) > 1
    if is_plain and not _opens_with_units(rest, head):
        source.seen_heads[opening] = head
    return head, index


def _opens_with_units(body: bytes, head: _Head) -> bool:
    first = _parse(body.decode(errors="replace").splitlines(), head.delimiter, 1).rows
    return any(grid.is_units(row, head.rows[2:]) for row in first)


def _read_head(source: Input, text: Text) -> _Head:
    with text.path.open(encoding="utf-8-sig", errors="replace", newline="\n") as file:
        lines, size = [], 0
        for line in islice(file, (source.options.header_row or 0) + 4 * grid.HEAD_ROWS):
            lines.append(line.rstrip("\r\n").replace("\r", " ") + "\n")
            if (size := size + len(line)) > limits.LINE_BYTES:
                break
    delimiter = source.options.delimiter
    if delimiter and (delimiter in '"\r\n' or not delimiter.isascii() or len(delimiter) != 1):
        raise source.options.error("a delimiter is one ASCII character, and not a quote.", "delimiter")
    if lines and (stated := _SEP_LINE.fullmatch(lines[0])) and stated[1] in _DELIMITERS + ":^~ ":
        delimiter, lines[0] = delimiter or stated[1], "\n"
    count = (source.options.header_row or 0) + grid.HEAD_ROWS
    sample = "".join(lines)
    candidates = delimiter or [mark for mark in _DELIMITERS if mark in sample]
    heads = [_parse(lines, mark, count) for mark in candidates]
    best = max(heads, key=_consistency, default=None)
    if best is None or not (delimiter or _consistency(best)[0] >= 0.3):
        best = _parse(lines, _NO_DELIMITER, count)
    if not all(head.rows for head in [best, *heads]):
        raise source.is_empty()
    return best


def _parse(lines: list[str], delimiter: str, count: int) -> _Head:
    head = _Head(delimiter, [], [], [])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")
    start = 1
    try:
        for row in reader:
            if "".join(row).strip():
                head.rows.append(row)
                head.starts.append(start)
                head.ends.append(reader.line_num)
                if len(head.rows) == count:
                    break
            start = reader.line_num + 1
    except csv.Error:
        pass  # A quote left open runs past the limit on a field. The rows before it are enough to go by.
    return head


def _consistency(head: _Head) -> tuple[float, bool, int]:
    """The right delimiter splits most rows alike, the header included, and leaves no quotes behind."""
    widths = Counter(len(row) for row in head.rows if len(row) > 1)
    if not widths:
        return 0, False, 0
    width, count = widths.most_common(1)[0]
    split = sum(widths.values())
    # Titles, padded or not, say nothing about the delimiter.
    rows = head.rows[grid.title_length(head.rows, head.starts) :]
    full = (row for row in rows if grid.filled(row) > max(1, width / 2))
    header = [cell for cell in next(full, []) if cell.strip()]
    is_words = sum(any(map(str.isalpha, cell)) for cell in header) > len(header) / 2
    is_clean = not any(mark in cell for cell in header for mark in '";\t')
    return (count + split) / 2 / len(head.rows) + (0.5 if is_words and is_clean else 0), is_clean, width


def _last_rows(text: Text, delimiter: str, count: int) -> list[list[str]]:
    with text.path.open("rb") as file:
        start = file.seek(max(0, file.seek(0, io.SEEK_END) - _TAIL_BYTES))
        lines = file.read().decode(errors="replace").rstrip("\r\n").split("\n")[1 if start else 0 :]
    rows: list[list[str]] = []
    for line in islice(reversed(lines), max(0, count)):
        if line.count('"') % 2:
            break
        rows.insert(0, next(csv.reader([line.replace("\r", "")], delimiter=delimiter), []))
    return rows
