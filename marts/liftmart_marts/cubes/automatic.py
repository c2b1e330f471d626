"""The cubes that need no configuration: one for each dated source, and one of the customers."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from liftmart_marts.cubes.definition import (
    GRAINS,
    MOMENT,
    PERIOD_LABELS,
    Calendar,
    Definition,
    Grain,
    Join,
    Level,
    Measure,
    Part,
)
from liftmart_marts.features.shape import source_shape
from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.building import Catalog
from liftmart_warehouse.config import Config, Source, Target
from liftmart_warehouse.names import UNKNOWN, free_name, identifier, literal
from liftmart_warehouse.star.links import Attribute, describe_customers, describe_facts
from liftmart_warehouse.templates import render

P = TypeVar("P", bound=Part)

_SAME_CUSTOMER = "{}.customer_id = facts.customer_id"
_IS_KNOWN = f"facts.customer_id <> {literal(UNKNOWN)}"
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
    levels = _named_apart(
        [
            *((_time_level(grain, day), "") for grain in GRAINS),
            *(
                (_fact_level(source, a), a.field.source)
                for a in described.attributes
                if not _is_total(source, a)
            ),
            *((level, source.name) for level in _standard_levels(catalog, config, source)),
            *customer_levels,
        ]
    )
    joins = [
        Join(
            link.alias, f"core.dim_{link.lookup}", _on(link.alias, link.key, link.parent), _alias(link.parent)
        )
        for link in described.links
    ]
    moments = render(
        "cubes/moments.sql", source=source, as_of=calendar.as_of_date, has_versions=has_versions(source)
    )
    measures = (_subscription_measures if has_moments else _event_measures)(catalog, config, source)
    return Definition(
        name=source.name,
        description=source.description or f"The {source.role} in {source.name}.",
        facts=moments if has_moments else table,
        joins=[*joins, *customer_joins],
        levels=levels,
        measures=_named_apart((measure, source.name) for measure in measures),
        hierarchies={"time": ["year", "quarter", "month", "day"]},
        calendar=calendar,
        has_moments=has_moments,
        is_summed=source.is_summed,
    )


def customers_cube(catalog: Catalog, config: Config) -> Definition:
    fields = {a.name: a.field for a in describe_customers(catalog, config).attributes}
    meanings = dict(
        catalog.rows(
            "select column_name, comment from duckdb_columns() "
            "where schema_name = 'marts' and table_name = 'customer_360'"
        )
    )
    levels: list[Level] = []
    measures = [Measure(name="customers", description="Customers.", sql="count(*)", is_zero_when_empty=True)]
    for column in catalog.columns("marts.customer_360"):
        field = fields.get(column.name)
        level = Level(
            name=column.name,
            description=meanings[column.name] or "",
            sql=f"facts.{identifier(column.name)}",
            type=column.type,
            header=field.header if field else "",
        )
        levels.append(level)
        if column.is_number and not (field and field.is_id):
            measures += [_sum(level), _mean(level)]
    joins: list[Join] = []
    for target in config.targets.values():
        parts = list(_target_parts(catalog, target))
        joins += [part for part in parts if isinstance(part, Join)]
        levels += [part for part in parts if isinstance(part, Level)]
        measures += [part for part in parts if isinstance(part, Measure)]
    return Definition(
        name=free_name("customers", [source.name for source in config.facts], "all"),
        description="The customers as they are now, with their targets and scores.",
        facts="marts.customer_360",
        joins=joins,
        levels=_named_apart((level, "target") for level in levels),
        measures=_named_apart((measure, "target") for measure in measures),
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


def _level(attribute: Attribute, sql: str = "", note: str = "") -> Level:
    sql, field = sql or attribute.sql, attribute.field
    return Level(
        name=attribute.name,
        description=f"{field.header}, from {field.source}{note}.",
        sql=sql,
        type=field.type,
        joins=[_alias(sql)],
        header=field.header,
    )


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


def _is_total(source: Source, attribute: Attribute) -> bool:
    """Whether the column holds sums from Spark, and not single values."""
    is_measure = any(map(attribute.field.answers_to, source.measures or ()))
    return source.is_summed and is_measure and not attribute.lookup


def _fact_level(source: Source, attribute: Attribute) -> Level:
    """The column that dates the facts is the level `day` again, so that a change moves with it too."""
    level = _level(attribute)
    is_time = source.time and not attribute.lookup and attribute.field.answers_to(source.time)
    return replace(level, grain="day") if is_time else level


def _customer_levels(
    catalog: Catalog, config: Config, day: str
) -> tuple[list[tuple[Level, str]], list[Join]]:
    """An attribute with a history is a level twice: as it was on the fact's day, and as it is now."""
    described = describe_customers(catalog, config, history="version")
    in_force = f"{_SAME_CUSTOMER.format('past_version')} and past_version.valid_from <= {day}"
    in_force += f" and past_version.valid_to > {day}"
    joins = [
        Join("customer", "marts.customer_360", _SAME_CUSTOMER.format("customer")),
        Join("past_version", render("cubes/history.sql"), in_force),
    ]
    dated = {"version"}
    for link in described.links:
        if _alias(link.parent) in dated:
            dated.add(link.alias)
            alias, parent = f"past_{link.alias}", f"past_{link.parent}"
            joins.append(Join(alias, f"core.dim_{link.lookup}", _on(alias, link.key, parent), _alias(parent)))
    levels, current = [], []
    for attribute in described.attributes:
        now = f"customer.{identifier(attribute.name)}"
        if _alias(attribute.sql) in dated:
            levels.append(_level(attribute, f"past_{attribute.sql}", ", as it was on the day"))
            current.append(
                replace(_level(attribute, now, ", as it is now"), name=f"current_{attribute.name}", header="")
            )
        else:
            levels.append(_level(attribute, now))
    return [(level, "customer") for level in [*levels, *current]], joins


