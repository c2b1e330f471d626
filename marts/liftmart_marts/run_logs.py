"""Removing ids from Dagster's storage, where a failed check's examples and a run's errors can hold them.

It works on the files, as the web server, the daemon or the very run that calls it may have them open.
"""

import json
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path

from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.layout import Layout

_EVENT_TABLES = ("event_logs", "asset_check_executions", "asset_keys", "job_ticks", "bulk_actions")
_SHORTEST_TELLING_ID = 6


def scrub_run_logs(layout: Layout, ids: Sequence[str]) -> None:
    """Delete the events, and empty the logs, that name any of the ids. The rest of the history stays."""
    pattern = _mentions({spelling for name in ids for spelling in (name, json.dumps(name)[1:-1])})
    for path in sorted(layout.dagster.rglob("*")):
        if path.suffix == ".db":
            _scrub_database(path, pattern)
        elif path.is_file() and path.suffix not in (".db-wal", ".db-shm", ".yaml"):
            text = path.read_text(encoding="utf-8", errors="replace")
            if pattern.search(text):
                path.write_bytes(b"")


def _mentions(spellings: set[str]) -> re.Pattern[str]:
    """An id such as 17 is in every timestamp, so it counts only where it is shown as a value."""
    short = {spelling for spelling in spellings if len(spelling) < _SHORTEST_TELLING_ID}
    as_value = rf"""(?:= |\\"|'){_any_of(sorted(short))}(?!\w)"""
    return re.compile(f"{_any_of(sorted(spellings - short))}|{as_value}")


def _any_of(words: list[str]) -> str:
    """A pattern for sorted words. It branches letter by letter, so thousands cost little more than one."""
    if len(words) < 2:
        return re.escape(words[0]) if words else "(?!)"
    branches = (
        re.escape(first) + _any_of([word[1:] for word in alike])
        for first, alike in groupby(words, key=lambda word: word[:1])
    )
    return f"(?:{'|'.join(branches)})"


def _scrub_database(path: Path, pattern: re.Pattern[str]) -> None:
    def mentions(*cells: object) -> bool:
        return any(isinstance(cell, str) and pattern.search(cell) for cell in cells)

    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
            db.create_function("mentions", -1, mentions)
            for table in _EVENT_TABLES:
                if columns := [f'"{row[1]}"' for row in db.execute(f"pragma table_info({table})")]:
                    db.execute(f"delete from {table} where mentions({', '.join(columns)})")
            # Free pages and the write-ahead log keep deleted rows.
            db.execute("vacuum")
            if db.execute("pragma wal_checkpoint(truncate)").fetchone()[0]:
                raise sqlite3.OperationalError("it is in use")
    except sqlite3.DatabaseError as error:
        raise ProjectError(
            f"The erasure is not finished, as {path} cannot be cleaned: {error}. Stop `liftmart ui`, or delete "
            "that file, and the next `liftmart run` finishes it."
        ) from None
