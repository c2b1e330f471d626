"""Cubes of particular projects, and mistakes in their configuration."""

import shutil
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import liftmart
from liftmart_marts.cubes.answers import read_definition
from liftmart_marts.cubes.configured import configure
from liftmart_warehouse.config.cubes import Cube
from tests.projects import build, command, frame, rows, write_project
from tests.public_data import public_data


def test_germany_in_online_retail(tmp_path):
    config = f"""
        [sources.orders]
        role = "events"
        path = '{public_data("online-retail/onlineretail.csv.gz")}'
        customer = "CustomerID"
        time = "InvoiceDate"
        derive = {{ revenue = "quantity * unit_price" }}
    """
    build(write_project(tmp_path, config), "meta.cubes")
    words = "cube orders --measure revenue --measure customers --by country --where country=Germany"
    country, revenue, customers = command(*words.split(), cwd=tmp_path).stdout.split()[-3:]
    assert (country, Decimal(revenue), customers) == ("Germany", Decimal("221698.21"), "95")
    assert liftmart.cube("orders", tmp_path).query(["count", "customers"]).iloc[0].tolist() == [
        541_909,
        4_372,
    ]


def test_the_customers_cube_has_targets_and_scores(tmp_path):
    generator = np.random.default_rng(0)
    people = pd.DataFrame(
        {"id": range(400), "Plan": generator.choice(["a", "b"], 400), "Age": range(20, 420)}
    )
    people["Left"] = np.where(generator.random(400) < np.where(people["Plan"] == "a", 0.4, 0.2), "yes", "no")
    people.loc[::10, "Left"] = None
    config = """
        [sources.people]
        role = "customers"
        path = "people.csv"
        customer = "id"

        [targets.churn]
        kind = "column"
        column = "Left"
        models = ["logistic"]
    """
    build(write_project(tmp_path, config, {"people.csv": people}), "meta.cubes")
    customers = liftmart.cube("customers", tmp_path)
    found = customers.query(["customers", "churn_rate", "avg_age"], "plan", totals=True).set_index("plan")
    for plan, part in [*people.groupby("Plan"), ("Total", people)]:
        expected = [len(part), (part["Left"].dropna() == "yes").mean(), part["Age"].mean()]
        assert found.loc[plan].tolist()[:3] == pytest.approx(expected)
    scores = frame(tmp_path, "from marts.scores").groupby("decile")["score"].sum()
    assert list(customers.query("churn_expected", "churn_decile")["churn_expected"]) == pytest.approx(
        list(scores)
    )


def test_a_price_overwritten_in_place_agrees_with_the_revenue_bridge(tmp_path):
    config = """
        as_of = 2025-05-01

        [sources.contracts]
        role = "subscriptions"
        path = "contracts.csv"
        customer = "customer"
        key = "contract"
        arrived = "changed"
        start = "start"
        end = "end"
        amount = "fee"
    """
    contracts = """
        contract,customer,start,end,plan,fee,changed
        k1,ann,2025-01-05,,basic,10.50,2025-01-05
        k1,ann,2025-01-05,,plus,20.50,2025-02-10
        k1,ann,2025-01-05,2025-04-03,plus,25.50,2025-03-31
        k2,bob,2025-01-09,2025-09-01,basic,7.00,2025-01-09
    """
    build(write_project(tmp_path, config, {"contracts.csv": contracts}), "meta.cubes", "marts.revenue_bridge")
    cube = liftmart.cube("contracts", tmp_path)
    found = cube.query(["recurring_amount", "subscriptions", "started", "ended"], "month")
    assert found.iloc[:, 1:].to_numpy().tolist() == [
        [17.5, 2, 2, 0],
        [27.5, 2, 0, 0],
        [32.5, 2, 0, 0],
        [7, 1, 0, 1],
    ]
    bridge = rows(tmp_path, "select closing from marts.revenue_bridge order by month")
    assert list(found["recurring_amount"]) == [closing for (closing,) in bridge]
    assert list(cube.members("plan", "month=2025-01")["plan"]) == ["basic"]


@pytest.mark.parametrize(
    ("section", "message"),
    [
        (
            {"measures": {"m": "sum(quantty)"}},
            'measures.m: the cube has no level "quantty". The closest is "quantity"',
        ),
        ({"measures": {"m": "channel"}}, 'no measure "channel"'),
        ({"measures": {"m": "sum(channel)"}}, "measures.m: Binder Error"),
        ({"measures": {"m": "max(channel)"}}, "must be a number"),
        ({"measures": {"m": "sum("}}, "not a SQL expression"),
        ({"measures": {"m": "(select 1)"}}, "no subquery"),
        ({"measures": {"m": "1"}}, "write an aggregate"),
        ({"measures": {"count": "count(*)"}}, "already has"),
        ({"levels": {"l": "sum(quantity)"}}, "describes one row"),
        ({"levels": {"l": "fsum(quantity)"}}, "describes one row"),
        ({"levels": {"l": "upper(name)"}}, 'no level "name"'),
        ({"hierarchies": {"h": ["region", "twon"]}}, 'The closest is "town"'),
        ({"hierarchies": {"h": ["region"]}}, "two or more"),
    ],
)
def test_a_mistake_in_a_section_names_its_key(shop, section, message):
    with pytest.raises(liftmart.ProjectError, match=r"liftmart\.toml, cubes\.mine\.") as error:
        configure(shop.db, read_definition(shop.db, "orders"), Cube(name="mine", **section))
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ('source = "order"', 'The closest is "orders"'),
        ('source = "orders"\nmeasures = { m = "sum(nothing)" }', "cubes.mine.measures.m"),
    ],
)
def test_a_mistake_stops_the_run(shop, tmp_path, section, message):
    folder = shutil.copytree(shop.folder, tmp_path / "shop")
    with (folder / "liftmart.toml").open("a") as file:
        file.write(f"\n[cubes.mine]\n{section}\n")
    with pytest.raises(liftmart.ProjectError, match=message):
        build(folder, "meta.cubes")