def _event_measures(catalog: Catalog, config: Config, source: Source) -> Iterator[Measure]:
    count = "sum(facts._row_count)" if source.is_summed else "count(*)"
    yield Measure(name="count", description="Rows.", sql=count, is_zero_when_empty=True)
    yield Measure(
        name="customers",
        description="Distinct customers, not counting Unknown.",
        sql=f"count(distinct facts.customer_id) filter (where {_IS_KNOWN})",
        is_zero_when_empty=True,
    )
    # `measures` narrows what models see. An analyst may still add up any other amount.
    shapes = [
        source_shape(catalog, config, s) for s in (source, source.model_copy(update={"measures": None}))
    ]
    for attribute in dict.fromkeys(attribute for shape in shapes for attribute in shape.measures):
        total, mean = _sum(_level(attribute)), _mean(_level(attribute))
        if _is_total(source, attribute):
            mean = replace(
                mean, sql=f"{total.sql} / nullif(sum(facts.{identifier(f'_{attribute.name}_count')}), 0)"
            )
        elif source.is_summed:
            total = replace(total, sql=f"sum({attribute.sql} * facts._row_count)")
            mean = replace(
                mean, sql=f"{total.sql} / sum(facts._row_count) filter (where {attribute.sql} is not null)"
            )
        yield from (total, mean)


