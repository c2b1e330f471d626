"""Telling a file's format from its content, since exports are often misnamed, and opening Parquet."""

from pathlib import Path

import duckdb

from liftmart_warehouse.names import identifier
from liftmart_warehouse.reading.delimited import open_delimited
from liftmart_warehouse.reading.extract import Extract, Input, path_literal
from liftmart_warehouse.reading.records import open_json
from liftmart_warehouse.reading.text import first_bytes

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".geojson")


def open_file(source: Input, path: Path) -> Extract:
    """Open a file that has been unpacked."""
    start = first_bytes(path, 256)
    if start.startswith(b"PAR1"):
        return _open_parquet(source, path)
    if start.startswith(_WORKBOOK_STARTS):
        from liftmart_warehouse.reading.workbook import open_workbook

        return open_workbook(source, path)
    if start.startswith(b"SQLite format 3"):
        raise source.error(
            'is a SQLite database. In liftmart.toml, give it as url = "sqlite:///..." and table.'
        )
    content = b"".join(start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").split())
    if content.lower().startswith((b"<?xml", b"<html", b"<!doctype", b"<table", b"%pdf")):
        raise source.error("is a web page, XML or PDF, and not a table. Export it as CSV or xlsx.")
    if content.startswith((b'{"', b"[{")) or set(Path(source.label.lower()).suffixes) & set(_JSON_SUFFIXES):
        return open_json(source, path)
    return open_delimited(source, path)


def _open_parquet(source: Input, path: Path) -> Extract:
    file = f"read_parquet({path_literal(path)}, hive_partitioning = false)"
    try:
        described = source.db.execute(f"describe from {file}").fetchall()
        source.check_width(len(described))
        row_count = source.db.execute(f"select count(*) from {file}").fetchall()[0][0]
    except (duckdb.Error, UnicodeDecodeError):
        raise source.error("is truncated or damaged: it cannot be read as Parquet. Copy it again.") from None
    if not row_count:
        raise source.has_no_rows()
    # pandas saves a frame's row labels under this name.
    columns = [(name, kind) for name, kind, *_ in described if not name.startswith("__index_level_")]
    cells = ", ".join(f"{identifier(name)} as c{index}" for index, (name, _) in enumerate(columns))
    headers, types = zip(*columns, strict=True)
    return Extract(tuple(map(str.strip, headers)), types, f"(select {cells} from {file})", row_count)
