import json
import re
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pandas as pd
import pytest
from click.testing import CliRunner

import liftmart
from liftmart.cli import main


@pytest.fixture
def sales(shop):
    return liftmart.cube("sales", shop.db)


def run(shop, *arguments):
    return CliRunner().invoke(main, ["cube", *arguments, "-p", str(shop.folder)])


def test_cubes_levels_and_members_are_listed(shop, sales):
    assert list(liftmart.cubes(shop.folder)["cube"]) == ["customers", "orders", "contracts", "sales"]
    levels = sales.levels().set_index("level")
    assert levels.loc["town", "hierarchy"] == "place"
    assert "name" not in levels.index
    assert "price" in list(sales.measures()["measure"])
    assert list(sales.members("town", {"region": "north"})["town"]) == ["Ash", "Elm"]
    assert list(sales.members("year")["year"]) == [2024, 2025, 2026]


def test_money_stays_decimal_and_totals_stay_whole(shop, sales):
    total = sum(Decimal(f"{amount:.2f}") for amount in shop.orders["net_amount"])
    for level in ("kind", "region", "customer_id"):
        amounts = sales.query("Net Amount", level)
        assert sum(amounts["net_amount"]) == total
        assert "Unknown" in list(amounts[level])


def test_a_total_differs_from_a_null_member_and_from_one_named_total(shop, sales):
    channels = sales.query("count", "channel", totals=True)
    named, added = channels[channels["channel"] == "Total"].itertuples(index=False)
    assert named == ("Total", (shop.orders["channel"] == "Total").sum(), 0)
    assert added == ("Total", len(shop.orders), 1)
    quantities = sales.query("count", "quantity", totals=True)
    assert quantities.tail(2).to_numpy().tolist() == [
        [None, shop.orders["quantity"].isna().sum(), 0],
        ["Total", len(shop.orders), 1],
    ]


def test_drilling_down_and_rolling_up_move_one_level(sales):
    def levels(**question):
        return list(sales.query("count", **question).columns[:-1])

    assert levels(drill_down="time") == ["year"]
    assert levels(by="year", drill_down=["time", "place"]) == ["year", "quarter", "region"]
    assert levels(where={"region": "north"}, drill_down="place") == ["town"]
    assert levels(by=["month", "kind"], roll_up="time") == ["quarter", "kind"]
    assert levels(by="place", roll_up="place") == ["region"]
    assert levels(by="year", roll_up="time") == []


def test_python_values_slice_as_texts_do(shop, sales):
    rows = shop.orders
    wanted = rows["day"].between(date(2025, 2, 3), date(2025, 9, 30)) & rows["kind"].isin(["ware", "Unknown"])
    for where in (
        {"day": slice(pd.Timestamp("2025-02-03"), "2025-Q3"), "kind": ["ware", None]},
        ["Ordered On=2025-02-03..2025-09", "kind=ware", "kind=Unknown"],
    ):
        assert sales.query("count", where=where)["count"].item() == wanted.sum()
        assert len(sales.rows(where)) == wanted.sum()
    assert sales.query("count", where={"quantity": 1.7})["count"].item() == 0
    assert sales.query("count", where={"kind": []})["count"].item() == 0


def test_values_are_bound_and_an_absent_member_is_named(sales):
    awkward = "web' or '1'='1"
    found = sales.query("count", where={"channel": awkward})
    assert found["count"].item() == 0
    assert "web" not in found.attrs["sql"]
    assert list(found.attrs["parameters"].values()) == [awkward]
    assert sales.query("count", where={"region": ["north", "suoth"]}).attrs["notes"] == [
        'region has no member "suoth". The closest is "south".'
    ]


def test_the_sql_shown_gives_the_answer_and_joins_only_what_it_reads(shop, sales):
    found = sales.query("net_amount", "kind", {"channel": "web"})
    again = shop.db.execute(found.attrs["sql"], found.attrs["parameters"]).fetchall()
    assert [list(row[1:]) for row in again] == found.to_numpy().tolist()
    assert re.findall(r"JOIN (\S+)", found.attrs["sql"]) == ["core.dim_products"]


