"""The automatic cube of a dated source: its calendar, levels and joins."""

from dataclasses import replace

from liftmart_marts.cubes.definition import (
    GRAINS,
    PERIOD_LABELS,
    Calendar,
    Definition,
    Grain,
    Join,
    Level,
)
from liftmart_marts.cubes.parts import SAME_CUSTOMER, alias_of, attribute_level, is_total, named_apart
from liftmart_marts.cubes.source_measures import event_measures, subscription_measures
from liftmart_warehouse.building import Catalog
from liftmart_warehouse.config import Config, Source
from liftmart_warehouse.names import identifier, literal
from liftmart_warehouse.star.links import Attribute, describe_customers, describe_facts
from liftmart_warehouse.templates import render

_PERIODS: dict[Grain, tuple[str, str]] = {
    "year": ("BIGINT", "The calendar year."),
    "quarter": ("VARCHAR", "Such as 2026-Q1."),
    "month": ("VARCHAR", "Such as 2026-03."),
    "week": ("DATE", "The week, by its Monday."),
    "day": ("DATE", "The day."),
}


def source_cube(catalog: Catalog, config: Config, source: Source) -> Definition:
    described = describe_facts(catalog, config, source)
    has_moments = source.role == "subscriptions"
    calendar = _calendar(catalog, source)
    day, table = f"facts.{calendar.day}", f"core.fct_{source.name}"
    customer_levels, customer_joins = _customer_levels(catalog, config, day)
    levels = named_apart(
        [
            *((_time_level(grain, day), "") for grain in GRAINS),
            *(
                (_fact_level(source, a), a.field.source)
                for a in described.attributes
                if not is_total(source, a)
            ),
            *((level, source.name) for level in _standard_levels(catalog, config, source)),
            *customer_levels,
        ]
    )
    joins = [
        Join(
            link.alias,
            f"core.dim_{link.lookup}",
            _on(link.alias, link.key, link.parent),
            alias_of(link.parent),
        )
        for link in described.links
    ]
    moments = render(
        "cubes/moments.sql", source=source, as_of=calendar.as_of_date, has_versions=has_versions(source)
    )
    measures = (subscription_measures if has_moments else event_measures)(catalog, config, source)
    return Definition(
        name=source.name,
        description=source.description or f"The {source.role} in {source.name}.",
        facts=moments if has_moments else table,
        joins=[*joins, *customer_joins],
        levels=levels,
        measures=named_apart((measure, source.name) for measure in measures),
        hierarchies={"time": ["year", "quarter", "month", "day"]},
        calendar=calendar,
        has_moments=has_moments,
        is_summed=source.is_summed,
    )


def has_versions(source: Source) -> bool:
    """Whether a subscription's later row is a change from the day it arrived, and not a correction."""
    return bool(source.role == "subscriptions" and source.key and source.arrived)


def _calendar(catalog: Catalog, source: Source) -> Calendar:
    [span] = catalog.rows(
        f"select first_date::varchar, as_of_date::varchar from core.coverage where source = {literal(source.name)}"
    )
    if source.role != "subscriptions":
        return Calendar("event_date", *span)
    # A subscription that began long before the rest was running all the same.
    [(first,)] = catalog.rows(f"select min(start_date)::varchar from core.fct_{source.name}")
    return Calendar("_day", first, span[1])


def _time_level(grain: Grain, day: str) -> Level:
    sql_type, description = _PERIODS[grain]
    sql = PERIOD_LABELS[grain].format(day)
    return Level(name=grain, description=description, sql=sql, type=sql_type, grain=grain, is_calendar=True)


def _standard_levels(catalog: Catalog, config: Config, source: Source) -> list[Level]:
    """The columns that the source's role adds."""
    own = {
        attribute.name
        for attribute in describe_facts(catalog, config, source).attributes
        if not attribute.lookup
    }
    headers = {"customer_id": None if config.hides_ids else source.customer}
    return [
        Level(
            name=column.name,
            description=column.name.replace("_", " ").capitalize(),
            sql=f"facts.{column.name}",
            type=column.type,
            header=headers.get(column.name) or "",
            has_nulls=column.name != "customer_id",
        )
        for column in catalog.columns(f"core.fct_{source.name}")
        if column.name not in {*own, "event_date"} and not column.name.startswith("_")
    ]


def _fact_level(source: Source, attribute: Attribute) -> Level:
    """The column that dates the facts is the level `day` again, so that a change moves with it too."""
    level = attribute_level(attribute)
    is_time = source.time and not attribute.lookup and attribute.field.answers_to(source.time)
    return replace(level, grain="day") if is_time else level


def _customer_levels(
    catalog: Catalog, config: Config, day: str
) -> tuple[list[tuple[Level, str]], list[Join]]:
    """An attribute with a history is a level twice: as it was on the fact's day, and as it is now."""
    described = describe_customers(catalog, config, history="version")
    in_force = f"{SAME_CUSTOMER.format('past_version')} and past_version.valid_from <= {day}"
    in_force += f" and past_version.valid_to > {day}"
    joins = [
        Join("customer", "marts.customer_360", SAME_CUSTOMER.format("customer")),
        Join("past_version", render("cubes/history.sql"), in_force),
    ]
    dated = {"version"}
    for link in described.links:
        if alias_of(link.parent) in dated:
            dated.add(link.alias)
            alias, parent = f"past_{link.alias}", f"past_{link.parent}"
            joins.append(
                Join(alias, f"core.dim_{link.lookup}", _on(alias, link.key, parent), alias_of(parent))
            )
    levels, current = [], []
    for attribute in described.attributes:
        now = f"customer.{identifier(attribute.name)}"
        if alias_of(attribute.sql) in dated:
            levels.append(attribute_level(attribute, f"past_{attribute.sql}", ", as it was on the day"))
            current.append(
                replace(
                    attribute_level(attribute, now, ", as it is now"),
                    name=f"current_{attribute.name}",
                    header="",
                )
            )
        else:
            levels.append(attribute_level(attribute, now))
    return [(level, "customer") for level in [*levels, *current]], joins


def _on(alias: str, key: str, parent: str) -> str:
    return f"{alias}.{identifier(key)} = {parent}"
