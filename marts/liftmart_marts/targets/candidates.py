"""Every column that could be a target's feature, and those that the configuration rules out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from liftmart_marts.features.shape import source_shape
from liftmart_marts.targets.labels import customer_attribute, label_attribute
from liftmart_warehouse.building import Build, Catalog
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.names import free_name, identifier, literal, match_key
from liftmart_warehouse.star.derive import derived_expression, inputs_of
from liftmart_warehouse.star.fields import Field, staged_fields
from liftmart_warehouse.star.links import Attribute, describe_customers
from liftmart_warehouse.templates import render

KEYS = ("customer_id", "cutoff_date")


@dataclass(frozen=True)
class Candidate:
    name: str
    source: str
    header: str
    """The column that it is, or is made from, as the file spells it."""
    sql: str = ""
    is_generated: bool = False
    """Made by our own point-in-time SQL from dated rows."""
    may_leak: bool = True
    """Nothing shows that its value was known before the outcome."""
    is_id: bool = False
    is_included: bool = False
    ruled_out: str | None = None

    def answers_to(self, typed: str) -> bool:
        names = (self.name, self.header, self.source, f"{self.source}.{self.header}")
        return match_key(typed) in (match_key(name) for name in names if name)


def candidates(catalog: Catalog, config: Config, target: Target) -> list[Candidate]:
    found: list[Candidate] = []
    for candidate in (
        *_attributes(catalog, config, target),
        *_generated(catalog, config, target),
        *_users_own(catalog, target),
        *_never_features(catalog, config),
    ):
        name = free_name(candidate.name, [*KEYS, "label", *(other.name for other in found)], candidate.source)
        found.append(replace(candidate, name=name))
    if not catalog.is_blank:
        _check_settings(catalog, config, target, found)
    return [_with_settings(candidate, target) for candidate in found]


def view_values(catalog: Catalog, config: Config, target: Target) -> dict[str, Any]:
    """What marts/candidates.sql needs to join every allowed candidate to the whole population."""
    return {
        "target": target,
        "rows": None,
        "candidates": [found for found in candidates(catalog, config, target) if not found.ruled_out],
        "sources": config.facts,
        "joins_customer": True,
        "links": describe_customers(catalog, config, history="history").links,
        "tables": feature_tables(target),
    }


def members_of(target: Target) -> str | None:
    """A FROM clause with a row for each of a dated target's candidates, and none of their joins."""
    return f"marts.population where target = {literal(target.name)}" if target.is_dated else None


def with_features(build: Build, target: Target, rows: str, names: Sequence[str]) -> str:
    """The query `rows`, which has the keys, with these candidates beside its columns.

    Joining `rows` to the view would give the same, but only after joining every source for the whole population.
    """
    catalog, config = build.catalog, build.project.config
    values: dict[str, Any] = catalog.ask(
        ("candidates", target.name), lambda _: view_values(catalog, config, target), {}
    )
    allowed = {candidate.name: candidate for candidate in values["candidates"]}
    wanted = [allowed[name] for name in names]
    needed = {candidate.source for candidate in wanted}
    narrowed = {
        "rows": rows,
        "candidates": wanted,
        "sources": [source for source in config.facts if source.name in needed],
        "joins_customer": bool(needed - {source.name for source in config.facts}),
    }
    return render("marts/candidates.sql", **values | narrowed)


def _attributes(catalog: Catalog, config: Config, target: Target) -> Iterator[Candidate]:
    spoken_for = _spoken_for(catalog, config, target)
    for attribute in describe_customers(catalog, config, history="history").attributes:
        field, name = attribute.field, attribute.name
        sql = attribute.sql if target.is_dated else f"customer.{identifier(name)}"
        reason = spoken_for.get(field)
        if target.is_dated and not (attribute.is_dated or attribute.is_stable):
            reason = (
                reason
                or f"undated, so it describes today; if it never changes, list it in {_stable(attribute)}"
            )
        if target.is_dated and field.is_time:
            name, sql = f"days_since_{name}", f"(population.cutoff_date - {sql}::date)::integer"
        may_leak = not (target.is_dated and attribute.is_dated)
        yield Candidate(name, field.source, field.header, sql, False, may_leak, field.is_id, ruled_out=reason)


def _stable(attribute: Attribute) -> str:
    also = ", and the column that joins it" if attribute.lookup else ""
    return f"sources.{attribute.field.source}.stable{also}"


