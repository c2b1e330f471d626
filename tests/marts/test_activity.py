"""RFM, cohorts and customer_360 from events."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from tests.projects import build, frame, rows, write_project

CONFIG = """
    as_of = 2024-10-16
    [sources.crm]
    role = "customers"
    path = "crm.csv"
    customer = "customer"
    [sources.orders]
    role = "events"
    path = "orders.csv"
    customer = "customer"
    time = "day"
    derive = { line_total = "quantity * price" }
    [sources.readings]
    role = "events"
    path = "readings.csv"
    customer = "customer"
    time = "day"
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    random, count = np.random.default_rng(0), 700
    orders = pd.DataFrame(
        {
            "customer": [f"c{n}" if n else None for n in random.geometric(0.01, count) - 1],
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 310, count), "D"),
            "quantity": random.integers(-1, 4, count),
            "price": [Decimal(price) for price in random.choice(["0.10", "4.99"], count)],
        }
    )
    orders = pd.concat([orders, orders[:100]], ignore_index=True)
    readings = pd.DataFrame(
        [(f"c{n}", f"2024-{month:02}-05") for n in range(1, 9) for month in range(1, 11)],
        columns=["customer", "day"],
    )
    crm = pd.DataFrame(
        {"customer": [f"c{n}" for n in range(1, 900)], "Tenure Days": 7, "orders_count": "many"}
    )
    folder = tmp_path_factory.mktemp("shop")
    build(write_project(folder, CONFIG, {"orders.csv": orders, "readings.csv": readings, "crm.csv": crm}))
    known = orders[orders.customer.notna() & (orders.day < "2024-10-16")]
    return folder, known.assign(total=known.quantity * known.price, month=known.day.dt.month)


def test_rfm_equals_pandas(shop):
    folder, orders = shop
    found = frame(folder, "from marts.rfm where source = 'orders'").set_index("customer_id")
    by_customer = orders.groupby("customer")
    assert found.frequency.to_dict() == by_customer.day.nunique().to_dict()
    assert (
        found.recency_days.to_dict() == (pd.Timestamp("2024-10-16") - by_customer.day.max()).dt.days.to_dict()
    )
    money = dict(rows(folder, "select customer_id, monetary from marts.rfm where measure = 'line_total'"))
    assert money == by_customer.total.sum().to_dict()
    for name, values in [
        ("recency", -found.recency_days),
        ("frequency", found.frequency),
        ("monetary", found.monetary),
    ]:
        assert not values.is_unique
        assert found[f"{name}_score"].tolist() == (1 + 5 * (values.rank() - 0.5) // len(values)).tolist()


def test_segments_follow_the_scores_and_keep_the_total(shop):
    folder, orders = shop
    query = "select distinct segment from marts.rfm where source = 'orders' and "
    for scores, segment in [
        ("recency_score = 5 and frequency_score = 5 and monetary_score = 5", "Champions"),
        ("recency_score = 5 and frequency = 1", "New"),
        ("recency_score <= 2 and frequency_score >= 4 and monetary_score >= 4", "Cannot lose"),
        ("recency_score = 1 and frequency = 1 and monetary_score < 3", "Lost"),
    ]:
        assert rows(folder, query + scores) == [(segment,)]
    totals = rows(
        folder, "select sum(customer_count), sum(monetary) from marts.rfm_segments where source = 'orders'"
    )
    assert totals == [(orders.customer.nunique(), orders.total.sum())]


def test_a_monthly_feed_without_money_is_marked_and_scored_alike(shop):
    query = (
        "select distinct measure, recency_score, frequency_score, monetary_score, is_scheduled from marts.rfm"
    )
    assert rows(shop[0], f"{query} where source = 'readings'") == [(None, 3, 3, None, True)]
    assert rows(shop[0], "select distinct source from marts.rfm where not is_scheduled") == [("orders",)]


def test_cohorts_equal_pandas_and_leave_out_the_partial_month(shop):
    folder, orders = shop
    cohort = orders.groupby("customer").month.transform("min")
    expected = []
    for first in sorted(set(cohort) - {10}):
        members = orders[cohort == first]
        for month in range(first, 10):
            active = members[members.month == month]
            expected.append(
                (
                    first,
                    month - first,
                    members.customer.nunique(),
                    active.customer.nunique(),
                    active.total.sum(),
                )
            )
    columns = "month(cohort_month), month_number, cohort_size, active_count, amount"
    assert rows(folder, f"select {columns} from marts.cohorts where source = 'orders'") == expected


def test_customer_360_leaves_the_users_names_alone(shop):
    folder, orders = shop
    found = frame(folder, "from marts.customer_360").set_index("customer_id")
    assert set(found.tenure_days) == {7}
    assert set(found.orders_count) == {"many"}
    assert (
        found.computed_orders_count[found.computed_orders_count > 0].to_dict()
        == orders.customer.value_counts().to_dict()
    )
    assert rows(folder, "select sum(orders_line_total) from marts.customer_360") == [(orders.total.sum(),)]


def test_corrections_late_rows_and_a_later_day_reach_the_totals(tmp_path):
    config = """
        as_of = {}
        [sources.orders]
        role = "events"
        path = "orders_*.csv"
        customer = "customer"
        time = "day"
        key = "id"
    """
    header, query = (
        "id,customer,day,amount\n",
        "select month(month), amount from marts.activity_orders order by 1",
    )
    first = "1,a,2024-01-05,1.00\n2,a,2024-02-05,2.00\n3,a,2024-03-05,4.00\n4,a,2024-03-20,8.00\n"
    build(write_project(tmp_path, config.format("2024-03-10"), {"orders_1.csv": header + first}))
    assert rows(tmp_path, query) == [(1, 1), (2, 2), (3, 4)]
    second = "1,a,2024-02-06,16.00\n5,a,2024-04-02,32.00\n"
    build(write_project(tmp_path, config.format("2024-04-10"), {"orders_2.csv": header + second}))
    assert rows(tmp_path, query) == [(2, 18), (3, 12), (4, 32)]


def test_money_is_the_main_amount_at_any_size(tmp_path):
    columns = {
        "shop": {"Discount Amount": [0.25, 0.5], "Total": [10, 20]},
        "refunds": {"latitude": [51.5, 48.9], "refund_amount": [1, 2]},
        "reviews": {"rating": [4.5, 3.5]},
        "tokens": {"amount": [3 * 10**17, 10**17]},
        "meters": {"amount": [9.99e99, 2.5]},
        "loans": {"principal": [90_000_000, 90_000_000]},
    }
    config = "".join(
        f'[sources.{name}]\nrole = "events"\npath = "{name}.csv"\ncustomer = "customer"\ntime = "day"\n'
        for name in columns
    )
    config += 'derive = { amount = "principal::decimal(38, 30)" }'
    files = {
        f"{name}.csv": pd.DataFrame({"customer": "a", "day": ["2024-01-05", "2024-02-05"], **values})
        for name, values in columns.items()
    }
    build(write_project(tmp_path, config, files), "marts.rfm_segments", "marts.cohorts")
    assert rows(tmp_path, "select source, measure, mean_monetary from marts.rfm_segments") == [
        ("loans", "amount", 180_000_000),
        ("meters", "amount", 2.5),
        ("refunds", "refund_amount", 3),
        ("reviews", None, None),
        ("shop", "total", 30),
        ("tokens", "amount", 4 * 10**17),
    ]
