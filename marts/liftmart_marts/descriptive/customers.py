"""One row for each customer."""

from liftmart_warehouse.building import Table, sql_check, sql_table
from liftmart_warehouse.config import Config
from liftmart_warehouse.star.links import describe_customers


def customer_360(config: Config) -> Table:
    return sql_table(
        "marts.customer_360",
        "",
        lambda catalog: {"described": describe_customers(catalog, config)},
        checks=[sql_check("every_customer_is_kept")],
    )
