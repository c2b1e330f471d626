"""The bridges, cohorts and spells, against worked cases and a day-by-day count."""

from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from liftmart_marts.plan import plan_project
from liftmart_warehouse.building import Catalog
from liftmart_warehouse.database import in_memory
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.project import Project
from tests.projects import build, frame, rows, write_project

MARTS = ("marts.revenue_bridge", "marts.cohorts", "marts.customer_360", "marts.survival")


def source(name, more='amount = "fee"'):
    return f"""
[sources.{name}]
role = "subscriptions"
path = "{name}*.csv"
customer = "customer"
start = "start"
end = "end"
{more}
"""


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    contracts = """
        customer,start,end,fee
        steady,2024-01-10,2024-05-20,10.10
        upgrade,2024-01-15,2024-03-01,20.00
        upgrade,2024-03-01,,25.50
        overlap,2024-01-20,2024-02-12,30.00
        overlap,2024-02-10,,22.00
        mover,2024-01-05,2024-02-25,40.00
        mover,2024-03-05,,40.00
        returner,2024-01-02,2024-02-01,5.00
        returner,2024-04-01,,7.00
        trial,2024-02-03,2024-02-20,9.00
        void,2024-02-03,2024-02-03,99.00
        future,2024-06-01,,99.00
        Unknown,2024-02-01,,3.00
    """
    folder = tmp_path_factory.mktemp("worked")
    write_project(
        folder, "as_of = 2024-05-15" + source("contracts"), {"contracts.csv": contracts.rstrip(" ")}
    )
    build(folder, *MARTS)
    return folder


def test_subscriber_bridge_of_the_worked_case(worked):
    columns = "month(month), opening, new, reactivated, churned, closing, paused, resumed, lost, churn_rate"
    # May is partial, so it is left out.
    assert rows(worked, f"select {columns} from marts.subscriber_bridge") == [
        (1, 0, 5, 0, 0, 5, 0, 0, 0, None),
        (2, 5, 1, 0, 3, 3, 1, 0, 1, 0.2),
        (3, 3, 0, 1, 0, 4, 0, 1, 0, 0),
        (4, 4, 0, 1, 0, 5, 0, 0, 0, 0),
    ]
    assert rows(worked, "select month(month) from marts.subscriber_bridge where not is_settled") == [(4,)]


def test_revenue_bridge_of_the_worked_case(worked):
    columns = "opening, new, reactivated, expansion, contraction, churned, closing, paused, unassigned, arpu"
    expected = [
        "0 105.10 0 0 0 0 105.10 0 0 21.02",
        "105.10 0 0 0 8 45 52.10 40 3 17.37",
        "52.10 0 40 5.50 0 0 97.60 0 3 24.40",
        "97.60 0 7 0 0 0 104.60 0 3 20.92",
    ]
    found = rows(worked, f"select {columns} from marts.revenue_bridge")
    assert found == [tuple(map(Decimal, line.split())) for line in expected]
    retention = frame(worked, "from marts.revenue_bridge").net_revenue_retention
    assert retention[1:].tolist() == pytest.approx([92.10 / 105.10, 57.60 / 52.10, 1])


def test_cohorts_keep_the_paused_and_win_back_the_returned(worked):
    found = rows(
        worked, "select month(cohort_month), month_number, cohort_size, active_count from marts.cohorts"
    )
    assert found == [
        (1, 0, 5, 5),
        (1, 1, 5, 4),
        (1, 2, 5, 4),
        (1, 3, 5, 5),
        *((2, n, 1, 0) for n in range(3)),
    ]


def test_customer_360_ignores_what_lies_ahead(worked):
    query = (
        "select customer_id, is_subscribed, churn_date, tenure_days, recurring_amount from marts.customer_360"
    )
    found = {customer: tuple(rest) for customer, *rest in rows(worked, query)}
    assert found["steady"] == (True, None, 126, Decimal("10.10"))
    assert found["trial"] == (False, date(2024, 2, 20), 17, 0)
    assert found["returner"] == (True, None, 30 + 44, 7)
    assert found["future"] == (False, None, None, 0)
    assert "Unknown" not in found


