"""The published warehouse through SQLAlchemy."""

from pathlib import Path
from typing import Any

import sqlalchemy

from liftmart_warehouse.database import OFFLINE
from liftmart_warehouse.published import attach_published, published_file


def connect(project: Path | str = ".") -> sqlalchemy.Engine:
    """A read-only engine. Each new connection sees the latest publication, and never blocks a run."""
    folder = published_file(project).parent
    # A pooled connection would stay on the file that it first opened.
    engine = sqlalchemy.create_engine(
        "duckdb:///:memory:", poolclass=sqlalchemy.NullPool, connect_args={"config": dict(OFFLINE)}
    )

    @sqlalchemy.event.listens_for(engine, "connect", insert=True)
    def attach(connection: Any, _: object) -> None:
        attach_published(connection.cursor(), folder)

    return engine
