"""Drivers and the regional view, against pandas and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from liftmart_marts.descriptive import drivers
from tests.projects import build, frame, rows, write_project

CONFIG = """
    [sources.crm]
    role = "customers"
    path = "crm.csv"
    customer = "id"
    [sources.zones]
    role = "lookup"
    origin = "external"
    path = "zones.csv"
    key = "Zone"
    joins = "crm.zone"
    [sources.survey]
    role = "lookup"
    origin = "external"
    path = "survey.csv"
    key = "County"
    joins = "zones.County"
    [targets.churn]
    kind = "column"
    column = "left"
    [targets.spend]
    kind = "column"
    column = "spend"
"""
LOOKUPS = {
    "zones.csv": "Zone,County,Population,Income\nA,North,1000,10\nB,North,3000,20\n"
    "C,South,2000,30\nEmpty,South,500,40\n",
    "survey.csv": "County,Network Score\nNorth,6.5\nSouth,8\n",
}


def customers(count=1000):
    random = np.random.default_rng(0)
    plan = random.choice(["basic", "plus", "o'max"], count)
    people = pd.DataFrame(
        {
            "id": [f"c{number}" for number in range(count)],
            "plan": plan,
            "age": np.where(random.random(count) < 0.1, np.nan, random.integers(18, 90, count)),
            "device": [f"model {number}" for number in random.integers(0, 25, count)],
            "zone": random.choice(["A", "B", "C", "Unlisted", None], count, p=[0.3, 0.3, 0.36, 0.02, 0.02]),
            "left": (random.random(count) < np.where(plan == "basic", 0.3, 0.1)).astype(int),
            "spend": (1e7 + random.normal(np.where(plan == "plus", 2, 0), 5)).round(2),
            "perk": ["rare", *random.choice(["a", "b"], count - 1)],
        }
    )
    people.loc[0, "left"] = 0
    return people


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("drivers"), CONFIG, {"crm.csv": customers(), **LOOKUPS})
    build(folder, "marts.drivers", "marts.regions")
    return folder


def bins(project, target, feature):
    query = f"from marts.drivers where target = '{target}' and feature = '{feature}' order by bin_number"
    return frame(project, query).set_index("bin")


def test_rates_intervals_and_information_value(project):
    found = bins(project, "churn", "plan").sort_index()
    counts = customers().groupby("plan").left.agg(["sum", "count"])
    low, high = proportion_confint(counts["sum"], counts["count"], method="wilson")
    stayed = counts["count"] - counts["sum"]
    left, stayed = counts["sum"] / counts["sum"].sum(), stayed / stayed.sum()
    assert found.outcome.tolist() == pytest.approx((counts["sum"] / counts["count"]).tolist())
    assert [*found.outcome_low, *found.outcome_high] == pytest.approx([*low, *high])
    assert found.information_value.tolist() == pytest.approx(
        [((left - stayed) * np.log(left / stayed)).sum()] * 3
    )
    assert set(found.feature_rank) == {1}


def test_a_bin_without_cases_has_finite_evidence_against(project):
    assert -0.5 < bins(project, "churn", "perk").weight_of_evidence["rare"] < 0


def test_numbers_fall_in_tenths_that_split_no_value(project):
    people, found = customers(), bins(project, "churn", "age")
    assert found.index[-1] == "(missing)"
    assert found.customer_count.iloc[-1] == people.age.isna().sum()
    assert len(found) == 11
    for row in found[:-1].itertuples():
        inside = people[people.age.between(row.min_value, row.max_value)]
        assert (row.customer_count, row.positive_count) == (len(inside), inside.left.sum())
        assert row.Index == f"{row.min_value:g} to {row.max_value:g}"
        assert 70 < len(inside) < 110


def test_rare_values_are_pooled_and_nobody_is_lost(project):
    assert bins(project, "churn", "device").index[10:].tolist() == ["(other)"]
    assert rows(
        project, "select distinct sum(customer_count) from marts.drivers group by target, feature"
    ) == [(1000,)]


def test_an_amount_gets_means(project):
    found = bins(project, "spend", "plan").sort_index()
    spend = customers().groupby("plan").spend
    assert found.outcome.tolist() == pytest.approx(spend.mean().tolist(), abs=1e-5)
    assert (found.outcome_high - found.outcome).tolist() == pytest.approx(
        (1.959964 * spend.sem()).tolist(), abs=1e-5
    )
    assert found.information_value.isna().all()


def test_a_dated_target_counts_a_capped_sample_of_customers_once(tmp_path, monkeypatch):
    monkeypatch.setattr(drivers, "MOST_CUSTOMERS", 60)
    random = np.random.default_rng(1)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 240, 900), "D")
    config = """
        as_of = 2024-08-15
        [sources.orders]
        role = "events"
        path = "orders.csv"
        customer = "customer"
        time = "day"
        [targets.lapse]
        kind = "inactivity"
        source = "orders"
        horizon = "1 month"
        active_within = "2 months"
    """
    orders = pd.DataFrame({"customer": random.integers(0, 100, 900), "day": days})
    build(write_project(tmp_path, config, {"orders.csv": orders}), "marts.drivers")
    query = "select distinct cutoff_date::varchar, sum(customer_count) from marts.drivers group by feature, cutoff_date"
    assert rows(tmp_path, query) == [("2024-07-01", 60)]


def test_regions_add_population_once_and_weight_the_scores(project):
    people = customers()
    found = frame(project, "from marts.regions where level = 'county'").set_index("area")
    north, south = people[people.zone.isin(["A", "B"])], people[people.zone == "C"]
    assert found.index.tolist() == ["North", "South", "Unknown"]
    assert found.population[:2].tolist() == [4000, 2500]
    assert found.penetration[:2].tolist() == pytest.approx([len(north) / 4000, len(south) / 2500])
    assert found.outcome_rate[:2].tolist() == pytest.approx([north.left.mean(), south.left.mean()])
    assert found.mean_income[:2].tolist() == [17.5, 32]
    assert found.mean_network_score[:2].tolist() == [6.5, 8]
    assert set(found.outcome) == {"churn"}


def test_each_level_holds_every_customer_and_every_area(project):
    totals = rows(project, "select level, sum(customer_count) from marts.regions group by 1 order by 1")
    assert totals == [("county", 1000), ("zone", 1000)]
    assert rows(project, "select penetration, outcome_rate from marts.regions where area = 'Empty'") == [
        (0, None)
    ]


def test_regional_churn_follows_a_years_opening_subscribers(tmp_path):
    config = f"""
    as_of = 2025-03-01
    {CONFIG.partition("[targets")[0]}
    [sources.contracts]
    role = "subscriptions"
    path = "contracts.csv"
    customer = "id"
    start = "start"
    end = "end"
    """
    files = {
        "crm.csv": "id,zone\nstays,A\nleaves,A\nlong_gone,A\nnewcomer,A\n",
        "contracts.csv": "id,start,end\nstays,2023-01-01,2025-06-01\nleaves,2023-01-02,2024-06-01\n"
        "long_gone,2023-01-03,2023-05-01\nnewcomer,2024-08-01,\n",
    }
    build(write_project(tmp_path, config, {**files, **LOOKUPS}), "marts.regions")
    columns = "customer_count, subscriber_count, penetration, base_count, outcome_count"
    assert rows(tmp_path, f"select {columns} from marts.regions where area = 'A'") == [(4, 2, 0.002, 2, 1)]
