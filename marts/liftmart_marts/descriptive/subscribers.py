"""Who subscribed when and for how much, and the bridges that add it up."""

from collections.abc import Iterator, Mapping
from functools import partial

from liftmart_marts.descriptive.money import money_values
from liftmart_warehouse.building import Catalog, Check, Table, sql_check, sql_table
from liftmart_warehouse.config import Config, Period, Source, Target
from liftmart_warehouse.star.fields import field_for, staged_fields


def subscriber_tables(config: Config) -> Iterator[Table]:
    sources = config.with_role("subscriptions")
    shared = partial(sql_table, sources=sources, grace=_grace(config))
    values = partial(_prices, config)
    yield shared("marts.subscriber_movements", "", values, checks=[sql_check("renewals_leave_no_gap")])
    yield shared("marts.subscriber_spells")
    yield shared("marts.subscriber_coverage", checks=[sql_check("leavers_are_in_the_extract")])
    name = "marts.subscriber_bridge"
    recount = sql_check("bridge_counts_running_customers", sources=sources)
    yield shared(name, checks=[*_bridge_checks(name, ["new", "reactivated"], ["churned"]), recount])
    if any(source.amount for source in sources):
        name = "marts.revenue_bridge"
        checks = _bridge_checks(name, ["new", "reactivated", "expansion"], ["contraction", "churned"])
        yield shared(name, "", values, checks=checks)


def _grace(config: Config) -> Period:
    """That of the first cancellation target, so that the marts and its labels mean the same by churn."""
    default: Period = Target.model_fields["grace"].default
    return next((target.grace for target in config.dated_targets if target.kind == "cancellation"), default)


def _bridge_checks(table: str, gains: list[str], losses: list[str]) -> list[Check]:
    return [
        sql_check("bridge_closes", table=table, gains=gains, losses=losses),
        sql_check("bridge_opens_where_it_closed", table=table),
    ]


def _prices(config: Config, catalog: Catalog) -> Mapping[str, object]:
    sources = config.with_role("subscriptions")
    keys = {source.name: _key(catalog, config, source) for source in sources}
    return {"keys": keys, **money_values(config, sources, catalog)}


def _key(catalog: Catalog, config: Config, source: Source) -> list[str]:
    fields = staged_fields(catalog, config, source)
    return [field_for(catalog, fields, header, f"{source.where}.key").name for header in source.key]
