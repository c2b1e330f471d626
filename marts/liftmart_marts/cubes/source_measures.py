"""What the automatic cube of a dated source can work out."""

from collections.abc import Iterator
from dataclasses import replace

from liftmart_marts.cubes.definition import (
    MOMENT,
    Level,
    Measure,
)
from liftmart_marts.cubes.parts import attribute_level, is_total, mean_of, sum_of
from liftmart_marts.features.shape import source_shape
from liftmart_warehouse.building import Catalog
from liftmart_warehouse.config import Config, Source
from liftmart_warehouse.names import UNKNOWN, identifier, literal
from liftmart_warehouse.star.links import describe_facts

_IS_KNOWN = f"facts.customer_id <> {literal(UNKNOWN)}"


def event_measures(catalog: Catalog, config: Config, source: Source) -> Iterator[Measure]:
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
        total, mean = sum_of(attribute_level(attribute)), mean_of(attribute_level(attribute))
        if is_total(source, attribute):
            mean = replace(
                mean, sql=f"{total.sql} / nullif(sum(facts.{identifier(f'_{attribute.name}_count')}), 0)"
            )
        elif source.is_summed:
            total = replace(total, sql=f"sum({attribute.sql} * facts._row_count)")
            mean = replace(
                mean, sql=f"{total.sql} / sum(facts._row_count) filter (where {attribute.sql} is not null)"
            )
        yield from (total, mean)


def subscription_measures(catalog: Catalog, config: Config, source: Source) -> Iterator[Measure]:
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
    amounts = [attribute_level(attribute) for attribute in source_shape(catalog, config, source).measures]
    if source.amount:
        types = {column.name: column.type for column in catalog.columns(f"core.fct_{source.name}")}
        price = Level(
            name="recurring_amount",
            description="",
            sql="facts.recurring_amount",
            type=types["recurring_amount"],
        )
        attributes = describe_facts(catalog, config, source).attributes
        named = [attribute_level(a) for a in attributes if not a.lookup and a.field.answers_to(source.amount)]
        amounts = [price, *named, *amounts]
        yield Measure(
            name="arpu",
            description="The recurring amount for each subscriber at the period's end.",
            sql=f"{at('running', 'sum(facts.recurring_amount)', f' and {_IS_KNOWN}')} / nullif({subscribers}, 0)",
            moments=["running"],
        )
    for level in {level.sql: level for level in amounts}.values():
        for measure in (sum_of(level, at("running", "")), mean_of(level, at("running", ""))):
            description = measure.description.removesuffix(".") + " at the period's end."
            yield replace(measure, description=description, moments=["running"])
