"""Which column of each source is its money, and a type that holds it exactly."""

import re
from collections.abc import Mapping, Sequence

from liftmart_marts.features.shape import source_shape
from liftmart_warehouse.building import Catalog
from liftmart_warehouse.config import Config, Source
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.star.fields import field_for, staged_fields
from liftmart_warehouse.star.links import Attribute, describe_facts

_MONEY_NAME = re.compile(
    r"(^|_)(amount|revenue|sales|spend|spent|turnover|paid|billed|margin|profit)(_|$)"
    r"|^((order|invoice|line|grand|net|gross)_)?total(_price|_value|_charges?)?$"
)
_ADJUSTMENT = re.compile(r"((total|amount|sales|order)_)?(discount|tax|vat|refund|shipping|freight|tip(_|$))")
_NO_SUM = re.compile(r"(^|_)(rate|ratio|pct|percent|percentage|rating|score|lat|latitude|lon|lng|longitude)$")
_PLACES_OF_A_FLOAT = 4
_MOST_PLACES = 12
"""A product of decimals can have 30, which would leave too few digits for its sum."""


def money_values(config: Config, sources: Sequence[Source], catalog: Catalog) -> Mapping[str, object]:
    """For a template: each source's money or None, and one decimal type for them all.

    Sums of different scales must be cast to it before a union, where DuckDB would round to the coarsest.
    """
    moneys = {source.name: source_money(catalog, config, source) for source in sources}
    places = max((_places(money.field.type) for money in moneys.values() if money), default=0)
    return {"moneys": moneys, "money_type": f"decimal(38, {min(places, _MOST_PLACES)})"}


def source_money(catalog: Catalog, config: Config, source: Source) -> Attribute | None:
    if source.role == "subscriptions":
        return _price(catalog, config, source) if source.amount else None
    targeted = [
        attribute
        for target in config.targets.values()
        if target.source == source.name and target.measure
        for attribute in describe_facts(catalog, config, source).attributes
        if attribute.field.answers_to(target.measure) and attribute.field.is_number
    ]
    measures = [m for m in source_shape(catalog, config, source).measures if not _NO_SUM.search(m.name)]
    derived = [measure for measure in measures if measure.field.header in source.derive]
    named = [measure for measure in [*derived, *measures] if _MONEY_NAME.search(measure.name)]
    decimal = [measure for measure in measures if measure.field.type.startswith("DECIMAL")]
    guessed = sorted([*named, *derived, *decimal], key=lambda measure: bool(_ADJUSTMENT.match(measure.name)))
    return next(iter([*targeted, *guessed]), None)


def _price(catalog: Catalog, config: Config, source: Source) -> Attribute:
    where = f"{source.where}.amount"
    field = field_for(catalog, staged_fields(catalog, config, source), source.amount or "", where)
    if not catalog.is_blank and not field.is_number:
        raise ProjectError(
            f'{where}: "{field.header}" is not a number. Name the column of the monthly price.'
        )
    return Attribute("recurring_amount", field, "recurring_amount")


def _places(sql_type: str) -> int:
    if decimal := re.fullmatch(r"DECIMAL\(\d+, ?(\d+)\)", sql_type):
        return int(decimal[1])
    return _PLACES_OF_A_FLOAT if sql_type in ("FLOAT", "DOUBLE") else 0
