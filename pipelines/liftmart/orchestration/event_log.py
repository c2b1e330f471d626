"""Dagster's SQLite event log, with its connections kept open for the length of a command.

The stock class makes an engine, compiles its statement and flushes the disk for each write, and a run makes
over a thousand. The files are the same, so the UI reads them with the stock class.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log.sqlite.sqlite_event_log import INDEX_SHARD_NAME, SqliteEventLogStorage

_BUSY_SECONDS = 30


class OpenEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "OpenEventLog":
        return cls(inst_data=inst_data, **config_value)

    @contextmanager
    def run_connection(self, run_id: str | None = None) -> Iterator[sqlalchemy.Connection]:
        assert run_id is not None
        with self._engine(run_id).begin() as connection:
            yield connection
        # The UI follows a run by watching this file, and the write has reached only its write-ahead log.
        os.utime(self.path_for_shard(run_id))

    def index_connection(self) -> Any:
        return self.run_connection(INDEX_SHARD_NAME)

    def dispose(self) -> None:
        while self._engines:
            self._engines.popitem()[1].dispose()
        super().dispose()

    def _engine(self, shard: str) -> sqlalchemy.Engine:
        if shard not in self._engines:
            # The stock connection creates the shard's tables.
            with super().run_connection(shard):
                pass
            engine = sqlalchemy.create_engine(
                self.conn_string_for_shard(shard), connect_args={"timeout": _BUSY_SECONDS}
            )
            # A power cut can then lose the last events, but harms nothing else.
            sqlalchemy.event.listen(
                engine, "connect", lambda raw, _: raw.execute("pragma synchronous = normal")
            )
            self._engines[shard] = engine
        return self._engines[shard]
