import pandas as pd
import pytest
import sqlglot

import liftmart
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.spark.dialect import portable
from tests.features.test_point_in_time import random_events
from tests.projects import command, frame, rows, write_project

CONFIG = """
as_of = 2025-03-10
timezone = "Asia/Tokyo"

[sources.orders]
role = "events"
path = "orders_*.csv"
customer = "id"
time = "day"
key = "no"
arrived = "posted"
personal = ["phone"]
derive = {{ gross = "case when shop = 'web' then total * 1.2 else total end", each = "total / units" }}
measures = ["total", "gross", "each"]
categories = ["shop"]
regular = false
{engine}

[sources.usage]
role = "events"
path = "usage.parquet"
customer = "id"
time = "day"
measures = ["total"]
categories = ["kind"]
regular = false
{engine}

[sources.shops]
role = "lookup"
path = "shops.csv"
key = "shop"
joins = "usage.shop"

[targets.spend]
kind = "amount"
source = "orders"
measure = "gross"
horizon = "45 days"
active_within = "3 months"
models = ["linear"]
"""


def run(folder, engine, tables=("marts.training_spend", "meta.cubes")):
    orders = random_events(1, is_versioned=True, count=3000).assign(
        units=lambda rows: 1 + rows.no % 7, phone="555"
    )
    orders["id"] = orders.id.replace({"a": None, "b": "17850.0", "c": " 007"})
    orders["day"] = orders.day.dt.strftime("%Y-%m-%dT20:00:00+00:00")
    files = {
        "orders_1.csv": orders.iloc[::2],
        "orders_2.csv": orders.iloc[1::2].to_csv(index=False)
        + "d,never,9001,1,web,2024-05-05,1,555\nd,short\n",
        "shops.csv": "shop,kind\nweb,remote\ntill,local\n",
    }
    write_project(folder, CONFIG.format(engine=engine), files)
    random_events(2, is_versioned=False, count=5000).to_parquet(folder / "usage.parquet")
    done = command("run", "-p", folder, *(f"--select={table}" for table in tables))
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def projects(cluster, tmp_path_factory):
    on_spark = run(tmp_path_factory.mktemp("spark"), f'engine = "spark"\nmaster = "{cluster.url}"')
    assert [app["name"] for app in cluster.status()["completedapps"]] == ["liftmart"] * 2
    return run(tmp_path_factory.mktemp("duckdb"), ""), on_spark


@pytest.mark.parametrize(
    "query",
    [
        "from marts.training_spend order by cutoff_date, customer_id",
        "from marts.candidates_spend order by cutoff_date, customer_id",
        "from marts.customer_360 order by customer_id",
        "select source, sum(rows_read), sum(rows_rejected) from meta.loads group by all order by all",
    ],
)
def test_spark_gives_the_same_features_labels_and_counts(projects, query):
    expected, found = (frame(folder, query) for folder in projects)
    assert len(expected) > 1
    pd.testing.assert_frame_equal(found, expected, atol=2e-6)


def test_spark_connect_gives_the_same_totals_as_a_master(projects, connect_url, tmp_path):
    run(tmp_path / "connected", f'engine = "spark"\nmaster = "{connect_url}"', ["core.fct_orders"])
    query = "from core.fct_orders order by all"
    pd.testing.assert_frame_equal(frame(tmp_path / "connected", query), frame(projects[1], query))


def test_only_totals_come_back(projects):
    [(rows_in_duckdb,)], [(totals,)] = (
        rows(folder, "select count(*) from core.fct_usage") for folder in projects
    )
    assert totals < rows_in_duckdb == 5000


def test_spark_gives_the_same_cube_totals(projects):
    expected, found = (
        liftmart.cube("orders", folder).query(
            ["count", "customers", "gross", "avg_total"], ["quarter", "shop"], totals=True
        )
        for folder in projects
    )
    pd.testing.assert_frame_equal(found.astype({"gross": float}), expected.astype({"gross": float}))
    with pytest.raises(ProjectError, match="Spark"):
        liftmart.cube("orders", projects[1]).rows()


@pytest.mark.parametrize("expression", ["price::integer", "date_diff('month', a, b)", "round(price)"])
def test_what_translates_wrongly_is_refused(expression):
    with pytest.raises(ProjectError, match="other values on Spark"):
        portable(sqlglot.parse_one(expression, dialect="duckdb"), "derive")
