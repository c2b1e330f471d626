"""Which measures and categories of a source become features."""

import re
from dataclasses import dataclass

from liftmart_warehouse.building import Catalog
from liftmart_warehouse.config import Config, Source
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import free_name, snake_case
from liftmart_warehouse.star.fields import find_field, staged_fields
from liftmart_warehouse.star.links import Attribute, Link, describe_facts
from liftmart_warehouse.templates import render

WINDOWS = (1, 3, 6, 12)
"""In months."""
SHARE_WINDOW = 6
_MAIN_VALUE_COUNT = 5
_MOST_VALUES_BY_DEFAULT = 30
_NUMBERS_THINGS = re.compile(r"(^|_)(no|num|number|code|key|line|zip|year|month|week|day)$")


@dataclass(frozen=True)
class Share:
    """One of a category's main values."""

    name: str
    category: Attribute
    value: str


@dataclass(frozen=True)
class Shape:
    measures: list[Attribute]
    categories: list[Attribute]
    links: list[Link]
    """The lookups, if any measure or category comes from one."""
    price: Attribute | None = None
    """A subscription's amount."""

    def origin_of(self, source: Source, feature: str) -> Attribute | None:
        """The column that a generated feature is made from."""
        rest = feature.removeprefix(f"{source.name}_")
        if self.price and rest.startswith("recurring_"):
            return self.price
        fits = [
            column
            for column in self.measures
            if re.fullmatch(rf"{re.escape(column.name)}(_[a-z]+_\d+m)?", rest)
        ]
        fits += [c for c in self.categories if re.fullmatch(rf"{re.escape(c.name)}(_.+_share_\d+m)?", rest)]
        return max(fits, key=lambda column: len(column.name), default=None)


def source_shape(catalog: Catalog, config: Config, source: Source) -> Shape:
    """Only events have defaults: a contract's other columns, such as its status, describe today."""
    described = describe_facts(catalog, config, source)
    if catalog.is_blank:
        return Shape([], [], described.links)
    by_field = {attribute.field: attribute for attribute in described.attributes}
    spoken_for = [*source.key, *(join.header for join in config.joins if join.source == source.name)]
    own = [
        attribute
        for field, attribute in by_field.items()
        if source.role == "events"
        and not (attribute.lookup or field.is_id or any(map(field.answers_to, spoken_for)))
    ]
    measures = [a for a in own if a.field.is_number and not _NUMBERS_THINGS.search(a.name)]
    categories = [a for a in own if a.field.is_text or a.field.type == "BOOLEAN"]
    if source.measures is not None:
        measures = [
            by_field[find_field(list(by_field), h, f"{source.where}.measures")] for h in source.measures
        ]
    if source.categories is not None:
        where = f"{source.where}.categories"
        categories = [by_field[find_field(list(by_field), header, where)] for header in source.categories]
    for measure in measures:
        if not measure.field.is_number:
            raise ProjectError(
                f'{source.where}.measures: "{measure.field.header}" is not a number. List it under categories.'
            )
    uses_lookups = any(attribute.lookup for attribute in [*measures, *categories])
    price = (
        find_field(staged_fields(catalog, config, source), source.amount, source.where)
        if source.amount
        else None
    )
    return Shape(
        list(dict.fromkeys(measures)),
        list(dict.fromkeys(categories)),
        described.links * uses_lookups,
        Attribute("recurring_amount", price, "facts.recurring_amount") if price else None,
    )


def main_shares(catalog: Catalog, source: Source, shape: Shape) -> list[Share]:
    """Chosen from rows before the first cutoff that shows a share, so that no later row affects a feature."""
    catalog.asked |= {"core.coverage", "marts.cutoffs"}
    if not shape.categories:
        return []
    [(until,)] = catalog.rows(render("features/first_share_cutoff.sql", source=source, months=SHARE_WINDOW))
    shares: list[Share] = []
    for category in shape.categories if until else []:
        query = render(
            "features/main_values.sql",
            source=source,
            category=category,
            links=shape.links,
            until=until,
            months=SHARE_WINDOW,
            limit=_MOST_VALUES_BY_DEFAULT + 1,
        )
        values = [value for (value,) in catalog.rows(query)]
        if source.categories is not None or 1 < len(values) <= _MOST_VALUES_BY_DEFAULT:
            taken = [measure.name for measure in shape.measures]
            for value in values[:_MAIN_VALUE_COUNT]:
                name = f"{category.name}_{snake_case(value)[:40]}"
                shares.append(
                    Share(free_name(name, [*taken, *(share.name for share in shares)]), category, value)
                )
    return shares
