"""Kaplan-Meier curves, against lifelines."""

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter

from tests.projects import build, frame, rows, write_project

AS_OF = pd.Timestamp("2025-01-01")
SETTLED = AS_OF - pd.Timedelta(days=30)
CONFIG = """
    as_of = 2025-01-01
    [sources.contracts]
    role = "subscriptions"
    path = "contracts.csv"
    customer = "customer"
    start = "start"
    end = "end"
    categories = ["plan"]
    [sources.crm]
    role = "customers"
    path = "crm.csv"
    customer = "customer"
"""


def lives(count=1200):
    random = np.random.default_rng(0)
    start = pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 1461, count), "D")
    plan = random.choice(["basic", "it's plus"], count)
    stay = 1 + random.exponential(np.where(plan == "basic", 400, 900)).astype(int)
    return pd.DataFrame(
        {
            "customer": [f"c{number}" for number in range(count)],
            "start": start,
            "end": start + pd.to_timedelta(stay, "D"),
            "plan": plan,
            "channel": random.choice(["shop", "web"], count),
        }
    )


def built(folder, people, config=CONFIG, crm=None):
    crm = people[["customer", "channel"]] if crm is None else crm
    write_project(folder, config, {"contracts.csv": people.drop(columns="channel"), "crm.csv": crm})
    build(folder, "marts.survival", "marts.subscriber_bridge", "marts.cohorts")
    return frame(folder, "from marts.survival")


def assert_is_lifelines(curve, people, watched_from=None):
    duration = (people.end.clip(upper=SETTLED) - people.start).dt.days
    entry = (watched_from - people.start).dt.days.clip(lower=0) if watched_from is not None else 0 * duration
    seen = duration > entry
    duration, entry, has_churned = duration[seen], entry[seen], (people.end <= SETTLED)[seen]
    fitted = KaplanMeierFitter().fit(duration, has_churned, entry=entry)
    days = curve.tenure_days.to_numpy()
    interval = fitted.confidence_interval_.asof(days).to_numpy()
    assert len(days) > 24
    assert curve.survival.to_numpy() == pytest.approx(fitted.predict(days).to_numpy())
    assert curve[["survival_low", "survival_high"]].to_numpy() == pytest.approx(interval)
    assert curve.at_risk_count.tolist()[1:] == [((entry < day) & (day <= duration)).sum() for day in days[1:]]
    assert set(curve.customer_count) == {seen.sum()}


def test_every_segment_equals_lifelines(tmp_path):
    people = lives()
    curves = built(tmp_path, people)
    assert set(zip(curves.attribute, curves.is_known_in_time, strict=True)) == {
        ("all", True),
        ("plan", True),
        ("channel", False),
    }
    for (attribute, segment), curve in curves.groupby(["attribute", "segment"]):
        assert_is_lifelines(curve, people if attribute == "all" else people[people[attribute] == segment])


def test_an_extract_without_early_leavers_is_not_flattered(tmp_path):
    everyone = lives()
    people = everyone[everyone.end >= "2024-01-01"]
    curve = built(tmp_path, people).query("attribute == 'all'")
    assert_is_lifelines(curve, people, watched_from=people.end.min() - pd.Timedelta(days=1))
    truth = ((everyone.end - everyone.start).dt.days > 365).mean()
    year = curve.set_index("tenure_months").loc[12]
    assert year.survival_low < truth < year.survival_high
    query = "select max(month) < '2024-02-01', count(churn_rate) from marts.subscriber_bridge where is_survivors_only"
    assert rows(tmp_path, query) == [(True, 0)]
    assert rows(tmp_path, "select year(min(cohort_month)) from marts.cohorts") == [(2024,)]


def test_a_minimum_term_is_not_taken_for_missing_leavers(tmp_path):
    people = lives()
    people["end"] += pd.Timedelta(days=365)
    assert_is_lifelines(built(tmp_path, people).query("attribute == 'all'"), people)


def test_a_dated_attribute_counts_from_its_first_extract(tmp_path):
    people = lives()
    first = people[(people.start < "2023-01-01") & (people.end > "2023-01-01")].assign(taken="2023-01-01")
    # Moving to the shop later must not move their earlier life there.
    later = first.assign(taken="2024-01-01", channel="shop")
    crm = pd.concat([first, later])[["customer", "channel", "taken"]]
    curves = built(tmp_path, people, CONFIG + '    time = "taken"\n', crm)
    web = curves.query("attribute == 'channel' and segment == 'web'")
    assert_is_lifelines(web, first[first.channel == "web"], watched_from=pd.Timestamp("2023-01-01"))


def test_the_customers_columns_may_share_our_names(tmp_path):
    people = lives()
    crm = people[["customer", "channel"]].assign(start_date="2001-01-01", entry_day=500)
    curves = built(tmp_path, people, crm=crm)
    assert_is_lifelines(curves.query("segment == 'web'"), people[people.channel == "web"])


def test_a_plan_that_closed_before_ends_are_known_has_no_curve(tmp_path):
    people = lives()
    people.loc[people.start < "2022-01-01", "plan"] = "legacy"
    curves = built(tmp_path, people[people.end >= "2024-01-01"])
    assert set(curves.query("attribute == 'plan'").segment) == {"basic", "it's plus"}
