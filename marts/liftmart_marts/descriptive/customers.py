"""One row for each customer."""

from collections.abc import Mapping

from liftmart_marts.descriptive.money import money_values
from liftmart_warehouse.building import Catalog, Table, sql_check, sql_table
from liftmart_warehouse.config import Config
from liftmart_warehouse.names import free_name, identifier
from liftmart_warehouse.star.links import describe_customers


def customer_360(config: Config) -> Table:
    events = config.with_role("events")

    def values(catalog: Catalog) -> Mapping[str, object]:
        described = describe_customers(catalog, config)
        taken = {"customer_id", *(attribute.name for attribute in described.attributes)}

        def named(wanted: str) -> str:
            """Targets find the user's columns by name, so ours give way."""
            name = free_name(wanted, taken, "computed")
            taken.add(name)
            return identifier(name)

        return {"described": described, "named": named, **money_values(config, events, catalog)}

    return sql_table(
        "marts.customer_360",
        "",
        values,
        subscriptions=config.with_role("subscriptions"),
        events=events,
        contacts=config.with_role("contacts"),
        checks=[sql_check("every_customer_is_kept")],
    )
