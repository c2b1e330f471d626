"""The profile's tables, for every source and training mart."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from liftmart_marts.profiling.subjects import Column, Kind, Subject, kind_of
from liftmart_marts.targets.candidates import KEYS, with_features
from liftmart_warehouse.building import Build, Table, digest
from liftmart_warehouse.building.tables import replace_relation
from liftmart_warehouse.config import Config, Source, Target
from liftmart_warehouse.database import Database
from liftmart_warehouse.names import UNKNOWN, identifier, literal
from liftmart_warehouse.star.fields import Field, staged_fields
from liftmart_warehouse.templates import read_header, render

_PARTS = ("columns", "histograms", "frequencies", "correlations")
_MOST_JOINED_ROWS = 100_000
_TABLE_NAME = "The source, as staging.<source>, or the training mart."

Subjects = Mapping[str, Callable[[Build], Subject]]


@dataclass(kw_only=True)
class ProfileTable(Table):
    """The four come from one analysis of each subject, which `state.profile_*` keeps until its rows change."""

    subjects: Subjects

    def recipe(self, build: Build) -> str:
        return digest([describe(build) for describe in self.subjects.values()])

    def make(self, build: Build, recipe: str, logic: str) -> None:
        build.catalog.ask("profiles", lambda _: _refresh(build, self.subjects), None)
        kept = render("state/kept_profile.sql", part=self.name.partition(".")[2], tables=self.subjects)
        replace_relation(build.db, self.name, kept)


def profile_tables(config: Config) -> Iterator[Table]:
    """A source that Spark sums is left out: a profile of its totals would pass for one of its rows."""
    subjects: Subjects = {
        **{
            f"staging.{name}": partial(_source, source)
            for name, source in config.sources.items()
            if not source.is_summed
        },
        **{f"marts.training_{name}": partial(_training, target) for name, target in config.targets.items()},
    }
    for part in _PARTS if subjects else ():
        header = read_header(
            render(f"profile/{part}.sql", row_count=0, has_label=True, is_sampled=False, most_classes=0)
        )
        yield ProfileTable(
            name=f"profile.{part}",
            description=header.description,
            reads=frozenset(subjects),
            key=header.key,
            column_descriptions={"table_name": _TABLE_NAME, **header.columns},
            subjects=subjects,
        )


def _source(source: Source, build: Build) -> Subject:
    """From staging, because only there can a personal column's gaps be counted."""
    columns = []
    for position, field in enumerate(staged_fields(build.catalog, build.project.config, source), start=1):
        sql = identifier(field.name)
        if field.is_standard and source.is_fact and field.name in ("customer_id", "campaign"):
            sql = f"nullif({sql}, {literal(UNKNOWN)})"
        columns.append(Column(position, field.name, sql, field.type, _kind(source, field)))
    is_versioned = source.is_fact and source.key
    rows = f"(from staging.{source.name}{' where _superseded_date is null' if is_versioned else ''})"
    return Subject(rows, columns, "_file, _line")


def _kind(source: Source, field: Field) -> Kind:
    if field.is_personal:
        return "personal"
    identifying = [source.customer or "", *(source.key if len(source.key) == 1 else ())]
    is_id = field.is_id or any(field.answers_to(header) for header in identifying if header)
    return "id" if is_id else kind_of(field.type)


def _training(target: Target, build: Build) -> Subject:
    def widen(rows: str, wanted: Sequence[Column]) -> str:
        return with_features(build, target, rows, [c.name for c in wanted if c.name not in (*KEYS, "label")])

    table = f"marts.training_{target.name}"
    columns = [
        Column(
            position,
            column.name,
            identifier(column.name),
            column.type,
            "id" if column.name == "customer_id" else kind_of(column.type),
            is_target=column.name == "label",
        )
        for position, column in enumerate(build.catalog.columns(table), start=1)
    ]
    if not target.is_dated:
        return Subject(table, columns, ", ".join(KEYS), "label")
    return Subject(f"marts.labels_{target.name}", columns, ", ".join(KEYS), "label", widen)


def _refresh(build: Build, subjects: Subjects) -> None:
    from liftmart_marts.profiling.analysis import analyse

    db = build.db
    described = {name: describe(build) for name, describe in subjects.items()}
    stamps = {name: digest(name, build.version(name), subject) for name, subject in described.items()}
    kept = _keep_only(db, list(stamps.values()))
    for name, subject in described.items():
        if stamps[name] not in kept:
            profile = analyse(db, subject, _MOST_JOINED_ROWS if subject.widen else None)
            db.execute("begin")
            for part in _PARTS:
                db.register("profiled", profile[part])
                db.execute(render("state/keep_profile.sql", part=part, table=name, stamp=stamps[name]))
            db.execute("commit")
            db.unregister("profiled")


def _keep_only(db: Database, stamps: list[str]) -> set[str]:
    """Drop the profiles of rows that have changed, and return the stamps of the others."""
    found = db.execute("from duckdb_tables() where schema_name = 'state' and table_name = 'profile_columns'")
    stored = (
        db.execute("select distinct stamp from state.profile_columns").fetchall() if found.fetchall() else []
    )
    kept = {stamp for (stamp,) in stored} & set(stamps)
    for part in _PARTS:
        if kept:
            db.execute(f"delete from state.profile_{part} where not list_contains(?, stamp)", [stamps])
        else:
            # So that a new version of liftmart, which changes every stamp, can change the columns too.
            db.execute(f"drop table if exists state.profile_{part}")
    return kept
