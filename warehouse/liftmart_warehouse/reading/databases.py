"""A table of any SQL database, streamed in batches. No message holds the URL, which may hold a password."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

from liftmart_warehouse.errors import closest
from liftmart_warehouse.reading.extract import Extract, Input, spool
from liftmart_warehouse.reading.options import ReadOptions

if TYPE_CHECKING:
    import sqlalchemy as sa

_BATCH_ROWS = 20_000
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SQLITE = re.compile(r"sqlite(?:\+\w+)?:///([^?]+)")


def expand_url(url: str, options: ReadOptions) -> str:
    """Fill in each `${NAME}` from the environment."""
    if unset := [name for name in _VARIABLE.findall(url) if not os.environ.get(name)]:
        raise options.error(f"the environment variable {unset[0]} is not set. Set it and run again.", "url")
    return _VARIABLE.sub(lambda found: os.environ[found[1]], url)


def sqlite_file(url: str, root: Path) -> Path | None:
    """A relative path starts at the project's folder, like that of any other source."""
    found = _SQLITE.match(url)
    return root / found[1] if found and not found[1].startswith("file:") else None


def open_database(source: Input, url: str, root: Path) -> tuple[Extract, str]:
    """The rows of the table that `source.label` names, and a hash of them that ignores their order."""
    import sqlalchemy as sa

    engine = _engine(source, url, root)
    try:
        with engine.connect() as connection:
            query = _query(source, connection)
            result = connection.execution_options(yield_per=_BATCH_ROWS).execute(query)
            batches = _Batches(result.partitions())
            extract = spool(source, [key.strip() for key in result.keys()], batches)  # noqa: SIM118
    except sa.exc.SQLAlchemyError as error:
        raise source.options.error(
            f"the table {source.label} could not be read, and nothing was loaded from it. "
            f"{_cause(error, engine.url)} Check the database and run again.",
            "url",
        ) from None
    finally:
        engine.dispose()
    if not extract.row_count:
        raise source.error("has no rows. Fill the table, or leave the source out.", "table")
    digest = hashlib.sha256(repr((extract.headers, batches.checksum)).encode()).hexdigest()
    return replace(extract, plain_numbers=frozenset(batches.number_columns)), digest


def _engine(source: Input, url: str, root: Path) -> "sa.Engine":
    import sqlalchemy as sa

    options = source.options
    try:
        address = sa.make_url(re.sub(r"^postgres://", "postgresql://", url))
        if file := sqlite_file(url, root):
            if not file.is_file():
                raise options.error(f"there is no SQLite file {address.database}. Check the path.", "url")
            address = address.set(database=str(file))
        return sa.create_engine(address, poolclass=sa.NullPool)
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        package = getattr(error, "name", None) or address.drivername
        raise options.error(
            f'the driver "{package}" is not installed. Install it; for PostgreSQL, install liftmart[postgres].',
            "url",
        ) from None
    except (sa.exc.ArgumentError, ValueError):
        raise options.error(
            'this is not a database URL. Write one such as "postgresql://user:${PASSWORD}@host/name".', "url"
        ) from None


def _query(source: Input, connection: "sa.Connection") -> "sa.Select[Any]":
    """Untyped, so that values come as the driver gives them. In key order, so that lines are repeatable."""
    import sqlalchemy as sa

    schema, _, name = source.label.rpartition(".")
    inspector = sa.inspect(connection)
    if not inspector.has_table(name, schema or None):
        known = inspector.get_table_names(schema or None) + inspector.get_view_names(schema or None)
        raise source.options.error(f'there is no table "{source.label}". {closest(name, known)}', "table")
    key = inspector.get_pk_constraint(name, schema or None)["constrained_columns"]
    return (
        sa.select(sa.text("*"))
        .select_from(sa.table(name, schema=schema or None))
        .order_by(*map(sa.column, key))
    )


def _cause(error: Exception, url: "sa.URL") -> str:
    """The driver's first line where it is about the connection. Other errors may quote a row."""
    original = getattr(error, "orig", None) or error
    line = str(original).partition("\n")[0]
    # An `@` in a password that was not escaped leaves the rest of it in the host's name.
    if type(original).__name__ != "OperationalError" or "decode" in line or "@" in (url.host or ""):
        return f"The driver raised {type(original).__name__}."
    for secret in (url.password, *(value for values in url.normalized_query.values() for value in values)):
        line = line.replace(secret, "***") if secret else line
    return f"The driver says: {line.rstrip('.')}."


def _as_text(value: object) -> object:
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bool | dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return bytes(value).hex() if isinstance(value, bytes | memoryview) else value


class _Batches:
    """Rows made ready for a CSV file, with what was learned about them on the way."""

    def __init__(self, partitions: Iterator[Sequence[Sequence[object]]]) -> None:
        self.partitions = partitions
        self.number_columns: set[int] = set()
        self.checksum = 0

    def __iter__(self) -> Iterator[Sequence[Sequence[object]]]:
        for partition in self.partitions:
            columns: list[Sequence[object]] = list(zip(*partition, strict=True))
            for index, column in enumerate(columns):
                kinds = set(map(type, column))
                if kinds & {float, Decimal}:
                    self.number_columns.add(index)
                if kinds & {float, Decimal, bool, dict, list, bytes, memoryview}:
                    columns[index] = list(map(_as_text, column))
            rows = list(zip(*columns, strict=True))
            self.checksum += sum(int.from_bytes(hashlib.sha1(repr(row).encode()).digest()) for row in rows)
            yield rows