def _subscription_measures(catalog: Catalog, config: Config, source: Source) -> Iterator[Measure]:
    def at(moment: str, aggregate: str, condition: str = "") -> str:
        return f"{aggregate} filter (where {MOMENT} = '{moment}'{condition})"

    # DuckDB is slower at a distinct count with a filter.
    subscribers = f"count(distinct if({MOMENT} = 'running' and {_IS_KNOWN}, facts.customer_id, null))"
    for name, moment, sql, description in (
        ("subscribers", "running", subscribers, "Distinct customers with service at the period's end."),
        ("customers", "running", subscribers, "The same as subscribers."),
        ("subscriptions", "running", at("running", "count(*)"), "Subscriptions running at the period's end."),
        ("started", "started", at("started", "count(*)"), "Subscriptions that began in the period."),
        ("ended", "ended", at("ended", "count(*)"), "Subscriptions that ended in the period."),
    ):
        yield Measure(name=name, description=description, sql=sql, moments=[moment], is_zero_when_empty=True)
    amounts = [_level(attribute) for attribute in source_shape(catalog, config, source).measures]
    if source.amount:
        types = {column.name: column.type for column in catalog.columns(f"core.fct_{source.name}")}
        price = Level(
            name="recurring_amount",
            description="",
            sql="facts.recurring_amount",
            type=types["recurring_amount"],
        )
        attributes = describe_facts(catalog, config, source).attributes
        named = [_level(a) for a in attributes if not a.lookup and a.field.answers_to(source.amount)]
        amounts = [price, *named, *amounts]
        yield Measure(
            name="arpu",
            description="The recurring amount for each subscriber at the period's end.",
            sql=f"{at('running', 'sum(facts.recurring_amount)', f' and {_IS_KNOWN}')} / nullif({subscribers}, 0)",
            moments=["running"],
        )
    for level in {level.sql: level for level in amounts}.values():
        for measure in (_sum(level, at("running", "")), _mean(level, at("running", ""))):
            description = measure.description.removesuffix(".") + " at the period's end."
            yield replace(measure, description=description, moments=["running"])


def _target_parts(catalog: Catalog, target: Target) -> Iterator[Join | Level | Measure]:
    name, score, label = target.name, f"scores_{target.name}", f"labels_{target.name}"
    yield Join(score, "marts.scores", f"{_SAME_CUSTOMER.format(score)} and {score}.target = {literal(name)}")
    for column, sql_type, description in (
        ("decile", "INTEGER", "1 is the tenth with the highest scores."),
        ("percentile", "INTEGER", "100 is the hundredth with the highest scores."),
        ("score", "DOUBLE", "The score."),
    ):
        yield Level(
            name=f"{name}_{column}",
            description=description,
            sql=f"{score}.{column}",
            type=sql_type,
            joins=[score],
        )
    measures = [
        ("scored", f"count({score}.score)", score, f"Customers with a score for {name}."),
        ("score", f"avg({score}.score)", score, f"The mean score for {name}."),
        ("expected", f"sum({score}.score)", score, f"The sum of the scores: the {name} to expect."),
    ]
    # The customers who met a dated target have no current score, and their attributes have moved on since.
    if not target.is_dated:
        yield Join(label, f"marts.labels_{name}", _SAME_CUSTOMER.format(label))
        measures.append(("known", f"count({label}.label)", label, f"Customers whose {name} is known."))
        if is_binary(catalog, target):
            measures += [
                ("count", f"count(nullif({label}.label, 0))", label, f"Customers with {name}."),
                ("rate", f"avg({label}.label)", label, f"The share with {name}, of those known."),
            ]
        else:
            measures.append(("mean", f"avg({label}.label)", label, f"The mean {name}, of those known."))
    for suffix, sql, alias, description in measures:
        yield Measure(
            name=f"{name}_{suffix}",
            description=description,
            sql=sql,
            joins=[alias],
            is_zero_when_empty=not sql.startswith("avg"),
        )


def _sum(level: Level, condition: str = "") -> Measure:
    return Measure(
        name=level.name,
        description=f"The sum of {level.name}.",
        sql=f"sum({level.sql}){condition}",
        joins=level.joins,
        header=level.header,
        is_zero_when_empty=True,
    )


def _mean(level: Level, condition: str = "") -> Measure:
    return Measure(
        name=f"avg_{level.name}",
        description=f"The mean of {level.name}.",
        sql=f"avg({level.sql}){condition}",
        joins=level.joins,
    )


def _named_apart(prefixed: Iterable[tuple[P, str]]) -> list[P]:
    """Where two parts share a name, the later goes behind its prefix."""
    named: dict[str, P] = {}
    for part, prefix in prefixed:
        name = free_name(part.name, named, prefix)
        named[name] = replace(part, name=name)
    return list(named.values())


def _alias(column: str) -> str:
    return column.partition(".")[0]


def _on(alias: str, key: str, parent: str) -> str:
    return f"{alias}.{identifier(key)} = {parent}"
