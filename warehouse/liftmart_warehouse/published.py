"""Reading the published warehouse. Light, so that read-only commands start quickly."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb

from liftmart_warehouse.database import Database, in_memory
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.layout import FORMAT_VERSION, Layout
from liftmart_warehouse.names import literal


def open_published(folder: Path | str) -> Database:
    """A read-only connection to the latest publication."""
    db = in_memory()
    attach_published(db, folder)
    return db


def attach_published(db: Database, folder: Path | str) -> None:
    """Attaching always opens the file anew, where `duckdb.connect` would reuse an older open one."""
    path = published_file(folder)
    try:
        db.execute(f"attach {literal(path)} as warehouse (read_only); use warehouse")
        db.execute("select format_version, timezone from meta.warehouse")
        [(version, timezone)] = db.fetchall()
    except duckdb.Error as error:
        raise ProjectError(f"{path} cannot be opened: {error}\n`liftmart run` publishes it again.") from None
    if version > FORMAT_VERSION:
        raise ProjectError(
            f"{path} has format version {version}, and this liftmart reads version {FORMAT_VERSION}. "
            "Upgrade liftmart."
        )
    db.execute(f"set timezone = {literal(timezone)}")


def published_file(folder: Path | str) -> Path:
    layout = Layout.at(folder)
    if layout.root.is_file():
        raise ProjectError(f"{layout.root} is a file. Name the project's folder instead.")
    if not layout.warehouse.exists():
        raise ProjectError(
            f"{layout.root} has no warehouse.duckdb yet. Build it with `liftmart run`, "
            "or name the project's folder with -p."
        )
    return layout.warehouse


@contextmanager
def query_published(folder: Path | str, sql: str) -> Iterator[tuple[list[str], Iterator[tuple[Any, ...]]]]:
    """The column names of a user's query, and its rows as they come."""
    # DuckDB would list only the schema `main`, which is empty.
    if sql.lower().replace(";", " ").split() == ["show", "tables"]:
        sql = "select table_name, row_count, description from meta.tables where is_published order by all"
    with open_published(folder) as db:
        try:
            if not db.extract_statements(sql):
                raise ProjectError('The query is empty. Try "from meta.tables".')
            result = db.execute(sql)
            batches = iter(lambda: result.fetchmany(10_000), [])
            yield [column[0] for column in result.description], chain.from_iterable(batches)
        except duckdb.Error as error:
            raise ProjectError(f"The query failed. {error}") from None
