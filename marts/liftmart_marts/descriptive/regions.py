"""The customers by the areas of each external lookup."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.building import Catalog, Table, sql_table
from liftmart_warehouse.config import Config
from liftmart_warehouse.names import identifier
from liftmart_warehouse.star.links import Described, Link, describe_customers

_POPULATION = re.compile(
    r"(total_)?(population|pop|inhabitants|residents|households)(_total|_count|_?\d{4})?"
)


@dataclass(frozen=True)
class Map:
    """An external lookup, with those that it leads to. Columns are given as SQL, by name."""

    link: Link
    further: list[Link]
    levels: dict[str, str]
    population: str | None
    scores: dict[str, str]


def region_tables(config: Config) -> Iterator[Table]:
    has_subscriptions = bool(config.with_role("subscriptions"))
    targets = [
        t for t in config.targets.values() if t.kind in ("inactivity", "column") and not has_subscriptions
    ]

    def values(catalog: Catalog) -> Mapping[str, object]:
        described = describe_customers(catalog, config)
        binary = [target.name for target in targets if is_binary(catalog, target)]
        return {
            "maps": _maps(config, described),
            "links": described.links,
            "target": next(iter(binary), None),
        }

    if _maps(config, describe_customers(Catalog(), config)):
        yield sql_table("marts.regions", "", values, has_subscriptions=has_subscriptions)


def _maps(config: Config, described: Described) -> list[Map]:
    maps: dict[str, Map] = {}
    for link in described.links:
        if config.sources[link.lookup].origin == "external" and link.lookup not in maps:
            found = _map(link, described)
            # Another map already shows its areas and scores, but cannot add up its population.
            if found.population or not any(link in other.further for other in maps.values()):
                maps[link.lookup] = found
    return list(maps.values())


def _map(link: Link, described: Described) -> Map:
    links = [link]
    for other in described.links:
        if _belongs(other.parent, links):
            links.append(other)
    columns = [attribute for attribute in described.attributes if _belongs(attribute.sql, links)]
    numbers = [column for column in columns if column.field.is_number and not column.field.is_id]
    populations = [column for column in numbers if _POPULATION.fullmatch(column.field.name)]
    own = [column for column in populations if _belongs(column.sql, [link])]
    population = min(own, key=lambda column: column.field.name != "population", default=None)
    levels = {column.name: column.sql for column in columns if column.field.is_text}
    return Map(
        link,
        links[1:],
        {**levels, link.key: f"{link.alias}.{identifier(link.key)}"},
        population.sql if population else None,
        {column.name: column.sql for column in numbers if column not in populations},
    )


def _belongs(column_sql: str, links: list[Link]) -> bool:
    return column_sql.startswith(tuple(f"{link.alias}." for link in links))
