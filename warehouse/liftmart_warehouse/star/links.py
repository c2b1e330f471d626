"""Following lookups from a source's rows, and the attributes that describe a customer."""

from collections.abc import Callable
from dataclasses import dataclass

from liftmart_warehouse.building import Catalog
from liftmart_warehouse.config import Config, Join, Source
from liftmart_warehouse.names import free_name, identifier
from liftmart_warehouse.star.fields import Field, field_for, find_field, own_columns, staged_fields

_RESERVED = frozenset(
    ("customer_id", "valid_from", "valid_to", "is_current", "is_unknown", "cutoff_date", "label", "score")
)


@dataclass(frozen=True)
class Link:
    """One join to a lookup. The macro `lookup_joins` writes it."""

    lookup: str
    alias: str
    key: str
    parent: str
    """The column that holds the key, as SQL."""


@dataclass(frozen=True)
class Attribute:
    name: str
    field: Field
    sql: str
    """How to select it, once the links are joined."""
    is_dated: bool = False
    """It comes from dated extracts, so its past values are known."""
    is_stable: bool = False
    """It is undated, but the user says that it never changes."""
    lookup: str | None = None


@dataclass(frozen=True)
class Described:
    attributes: list[Attribute]
    links: list[Link]


def lookup_key(catalog: Catalog, config: Config, lookup: Source) -> Field:
    return field_for(catalog, staged_fields(catalog, config, lookup), lookup.key[0], f"{lookup.where}.key")


def joined_field(catalog: Catalog, config: Config, join: Join) -> Field:
    fields = staged_fields(catalog, config, config.sources[join.source])
    return field_for(catalog, fields, join.header, f"{config.sources[join.lookup].where}.joins")


def describe_facts(catalog: Catalog, config: Config, source: Source) -> Described:
    """A fact's own columns, under the alias `facts`, and those of its lookups."""
    own = own_columns(staged_fields(catalog, config, source))
    described = Described([Attribute(f.name, f, f"facts.{identifier(f.name)}", True) for f in own], [])
    _follow(catalog, config, source, described, _selector("facts"))
    return described


def describe_customers(catalog: Catalog, config: Config, history: str = "customer") -> Described:
    """The columns of `core.dim_customer`, under the alias `customer`, and those of its lookups.

    Dated columns are read from the alias `history`, for a query that joins an earlier version.
    """
    described = Described([], [])
    for source in primary_sources(config):
        fields = staged_fields(catalog, config, source)
        stable = _stable(catalog, fields, source)
        alias = history if source.time else "customer"
        for field in own_columns(fields):
            if not (source.time and field.answers_to(source.time)):
                name = _free(field, described)
                sql = f"{alias}.{identifier(name)}"
                described.attributes.append(Attribute(name, field, sql, bool(source.time), field in stable))
    by_field = {attribute.field: attribute.sql for attribute in described.attributes}
    for source in primary_sources(config):
        _follow(catalog, config, source, described, lambda field: by_field.get(field, "customer.customer_id"))
    return described


def primary_sources(config: Config) -> list[Source]:
    """The customers sources that join on the id. A test file holds other customers, so it is appended."""
    tests = {target.validation.test_source for target in config.targets.values()}
    return [source for source in config.with_role("customers") if source.name not in tests]


def _follow(
    catalog: Catalog, config: Config, source: Source, described: Described, select: Callable[[Field], str]
) -> None:
    for join in (join for join in config.joins if join.source == source.name):
        lookup = config.sources[join.lookup]
        held, key = joined_field(catalog, config, join), lookup_key(catalog, config, lookup)
        parent = next((attribute for attribute in described.attributes if attribute.field == held), None)
        is_key_known_in_time = parent is None or parent.is_dated or parent.is_stable
        alias = free_name(f"dim_{lookup.name}", [link.alias for link in described.links])
        described.links.append(Link(lookup.name, alias, key.name, select(held)))
        fields = staged_fields(catalog, config, lookup)
        stable = _stable(catalog, fields, lookup) if is_key_known_in_time else []
        described.attributes.extend(
            Attribute(
                _free(field, described),
                field,
                f"{alias}.{identifier(field.name)}",
                False,
                field in stable,
                lookup.name,
            )
            for field in own_columns(fields)
            if field != key
        )
        _follow(catalog, config, lookup, described, _selector(alias))


def _selector(alias: str) -> Callable[[Field], str]:
    return lambda field: f"{alias}.{identifier(field.name)}"


def _stable(catalog: Catalog, fields: list[Field], source: Source) -> list[Field]:
    return (
        [] if catalog.is_blank else [find_field(fields, h, f"{source.where}.stable") for h in source.stable]
    )


def _free(field: Field, described: Described) -> str:
    taken = _RESERVED.union(attribute.name for attribute in described.attributes)
    return free_name(field.name, taken, field.source)