@pytest.mark.parametrize("table", ["subscriber_bridge", "revenue_bridge"])
@pytest.mark.parametrize(
    ("check_name", "change"),
    [
        ("bridge_closes", "churned = churned + 1"),
        ("bridge_opens_where_it_closed", "opening = opening + 1, closing = closing + 1"),
    ],
)
def test_blocking_checks_catch_a_broken_bridge(worked, table, check_name, change):
    checks = plan_project(Project.load(worked)).tables[f"marts.{table}"].checks
    [check] = [check for check in checks if check.name == check_name]
    figures = "opening|new|reactivated|expansion|contraction|churned|closing"
    db = in_memory()
    db.register("bridge", frame(worked, f"select columns(*)::varchar from marts.{table}"))
    db.execute(f"""
        create schema marts;
        create table marts.{table} as
        select month::date as month, columns('^({figures})$')::decimal(9, 2)
        from bridge
    """)
    assert db.execute(check.query(Catalog())).fetchall() == []
    db.execute(f"update marts.{table} set {change} where month = '2024-03-01'")
    assert check.is_blocking
    assert date(2024, 3, 1) in [row[0] for row in db.execute(check.query(Catalog())).fetchall()]


def test_an_overwritten_contract_keeps_its_past_price(tmp_path):
    header = "id,customer,start,end,fee,loaded\n"
    files = {
        "contracts_1.csv": header + "1,a,2024-01-05,,10.00,2024-01-05\n2,b,2024-01-09,,20.00,2024-01-09\n",
        "contracts_2.csv": header + "1,a,2024-01-05,,12.00,2024-03-10\n",
        "contracts_3.csv": header
        + "1,a,2024-01-05,,15.00,2024-04-10\n2,b,2024-01-09,2024-03-20,20.00,2024-04-02\n",
    }
    settings = 'amount = "fee"\nkey = "id"\narrived = "loaded"'
    build(write_project(tmp_path, "as_of = 2024-05-01" + source("contracts", settings), files), MARTS[0])
    found = rows(tmp_path, "select expansion, churned, closing from marts.revenue_bridge")
    assert found == [(0, 0, 30), (0, 0, 30), (2, 20, 12), (3, 0, 15)]


def test_an_amount_that_is_no_number_is_explained(tmp_path):
    files = {"contracts.csv": "customer,start,end,fee\na,2024-01-05,,gold\nb,2024-02-05,,silver\n"}
    with pytest.raises(ProjectError, match=r"(?s)contracts.*fee"):
        build(write_project(tmp_path, source("contracts"), files), MARTS[0])


def test_less_than_a_month_gives_empty_bridges(tmp_path):
    files = {"contracts.csv": "customer,start,end\na,2024-01-05,\nb,2024-01-09,\n"}
    build(write_project(tmp_path, source("contracts", ""), files))
    assert rows(tmp_path, "from marts.subscriber_bridge") == rows(tmp_path, "from marts.cohorts") == []
    assert rows(tmp_path, "select count(*) from marts.customer_360 where is_subscribed") == [(2,)]


FAILED = "select check_name from meta.checks where not has_passed"


def test_an_extract_of_current_subscribers_has_no_churn_rate(tmp_path):
    contracts = [(f"c{n}", date(2022, 1, 1) + timedelta(5 * n), None, 10) for n in range(150)]
    build(write_project(tmp_path, source("contracts"), {"contracts.csv": as_file(contracts)}), *MARTS)
    assert rows(tmp_path, "select count(churn_rate), max(closing) from marts.subscriber_bridge") == [(0, 146)]
    assert rows(tmp_path, "from marts.survival") == rows(tmp_path, "from marts.cohorts") == []
    assert rows(tmp_path, FAILED) == [("leavers_are_in_the_extract",)]


