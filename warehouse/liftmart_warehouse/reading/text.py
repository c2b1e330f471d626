"""From the bytes on disk to UTF-8 lines: unpacking, decoding and the limit on a line's length."""

import bz2
import codecs
import gzip
import lzma
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Any

from liftmart_warehouse.reading import limits
from liftmart_warehouse.reading.extract import Input

BLOCK_BYTES = 1 << 18
_SAMPLE_BYTES = 1 << 16
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_UNPACKERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


@dataclass(frozen=True)
class Text:
    path: Path
    """In UTF-8, perhaps with a mark."""
    line_count: int
    """Up to the last line that is not empty."""
    ends_with_newline: bool


def first_bytes(path: Path, count: int) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def unpack(source: Input, path: Path) -> Path:
    """The file itself, or its content if it is compressed."""
    try:
        magic = first_bytes(path, 8)
    except OSError as error:
        raise source.error(f"cannot be opened: {error.strerror}. Check the path.", "path") from None
    opener = next((opener for start, opener in _UNPACKERS.items() if magic.startswith(start)), None)
    if path.suffix.lower() == ".zip":
        opener = _only_member
    if opener is None:
        return path
    most = max(limits.PACKING_ALLOWANCE, limits.PACKING_RATIO * path.stat().st_size)
    target = source.scratch_file()
    with target.open("wb") as unpacked:
        for block in _unpacked_blocks(source, opener, path):
            unpacked.write(block)
            if unpacked.tell() > most:
                raise source.error(
                    f"unpacks to more than {limits.PACKING_RATIO} times its size, which is the limit. "
                    "If it is sound, unpack it yourself."
                )
    return target


def _unpacked_blocks(source: Input, opener: Callable[[Path], Any], path: Path) -> Iterator[bytes]:
    try:
        with opener(path) as packed:
            while block := packed.read(BLOCK_BYTES):
                yield block
    except LookupError:
        raise source.error("does not hold exactly one file. Unpack it, and name the files.") from None
    except (EOFError, OSError, RuntimeError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile):
        raise source.error("is truncated or damaged: it cannot be unpacked. Copy it again.") from None


def _only_member(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if len(names) != 1:
            raise LookupError
        return archive.open(names[0])


def open_text(source: Input, path: Path) -> Text:
    """Decode a file, into a copy unless it is UTF-8 already."""
    encoding = source.options.encoding or _encoding_of(source, path)
    try:
        encoding = codecs.lookup(encoding).name
        "".encode(encoding)
    except LookupError:
        raise source.options.error(f'"{encoding}" is not an encoding. Try "utf-8".', "encoding") from None
    start = first_bytes(path, BLOCK_BYTES)
    if encoding not in ("utf-8", "utf-8-sig", "ascii") or (b"\r" in start and b"\n" not in start):
        path = _transcode(source, path, encoding)
    if first_bytes(path, 1024).count(0) > 2:
        raise _is_not_text(source)
    return _measure(source, path)


def _encoding_of(source: Input, path: Path) -> str:
    with path.open("rb") as file:
        # ASCII reads alike in all of them, so the sample is the first block of lines that holds anything else.
        blocks = iter(lambda: file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES), b"")
        sample = next(filterfalse(bytes.isascii, blocks), None)
    if sample is None:
        return "utf-8"

    import chardet

    encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise _is_not_text(source)
    return encoding


def _is_not_text(source: Input) -> Exception:
    return source.error(
        "is not text in UTF-8, UTF-16 or Windows-1252, nor a workbook or Parquet file. If it is text, name "
        f"its encoding, such as {source.options.setting('encoding', 'utf-16-le')}."
    )


def wrong_encoding(source: Input, encoding: str, line: int | None = None) -> Exception:
    return source.error(
        f"has bytes that are not {encoding} text{f' on line {line}' if line else ''}. Save it as UTF-8, or "
        f"name its encoding, such as {source.options.setting('encoding', 'cp1252')}."
    )


def _transcode(source: Input, path: Path, encoding: str) -> Path:
    target = source.scratch_file()
    try:
        with path.open(encoding=encoding) as text, target.open("w", encoding="utf-8", newline="") as copy:
            shutil.copyfileobj(text, copy, BLOCK_BYTES)
    except UnicodeError:
        raise wrong_encoding(source, encoding) from None
    return target


def _measure(source: Input, path: Path) -> Text:
    newline_count = line_count = unbroken = 0
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            first = block.find(b"\n")
            if unbroken + (len(block) if first < 0 else first) > limits.LINE_BYTES:
                raise source.error(
                    f"has more than {limits.LINE_BYTES:,} bytes on line {newline_count + 1}, which is the "
                    "limit. Check that it is a table with one row a line."
                )
            unbroken = unbroken + len(block) if first < 0 else len(block) - block.rfind(b"\n") - 1
            # `replace` searches with memchr, which makes this two to six times as fast as `count`.
            newline_count += len(block) - len(block.replace(b"\n", b""))
            if filled := len(block.rstrip(b"\r\n")):
                line_count = newline_count - block.count(b"\n", filled) + 1
    return Text(path, line_count, ends_with_newline=unbroken == 0)


def line_blocks(source: Input, text: Text) -> Iterator[str]:
    """The text in pieces of whole lines, each line ending in LF."""
    line = 1
    with text.path.open("rb") as file:
        while block := file.read(BLOCK_BYTES) + file.readline():
            try:
                decoded = block.decode("utf-8-sig" if line == 1 else "utf-8")
            except UnicodeDecodeError as error:
                raise wrong_encoding(source, "UTF-8", line + block.count(b"\n", 0, error.start)) from None
            line += block.count(b"\n")
            if "\r" in decoded:
                decoded = decoded.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", " ")
            yield decoded if decoded.endswith("\n") else decoded + "\n"
