"""A small shop with every awkward case, and its facts as pandas sees them."""

from datetime import date, timedelta
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from liftmart_warehouse.published import open_published
from tests.projects import build, write_project

FIRST, AS_OF = date(2024, 11, 10), date(2026, 2, 15)

CONFIG = f"""
    as_of = {AS_OF}

    [sources.crm]
    role = "customers"
    path = "crm.csv"
    customer = "Customer"
    time = "Extracted"
    personal = ["Name"]

    [sources.orders]
    role = "events"
    path = "orders.csv"
    customer = "Customer"
    time = "Ordered On"

    [sources.products]
    role = "lookup"
    path = "products.csv"
    key = "Product"
    joins = "orders.Product"

    [sources.towns]
    role = "lookup"
    path = "towns.csv"
    key = "Town"
    joins = "crm.Town"

    [sources.contracts]
    role = "subscriptions"
    path = "contracts.csv"
    customer = "Customer"
    start = "From"
    end = "Until"
    amount = "Fee"

    [cubes.sales]
    source = "orders"
    hierarchies = {{ place = ["Region", "Town"] }}

    [cubes.sales.levels]
    size = "case when quantity >= 3 then 'large' else 'small' end"
    fiscal_year = "year(day + interval 9 months)"

    [cubes.sales.measures]
    price = 'sum("Net Amount") / sum(quantity)'
    per_customer = "count / customers"
    web_count = "count(*) filter (where channel = 'web')"

    [cubes.contracts.measures]
    dearest = "max(fee)"
"""


def days(generator, count, first=FIRST, span=470):
    return [first + timedelta(int(step)) for step in generator.integers(0, span, count)]


def with_time_levels(frame, day):
    stamps = pd.to_datetime(day)
    return frame.assign(
        year=stamps.dt.year,
        quarter=stamps.dt.year.astype(str) + "-Q" + stamps.dt.quarter.astype(str),
        month=stamps.dt.strftime("%Y-%m"),
        week=[one - timedelta(one.weekday()) for one in day],
        day=day,
    )


def make_files():
    generator = np.random.default_rng(3)
    customers = [f"c{number}" for number in range(25)]
    crm = pd.concat(
        pd.DataFrame({"Customer": customers[:22], "Extracted": day, "Name": "Ada Secret"}).assign(
            Town=generator.choice(["Ash", "Elm", "Oak", "Yew", None], 22)
        )
        for day in (date(2025, 1, 1), date(2025, 7, 1))
    )
    orders = pd.DataFrame(
        {
            "Customer": generator.choice([*customers, None, None], 700),
            "Ordered On": [FIRST, *days(generator, 699)],
            "Product": generator.choice(["tea", "jam", "pot", "lost", None], 700),
            "Channel": generator.choice(["web", "Total", "o'shop", None], 700),
            "Quantity": pd.array(generator.choice([1, 2, 3, 5, None], 700), dtype="Int64"),
            "Net Amount": generator.integers(-500, 9000, 700) / 100,
        }
    )
    starts = days(generator, 90)
    lengths = generator.choice([0, 1, 21, 45, 200, 400, None], 90)
    contracts = pd.DataFrame(
        {
            "Customer": generator.choice(customers, 90),
            "From": starts,
            "Until": [
                None if n is None else day + timedelta(n) for day, n in zip(starts, lengths, strict=True)
            ],
            "Plan": generator.choice(["basic", "plus"], 90),
            "Fee": generator.integers(500, 5000, 90) / 100,
        }
    )
    return {
        "crm.csv": crm,
        # May has no orders.
        "orders.csv": orders[[f"{day:%Y-%m}" != "2025-05" for day in orders["Ordered On"]]],
        "products.csv": pd.DataFrame({"Product": ["tea", "jam", "pot"], "Kind": ["food", "food", "ware"]}),
        "towns.csv": pd.DataFrame({"Town": ["Ash", "Elm", "Oak"], "Region": ["north", "north", "south"]}),
        "contracts.csv": contracts,
    }


def flatten(files):
    orders = files["orders.csv"].rename(columns=lambda name: name.lower().replace(" ", "_"))
    towns = files["crm.csv"].set_index(["Customer", "Extracted"])["Town"].to_dict()
    then = [date(2025, 1 if day < date(2025, 7, 1) else 7, 1) for day in orders["ordered_on"]]
    orders["town"] = [towns.get(key) for key in zip(orders["customer"], then, strict=True)]
    orders["current_town"] = [towns.get((name, date(2025, 7, 1))) for name in orders["customer"]]
    orders["region"] = orders["town"].map(files["towns.csv"].set_index("Town")["Region"])
    orders["kind"] = orders["product"].map(files["products.csv"].set_index("Product")["Kind"])
    orders["size"] = np.where(orders["quantity"].fillna(0) >= 3, "large", "small")
    texts = ["town", "current_town", "region", "kind", "product", "channel"]
    return orders.fillna(dict.fromkeys(texts, "Unknown"))


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    files = make_files()
    folder = write_project(tmp_path_factory.mktemp("shop"), CONFIG, files)
    build(folder, "meta.cubes")
    orders = flatten(files)
    with open_published(folder) as db:
        yield SimpleNamespace(
            folder=folder,
            db=db,
            first=FIRST,
            as_of=AS_OF,
            orders=with_time_levels(orders, orders["ordered_on"]),
            contracts=files["contracts.csv"].rename(columns=str.lower),
            with_time_levels=with_time_levels,
        )