@pytest.mark.parametrize(("early_days", "failed"), [(0, []), (1, [("renewals_leave_no_gap",)])])
def test_ends_that_are_last_days_of_service_get_a_warning(tmp_path, early_days, failed):
    contracts = [
        (customer, date(2024, month, 1), date(2024, month + 1, 1) - timedelta(early_days), 10)
        for customer in "abc"
        for month in range(1, 9)
    ]
    files = {"contracts.csv": as_file(contracts)}
    build(write_project(tmp_path, source("contracts"), files), "marts.subscriber_movements")
    assert [row for row in rows(tmp_path, FAILED) if row[0].startswith("renewals")] == failed


FIRST, AS_OF = date(2023, 1, 1), date(2024, 7, 1)


def tangled_contracts(seed):
    """Overlaps, touching contracts, gaps of every length and planned ends, often on the first of a month."""
    random = np.random.default_rng(seed)
    for customer in range(150):
        day = FIRST + timedelta(int(random.integers(0, 500)))
        for _ in range(random.integers(1, 5)):
            end = day + timedelta(int(random.integers(0, 200)))
            end = max(day, end.replace(day=1)) if random.random() < 0.3 else end
            yield (
                f"c{customer}",
                day,
                None if random.random() < 0.1 else end,
                Decimal(int(random.integers(100, 9999))) / 100,
            )
            day = max(FIRST, end + timedelta(int(random.choice([-20, 0, 0, 1, 9, 10, 11, 29, 30, 31, 90]))))


def as_file(contracts):
    return pd.DataFrame(contracts, columns=["customer", "start", "end", "fee"])


def prices_on(day, contracts):
    prices = {}
    for customer, start, end, fee in contracts:
        if start <= day and (end is None or day < end):
            prices[customer] = prices.get(customer, 0) + fee
    return prices


def test_two_sources_agree_with_a_plain_count(tmp_path):
    mobile, fibre = list(tangled_contracts(1)), [(*row[:3], round(row[3])) for row in tangled_contracts(2)]
    config = f"as_of = {AS_OF}" + source("mobile") + source("fibre")
    build(
        write_project(tmp_path, config, {"mobile.csv": as_file(mobile), "fibre.csv": as_file(fibre)}), *MARTS
    )
    query = """
        select month, people.closing, money.closing, money.churned, expansion, contraction,
            money.new + money.reactivated,
            (select sum(amount) from marts.cohorts where cohorts.month = people.month)
        from marts.subscriber_bridge as people join marts.revenue_bridge as money using (month) order by month
    """
    found = rows(tmp_path, query)
    assert len(found) == 18
    for month, *figures in found:
        last_day = (month + timedelta(31)).replace(day=1) - timedelta(1)
        before, after = prices_on(month - timedelta(1), mobile + fibre), prices_on(last_day, mobile + fibre)
        changes = [after[customer] - before[customer] for customer in before.keys() & after.keys()]
        assert figures == [
            len(after),
            sum(after.values()),
            sum(before[customer] for customer in before.keys() - after.keys()),
            sum(change for change in changes if change > 0),
            -sum(change for change in changes if change < 0),
            sum(after[customer] for customer in after.keys() - before.keys()),
            sum(after.values()),
        ]


def test_the_churn_rate_is_the_mean_label(tmp_path):
    target = (
        '[targets.churn]\nkind = "cancellation"\nsource = "contracts"\nhorizon = "1 month"\ngrace = "10 days"'
    )
    config = f"as_of = {AS_OF}" + source("contracts") + target
    write_project(tmp_path, config, {"contracts.csv": as_file(tangled_contracts(3))})
    build(tmp_path, "marts.subscriber_bridge", "marts.labels_churn")
    labels = rows(
        tmp_path, "select cutoff_date, count(*), sum(label) from marts.labels_churn group by 1 order by 1"
    )
    bridge = rows(tmp_path, "select month, opening, lost from marts.subscriber_bridge where is_settled")
    assert len(labels) >= 14
    assert bridge[-len(labels) :] == labels
