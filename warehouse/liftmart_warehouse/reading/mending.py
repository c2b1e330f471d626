"""Rewriting an irregular delimited file so that DuckDB finds exactly one row for each of its lines."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

from liftmart_warehouse.reading import limits
from liftmart_warehouse.reading.extract import Extract, Input, Reject, csv_relation
from liftmart_warehouse.reading.text import Text, line_blocks

_EARLY_STOP_REJECTS = 10_000


@dataclass(frozen=True)
class Shape:
    headers: tuple[str, ...]
    header_fields: int
    """Counting any empty ones that pad the header."""
    delimiter: str
    first_line: int
    last_line: int


def mend(source: Input, text: Text, shape: Shape) -> Extract:
    path = source.scratch_file()
    with path.open("w", encoding="utf-8", newline="") as copy:
        mender = _Mender(source, text, shape, copy)
        mender.run()
    width = len(shape.headers)
    return Extract(
        shape.headers,
        ("VARCHAR",) * width,
        csv_relation(path, width, shape.delimiter, r"\n"),
        row_count=shape.last_line - shape.first_line + 1,
        first_line=shape.first_line,
        rejects=mender.rejects,
    )


class _Mender:
    """Copies runs of regular lines as they are, and parses only the others."""

    def __init__(self, source: Input, text: Text, shape: Shape, copy: TextIO) -> None:
        self.source, self.text, self.shape, self.copy = source, text, shape, copy
        self.rejects: list[Reject] = []
        self.width = len(shape.headers)
        self.blocks = self._body_blocks()
        self.block, self.position = "", 0
        self.read_ahead: deque[str] = deque()
        self.line = shape.first_line
        self.writer = csv.writer(copy, delimiter=shape.delimiter, lineterminator="\n")
        self.null_row = (shape.delimiter * (self.width - 1) or '""') + "\n"
        mark = re.escape(shape.delimiter)
        cell = rf'(?:[^"\n{mark}]++|"[^"\n]*+(?:""[^"\n]*+)*"|)'
        self.regular_lines = re.compile(rf"(?:(?=[^\n]){cell}(?:{mark}{cell}){{{self.width - 1}}}\n)*")
        self.content = bytes(set(range(256)) - set(f'{shape.delimiter}"\n'.encode()))

    def run(self) -> None:
        while self.read_ahead or self._has_more():
            if not self.read_ahead:
                end = self._regular_end()
                self.copy.write(self.block[self.position : end])
                self.line += self.block.count("\n", self.position, end)
                self.position = end
                if end == len(self.block):
                    continue
            self._mend_record()

    def _body_blocks(self) -> Iterator[str]:
        line = 1
        for block in line_blocks(self.source, self.text):
            after = line + block.count("\n")
            if (above := self.shape.first_line - line) > 0:
                block = block.split("\n", above)[-1]
            if (below := after - 1 - self.shape.last_line) > 0:
                kept = ("\n" + block).rsplit("\n", below + 1)[0]
                block = (kept + "\n")[1:]
            line = after
            if block:
                yield block

    def _has_more(self) -> bool:
        if self.position == len(self.block):
            self.block, self.position = next(self.blocks, ""), 0
        return bool(self.block)

    def _regular_end(self) -> int:
        if self.position == 0:
            # Without its content, a regular block with no quotes is the same few bytes over and over.
            skeleton = self.block.encode().translate(None, self.content)
            if self.width > 1 and skeleton == self.null_row.encode() * (len(skeleton) // self.width):
                return len(self.block)
        run = self.regular_lines.match(self.block, self.position)
        return run.end() if run else self.position

    def _lines(self, taken: list[str]) -> Iterator[str]:
        size = 0
        while size <= limits.LINE_BYTES and (self.read_ahead or self._has_more()):
            if self.read_ahead:
                line = self.read_ahead.popleft()
            else:
                end = self.block.index("\n", self.position) + 1
                line, self.position = self.block[self.position : end], end
            taken.append(line)
            size += len(line)
            yield line

    def _mend_record(self) -> None:
        taken: list[str] = []
        delimiter = self.shape.delimiter
        reader = csv.reader(
            self._lines(taken), delimiter=delimiter, strict=True, skipinitialspace=delimiter != " "
        )
        try:
            row = next(reader)
        except csv.Error:
            row = None
        if row is None or (len(taken) > 1 and not self._fits(row)):
            # A stray quote must not swallow the lines after it, so its own line alone is judged.
            self.read_ahead.extendleft(reversed(taken[1:]))
            del taken[1:]
            row = self._split_loosely(taken[0])
        if row is not None and self._fits(row):
            self.writer.writerow(row[: self.width])
            self.copy.write(self.null_row * (len(taken) - 1))
        else:
            if row is None or "".join(row).strip(" \t\x1a"):
                self._reject(taken[0], row)
            self.copy.write(self.null_row)
        self.line += len(taken)

    def _split_loosely(self, line: str) -> list[str] | None:
        """The fields of a line in which quotes are followed by more text, as in `"Bob" Smith`."""
        if line.count('"') % 2:
            return None
        mark = re.escape(self.shape.delimiter)
        cells = [cell.strip() for cell in re.findall(rf'((?:"[^"]*+"|[^"\n{mark}])*)[\n{mark}]', line)]
        return [cell[1:-1].replace('""', '"') if cell[:1] == cell[-1:] == '"' else cell for cell in cells]

    def _fits(self, row: list[str]) -> bool:
        return len(row) >= self.width and not "".join(row[self.width :]).strip()

    def _reject(self, line: str, row: list[str] | None) -> None:
        is_cut_short = row is None or len(row) < self.width
        if is_cut_short and self.line == self.text.line_count and not self.text.ends_with_newline:
            raise self.source.error(
                f"is truncated: it stops in the middle of line {self.line}. Copy or export it again."
            )
        if row is None:
            reason = "a quote is not closed"
        else:
            reason = f"the line has {len(row)} fields, and the header has {self.shape.header_fields}"
        self.rejects.append(Reject(self.line, None, reason, line.rstrip("\n")))
        if len(self.rejects) > _EARLY_STOP_REJECTS:
            self.source.check_rejects(self.rejects, self.text.line_count)
