"""The automatic cube of the customers, with their targets and scores."""

from collections.abc import Iterator

from liftmart_marts.cubes.definition import (
    Definition,
    Join,
    Level,
    Measure,
)
from liftmart_marts.cubes.parts import SAME_CUSTOMER, mean_of, named_apart, sum_of
from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.building import Catalog
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.names import free_name, identifier, literal
from liftmart_warehouse.star.links import describe_customers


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
            measures += [sum_of(level), mean_of(level)]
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
        levels=named_apart((level, "target") for level in levels),
        measures=named_apart((measure, "target") for measure in measures),
    )


def _target_parts(catalog: Catalog, target: Target) -> Iterator[Join | Level | Measure]:
    name, score, label = target.name, f"scores_{target.name}", f"labels_{target.name}"
    yield Join(score, "marts.scores", f"{SAME_CUSTOMER.format(score)} and {score}.target = {literal(name)}")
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
        yield Join(label, f"marts.labels_{name}", SAME_CUSTOMER.format(label))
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