def test_the_month_after_an_empty_one_is_compared_with_nothing_sold(shop, sales):
    counts = shop.orders["month"].value_counts()
    found = sales.query("count", "month", "month=2025-05..2025-06", change=True)
    assert found.iloc[:, :3].to_numpy().tolist() == [
        ["2025-05", 0, counts["2025-04"]],
        ["2025-06", counts["2025-06"], 0],
    ]
    assert any("last month is partial" in note for note in found.attrs["notes"])


def test_a_period_is_not_compared_with_zero_across_a_configured_calendar_level(sales):
    found = sales.query("count", ["fiscal_year", "month"], "month=2025-04", change=True)
    assert len(found) == 1
    assert pd.isna(found["count_previous"].item())


def test_the_top_rows_of_a_pivot_have_the_highest_totals(shop, sales):
    found = sales.query("count", "product", pivot="year", top=2)
    assert list(found.columns) == ["product", "2024", "2025", "2026"]
    assert list(found["product"]) == list(shop.orders["product"].value_counts().index[:2])


def test_the_subscribers_of_a_month_are_those_of_its_rows(shop):
    contracts = liftmart.cube("contracts", shop.db)
    rows = contracts.rows("month=2025-06")
    figures = contracts.query(["subscriptions", "started", "ended"], where="month=2025-06")
    assert list(figures.iloc[0]) == [
        (rows["moment"] == kind).sum() for kind in ("running", "started", "ended")
    ]


def test_a_subscriber_change_looks_past_the_slice(shop):
    contracts = liftmart.cube("contracts", shop.db)
    months = contracts.query("subscribers", "month").set_index("month")["subscribers"]
    found = contracts.query("subscribers", "quarter", "year=2026", change=True)
    assert found.iloc[0, :3].tolist() == ["2026-Q1", months["2026-02"], months["2025-12"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sale --measure count", 'no cube "sale". The closest is "sales"'),
        ("sales --measure net_amuont", 'The closest is "net_amount"'),
        ("sales --by regoin", 'The closest is "region"'),
        ("sales --by name", 'no level "name"'),
        ("sales --where region", "is not a condition"),
        ("sales --where month=2025-13", "Give a period"),
        ("sales --where quantity=lots", "Give a number"),
        ("sales --by kind --change", "needs a time level"),
        ("sales --top 3", "needs a level to rank"),
        ("sales --by day --drill-down time", "no level below day"),
        ("sales --drill-down plaec", 'The closest is "place"'),
        ("sales --rows --by kind", "--rows goes with"),
    ],
)
def test_mistakes_get_a_message(shop, arguments, message):
    result = run(shop, *arguments.split())
    assert result.exit_code
    assert message in result.stderr


def test_the_command_answers_and_shows_its_sql(shop):
    words = "sales --measure count customers --by year kind --where year=2026 --sql --format json"
    result = run(shop, *words.split())
    rows = shop.orders.query("year == 2026 and kind == 'food'")
    expected = {"year": 2026, "kind": "food", "count": len(rows), "customers": rows["customer"].nunique()}
    assert expected in json.loads(result.stdout)
    assert "$value_1 = 2026-01-01" in result.stderr
    assert "year > quarter > month > day" in run(shop, "sales").stdout
    assert "contracts" in run(shop).stdout
    assert len(json.loads(run(shop, "sales", "--rows", "--limit", "3", "--format", "json").stdout)) == 3


def test_the_command_loads_no_heavy_library(shop):
    script = "import sys; from liftmart.cli import main; main(standalone_mode=False); print(*sys.modules)"
    words = ["cube", "sales", "--by", "month", "--where", "year=2025", "--where", "net_amount>1.5"]
    done = subprocess.run(
        [sys.executable, "-c", script, *words], cwd=shop.folder, capture_output=True, text=True, check=True
    )
    assert "2025-01" in done.stdout
    assert not {"pandas", "numpy", "pydantic", "jinja2", "sqlalchemy"} & set(done.stdout.split())
