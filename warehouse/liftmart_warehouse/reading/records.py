"""JSON Lines, a JSON array of objects, and GeoJSON. Nested objects become columns such as `address.city`."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import duckdb

from liftmart_warehouse.reading import limits
from liftmart_warehouse.reading.extract import Extract, Input, Reject, path_literal
from liftmart_warehouse.reading.geojson import feature_records
from liftmart_warehouse.reading.text import BLOCK_BYTES, Text, first_bytes, line_blocks, open_text
from liftmart_warehouse.templates import render

_STRING = re.compile(rb'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?')
_ALL_BUT_BRACKETS = bytes(set(range(256)) - set(b"[]{}\n"))
_MANY_BRACKETS = re.compile(rb"[^\n]{%d}" % limits.JSON_DEPTH)


def open_json(source: Input, path: Path) -> Extract:
    start = first_bytes(path, BLOCK_BYTES).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    first_line, _, rest = start.partition(b"\n")
    has_lines = rest.lstrip().startswith(b"{") or (bool(rest.strip()) and first_line.rstrip().endswith(b"}"))
    is_named_lines = bool({".jsonl", ".ndjson"} & set(Path(source.label.lower()).suffixes))
    if start.startswith(b"[") or (start.startswith(b"{") and not (has_lines or is_named_lines)):
        return _open_document(source, path)
    text = open_text(source, path)
    if not text.line_count:
        raise source.is_empty()
    with text.path.open("rb") as file:
        while block := file.read(BLOCK_BYTES) + file.readline():
            if _MANY_BRACKETS.search(block.translate(None, _ALL_BUT_BRACKETS)):
                for line in block.split(b"\n"):
                    _check_depth(source, line)
    try:
        extract = _open_lines(source, text.path, text.line_count)
    except duckdb.InvalidInputException:
        extract = None
    return extract or _mend(source, text)


def _check_depth(source: Input, content: bytes) -> None:
    brackets = _STRING.sub(b"", content).translate(None, _ALL_BUT_BRACKETS + b"\n")
    if any(depth > limits.JSON_DEPTH for depth in accumulate(1 if b in b"[{" else -1 for b in brackets)):
        raise source.error(f"is nested more than {limits.JSON_DEPTH} deep, which is the limit. Flatten it.")


def _open_lines(source: Input, path: Path, line_count: int) -> Extract | None:
    """None unless every line is an object."""
    objects = (
        f"read_ndjson_objects({path_literal(path)}, compression = 'uncompressed', hive_partitioning = false)"
    )
    shapes = source.db.execute(
        render("reading/json_shapes.sql", objects=objects, most=limits.COLUMNS)
    ).fetchall()
    if shapes[0][:2] != (line_count, line_count):
        return None
    source.check_width(shapes[0][2])
    structure = json.loads(shapes[0][3])
    leaves = dict(_leaves(structure)) if isinstance(structure, dict) else {}
    source.check_width(len(leaves))
    if not leaves:
        raise source.is_empty()
    pointers = ["".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys) for keys in leaves]
    return Extract(
        headers=tuple(".".join(keys).strip().replace("\0", "") for keys in leaves),
        types=("VARCHAR",) * len(leaves),
        relation=render("reading/json_cells.sql", objects=objects, pointers=pointers),
        row_count=line_count,
        plain_numbers=frozenset(i for i, kind in enumerate(leaves.values()) if kind in ("DOUBLE", "JSON")),
        is_sparse=True,
    )


def _leaves(
    structure: dict[str, Any], keys: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], object]]:
    for key, kind in structure.items():
        if isinstance(kind, dict):
            yield from _leaves(kind, (*keys, key))
        else:
            yield (*keys, key), kind


def _mend(source: Input, text: Text) -> Extract:
    rejects: list[Reject] = []
    lines = (line for block in line_blocks(source, text) for line in block.split("\n")[:-1])

    def objects() -> Iterator[str]:
        for number, line in enumerate(lines, start=1):
            if _is_object(line):
                yield line
                continue
            if number == text.line_count and not text.ends_with_newline and line.startswith("{"):
                raise source.error(
                    f"is truncated: it stops in the middle of line {number}. Copy or export it again."
                )
            if line.strip():
                rejects.append(Reject(number, None, "the line is not a JSON object", line))
            yield "{}"

    return replace(_open_objects(source, objects()), rejects=rejects)


def _is_object(line: str) -> bool:
    try:
        record = json.loads(line, parse_int=str)
        if "\\u" in line:
            json.dumps(record, ensure_ascii=False).encode()  # Half a surrogate pair is no character.
    except ValueError:
        return False
    return isinstance(record, dict)


def _open_objects(source: Input, objects: Iterable[str]) -> Extract:
    path = source.scratch_file()
    count = 0
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        for line in objects:
            file.write(line + "\n")
            count += 1
    try:
        extract = _open_lines(source, path, count) if count else None
    except duckdb.InvalidInputException:
        raise source.error("holds JSON that cannot be read. Export it again.") from None
    if extract is None:
        raise source.is_empty()
    return extract


def _open_document(source: Input, path: Path) -> Extract:
    """A record's line is its place in the list."""
    if path.stat().st_size > limits.JSON_DOCUMENT_BYTES:
        raise source.error(
            f"is larger than {limits.JSON_DOCUMENT_BYTES // 10**6:,} MB, which is the limit for one JSON "
            "document. Save it as JSON Lines."
        )
    content = path.read_bytes()
    _check_depth(source, content)
    try:
        document = json.loads(content.decode(source.options.encoding) if source.options.encoding else content)
    except json.JSONDecodeError as error:
        raise source.error(
            f"is truncated or is not JSON, from line {error.lineno}. Export it again."
        ) from None
    except (ValueError, LookupError):
        raise source.error("is not JSON in UTF-8. Export it again.") from None
    records = _records(source, document)
    rejects = [
        Reject(number, None, "the item is not a JSON object", json.dumps(record))
        for number, record in enumerate(records, start=1)
        if not isinstance(record, dict)
    ]
    objects = (json.dumps(r if isinstance(r, dict) else {}, ensure_ascii=False) for r in records)
    return replace(_open_objects(source, objects), rejects=rejects)


def _records(source: Input, document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    if document.get("type") == "FeatureCollection" and isinstance(document.get("features"), list):
        return feature_records(source, document)
    lists = [
        value
        for value in document.values()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    ]
    if len(lists) > 1:
        raise source.error(
            "is JSON with no single list of records. Save it as JSON Lines, one object a line."
        )
    return lists[0] if lists else [document]