def _spoken_for(catalog: Catalog, config: Config, target: Target) -> dict[Field, str]:
    """The columns that hold a label, an arm, a weight or a group, and those derived from a label."""
    reasons: dict[Field, str] = {}
    for other in config.targets.values():
        if other.column:
            reasons[label_attribute(catalog, config, other).field] = f"it is the label of {other.name}"
    for source in config.with_role("customers"):
        for field in staged_fields(catalog, config, source):
            if field.header in source.derive:
                used = inputs_of(derived_expression(source, field.header))
                if any(label.source == source.name and label.raw_name in used for label in reasons):
                    reasons[field] = "it is derived from a label"
    for name, experiment in config.campaigns.experiments.items():
        arm = customer_attribute(
            catalog, config, experiment.arm, f"liftmart.toml, campaigns.experiments.{name}.arm"
        )
        reasons[arm.field] = f"it is the arm of the experiment {name}"
    for key, typed in (("weight", target.weight), ("validation.group", target.validation.group)):
        if typed:
            reasons[customer_attribute(catalog, config, typed, f"{target.where}.{key}").field] = (
                f"it is the {key}"
            )
    return reasons


def _generated(catalog: Catalog, config: Config, target: Target) -> Iterator[Candidate]:
    for source in config.facts:
        if not target.is_dated:
            yield Candidate(
                source.name, source.name, "", ruled_out="the label has no date to cut these rows off at"
            )
            continue
        shape = source_shape(catalog, config, source)
        for column in catalog.columns(f"marts.features_{source.name}"):
            if column.name not in KEYS:
                origin = shape.origin_of(source, column.name)
                # A contract's columns and a lookup's may be overwritten in place, and so describe today.
                may_leak = origin is not None and (
                    source.role == "subscriptions" or bool(origin.lookup and not origin.is_stable)
                )
                sql = f"features_{source.name}.{identifier(column.name)}"
                yield Candidate(
                    column.name,
                    source.name,
                    origin.field.header if origin else "",
                    sql,
                    not may_leak,
                    may_leak,
                )


def _users_own(catalog: Catalog, target: Target) -> Iterator[Candidate]:
    for table in feature_tables(target):
        columns = [column.name for column in catalog.columns(table)]
        for key in KEYS[: 1 + target.is_dated]:
            if key not in columns and not catalog.is_blank:
                raise ProjectError(f"{target.where}.features: {table} needs a column named {key}.")
        alias = table.partition(".")[2]
        for name in (name for name in columns if name not in KEYS):
            yield Candidate(name, alias, name, f"own_{alias}.{identifier(name)}")


def feature_tables(target: Target) -> list[str]:
    """The user's own marts that give the target further features."""
    return [name if "." in name else f"marts.{name}" for name in target.features]


def _never_features(catalog: Catalog, config: Config) -> Iterator[Candidate]:
    for source in config.with_role("customers"):
        for field in staged_fields(catalog, config, source):
            if field.is_personal:
                yield Candidate(field.name, source.name, field.header, ruled_out="personal")


def _check_settings(catalog: Catalog, config: Config, target: Target, found: list[Candidate]) -> None:
    fields = [field for source in config.sources.values() for field in staged_fields(catalog, config, source)]
    known = [name for candidate in found for name in (candidate.name, candidate.header) if name]
    for typed in target.exclude:
        if not any(c.answers_to(typed) for c in found) and not any(f.answers_to(typed) for f in fields):
            raise ProjectError(
                f'{target.where}.exclude: there is no column "{typed}". {closest(typed, known)}'
            )
    for typed in target.include:
        matches = [candidate for candidate in found if candidate.answers_to(typed)]
        if not matches:
            raise ProjectError(
                f'{target.where}.include: there is no column "{typed}". {closest(typed, known)}'
            )
        if all(candidate.ruled_out for candidate in matches):
            raise ProjectError(
                f'{target.where}.include: "{typed}" cannot be a feature: {matches[0].ruled_out}.'
            )


def _with_settings(candidate: Candidate, target: Target) -> Candidate:
    if any(map(candidate.answers_to, target.exclude)):
        return replace(candidate, ruled_out="listed in exclude")
    if any(map(candidate.answers_to, target.include)):
        return replace(candidate, is_included=True)
    return replace(candidate, ruled_out=candidate.ruled_out or "an id") if candidate.is_id else candidate
