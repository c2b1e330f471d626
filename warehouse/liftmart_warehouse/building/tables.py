"""The unit of work: something with a name, inputs, a recipe and checks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from liftmart_warehouse.building.checks import Check, sql_check
from liftmart_warehouse.building.context import Build
from liftmart_warehouse.database import Database
from liftmart_warehouse.names import identifier

if TYPE_CHECKING:
    import pandas as pd

PRIVATE_SCHEMAS = ("raw", "staging", "history", "state")


@dataclass(kw_only=True)
class Table(ABC):
    """Each becomes one Dagster asset."""

    name: str
    description: str
    reads: frozenset[str] = frozenset()
    key: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    origin: str | None = None
    """The class of source that it holds."""
    blame: str | None = None
    """The user's file or setting, if an error in the query is theirs."""
    is_closing: bool = False
    """Made at the end of every run, whatever was selected."""
    is_relation: bool = True
    """False for a model, the report and the published file."""
    is_view: bool = False
    counted_from: str | None = None
    """For a view of wide joins: a cheaper FROM clause with as many rows."""
    column_descriptions: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.key and not any(check.name == "key_is_unique" for check in self.checks):
            self.checks = (sql_check("key_is_unique", table=self.name, key=self.key), *self.checks)

    @property
    def schema(self) -> str:
        return self.name.partition(".")[0]

    @property
    def is_published(self) -> bool:
        return self.is_relation and self.schema not in PRIVATE_SCHEMAS

    @property
    def needs(self) -> frozenset[str]:
        """What must be built before it and its checks can run."""
        return self.reads.union(*(check.reads for check in self.checks)) - {self.name}

    @abstractmethod
    def recipe(self, build: Build) -> str:
        """All that decides its rows, other than the rows of what it reads."""

    @abstractmethod
    def make(self, build: Build, recipe: str, logic: str) -> str | None:
        """Write it. Return a version where the table can tell that new inputs gave the same result."""

    def prepare(self, build: Build) -> None:  # noqa: B027 (few tables have any)
        """Start any slow work that needs no data, before the first table is built."""

    def logic(self, build: Build, recipe: str) -> str:
        """The recipe without anything that new data changes."""
        return recipe

    def is_present(self, build: Build) -> bool:
        return self.name in relations(build)

    def describe_columns(self, recipe: str) -> Mapping[str, str]:
        return self.column_descriptions

    def details(self, build: Build) -> Mapping[str, object]:
        """Figures to show beside the asset."""
        return {}


@dataclass(kw_only=True)
class FrameTable(Table):
    """A table that Python works out."""

    compute: Callable[[Build], "pd.DataFrame"]
    settings: object = None
    """Whatever `compute` takes from the configuration. A change in its repr rebuilds the table."""
    types: Mapping[str, str] = field(default_factory=dict)
    """SQL types, for the columns whose type pandas cannot state."""

    def recipe(self, build: Build) -> str:
        return repr(self.settings)

    def make(self, build: Build, recipe: str, logic: str) -> None:
        write_frame(build.db, self.name, self.compute(build), self.types)


def write_frame(db: Database, table: str, frame: "pd.DataFrame", types: Mapping[str, str]) -> None:
    """NaN becomes null, and a column of objects is text unless `types` says otherwise."""
    text = {name: "varchar" for name in frame.columns if frame[name].dtype.kind == "O"}
    wanted = {**text, **types}
    columns = [
        f"{identifier(name)}::{wanted[name]} as {identifier(name)}" if name in wanted else identifier(name)
        for name in frame.columns
    ]
    db.register("computed", frame)
    try:
        replace_relation(db, table, f"select {', '.join(columns)} from computed")
    finally:
        db.unregister("computed")


def replace_relation(db: Database, name: str, sql: str, *, as_view: bool = False) -> None:
    schema = name.partition(".")[0]
    if schema not in PRIVATE_SCHEMAS:
        db.execute(f"create schema if not exists work.{schema}")
    drop_relations(db, [name])
    db.execute(f"create {'view' if as_view else 'table'} {name} as\n{sql}")


def drop_relations(db: Database, names: Iterable[str]) -> None:
    kinds = _relation_kinds(db)
    for name in kinds.keys() & set(names):
        db.execute(f"drop {kinds[name]} {name}")


def relations(build: Build) -> dict[str, str]:
    """The tables and views that existed when the run began."""
    return build.catalog.ask("relations", _relation_kinds, {})


def _relation_kinds(db: Database) -> dict[str, str]:
    query = """
        select schema_name || '.' || table_name, 'table' from duckdb_tables() where not temporary
        union all
        select schema_name || '.' || view_name, 'view' from duckdb_views() where not temporary and not internal
    """
    return dict(db.execute(query).fetchall())
