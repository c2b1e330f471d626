"""How long subscribers stay, and the attributes that their curves are split by."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from liftmart_marts.features.shape import source_shape
from liftmart_warehouse.building import Catalog, Table, sql_table
from liftmart_warehouse.config import Config
from liftmart_warehouse.names import free_name
from liftmart_warehouse.star.links import Link, describe_customers, primary_sources
from liftmart_warehouse.templates import render

_MOST_SEGMENTS = 12


@dataclass(frozen=True)
class Split:
    name: str
    sql: str
    links: list[Link]
    source: str | None = None
    """The subscriptions source that it is a category of, or None for an attribute of the customer."""
    is_dated: bool = False
    """It has a value only from the customer's first extract on."""
    is_known_in_time: bool = True


def survival_table(config: Config) -> Table:
    def values(catalog: Catalog) -> Mapping[str, object]:
        splits: list[Split] = []
        for split in (*_categories(catalog, config), *_attributes(catalog, config)):
            name = free_name(
                split.name, ["all", *(other.name for other in splits)], split.source or "customer"
            )
            splits.append(replace(split, name=name))
        return {"splits": splits}

    return sql_table("marts.survival", "", values)


def _categories(catalog: Catalog, config: Config) -> Iterator[Split]:
    for source in config.with_role("subscriptions"):
        shape = source_shape(catalog, config, source)
        catalog.asked |= {f"core.fct_{source.name}", *(f"core.dim_{link.lookup}" for link in shape.links)}
        yield from (Split(c.name, c.sql, shape.links, source.name) for c in shape.categories)


def _attributes(catalog: Catalog, config: Config) -> Iterator[Split]:
    described = describe_customers(catalog, config)
    words = [
        attribute
        for attribute in described.attributes
        if (attribute.field.is_text or attribute.field.type == "BOOLEAN") and not attribute.field.is_id
    ]
    counted = catalog.rows(render("descriptive/value_counts.sql", attributes=words, links=described.links))
    has_history = any(source.time for source in primary_sources(config))
    for attribute, value_count in zip(words, counted[0][0] if counted else [], strict=True):
        if 1 < value_count <= _MOST_SEGMENTS:
            yield Split(
                attribute.name,
                attribute.sql,
                described.links if attribute.lookup else [],
                is_dated=attribute.is_dated or (has_history and attribute.lookup is not None),
                is_known_in_time=attribute.is_dated or attribute.is_stable,
            )
