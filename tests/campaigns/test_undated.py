"""Targets of the kind `column`."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from liftmart_marts.campaigns.terms import is_loss
from liftmart_warehouse.config import Config
from tests.campaigns.company import read, removed, succeed, table
from tests.projects import build, frame, rows, write_project
from tests.public_data import public_data

CONFIG = """
    [sources.customers]
    role = "customers"
    path = "customers.csv"
    customer = "Email"
    personal = ["Email"]
    [targets.left]
    kind = "column"
    column = "Churn"
    models = ["logistic"]
"""


def test_a_campaign_needs_no_economics_and_waits_for_a_later_file(tmp_path):
    generator = np.random.default_rng(0)
    risk = generator.random(900).round(2)
    people = pd.DataFrame({"Email": [f"p{n}@example.com" for n in range(900)], "Risk": risk})
    people["Churn"] = np.where(
        np.arange(900) >= 500, "", np.where(generator.random(900) < 0.2 + risk / 3, "Yes", "No")
    )
    build(write_project(tmp_path, CONFIG, {"customers.csv": people}))
    assert removed(tmp_path)["already has the outcome (Churn)"] == (people.Churn == "Yes").sum()
    said = succeed(tmp_path, "campaign", "create", "first", "--target", "left", "--size", 700).output
    assert "goal is taken to be to lower" in said
    listed = read(tmp_path / "campaigns/first.xlsx").customer_id
    assert len(listed) == 630
    assert set(listed) <= set(people.Email[people.Churn != "Yes"])
    assert "Too early" in succeed(tmp_path, "campaign", "readout", "first").output
    assert removed(tmp_path)["in a running campaign"] == 700

    # The call centre fills in only those whom it called.
    people.loc[people.Email.isin(listed), "Churn"] = np.where(generator.random(630) < 0.15, "Yes", "No")
    people.to_csv(tmp_path / "customers.csv", index=False)
    build(tmp_path)
    result = table(tmp_path, "campaign", "readout", "first").iloc[0]
    assert not result.is_as_designed
    assert pd.isna(result.verdict)

    people.loc[people.Churn == "", "Churn"] = "Yes"
    people.to_csv(tmp_path / "customers.csv", index=False)
    build(tmp_path)
    result = table(tmp_path, "campaign", "readout", "first").iloc[0]
    assert (result.treated_count, result.control_count, result.verdict) == (630, 70, "helped")
    assert result["mean"] == pytest.approx((people.Churn[people.Email.isin(listed)] == "Yes").mean())
    assert "no date or horizon" in result.note
    # Only those who were scored before their label was known can judge the model.
    assert rows(tmp_path, "select customer_count from monitoring.performance where segment = 'everyone'") == [
        (400,)
    ]
    assert rows(tmp_path, "from marts.campaign_members where contains(customer_id, '@')") == []


@pytest.mark.parametrize(
    ("column", "positive", "goals", "expected"),
    [
        ("Churn Value", None, {}, True),
        ("Exited", "1", {}, True),
        ("Status", "Cancelled", {}, True),
        ("Churn", "No", {}, False),
        ("Retained", "0", {}, True),
        ("visit", None, {}, False),
        ("y", None, {"t": "lower"}, True),
    ],
)
def test_the_goal_follows_the_setting_or_else_the_name(column, positive, goals, expected):
    config = Config(
        sources={"c": {"name": "c", "role": "customers", "path": "c.csv"}},
        targets={"t": {"name": "t", "kind": "column", "column": column, "positive": positive}},
        campaigns={"goals": goals},
    )
    assert is_loss(config, config.targets["t"]) is expected


def test_hillstrom_gives_the_published_effects(tmp_path):
    [path] = public_data("hillstrom").glob("*.csv*")
    config = f"""
        [sources.customers]
        role = "customers"
        path = "{path}"
        [targets.spend]
        kind = "column"
        column = "spend"
        [campaigns.experiments.email]
        arm = "segment"
        control = "No E-Mail"
    """
    build(write_project(tmp_path, config), "marts.campaign_results")
    found = frame(tmp_path, "from marts.campaign_results").set_index("arm")
    assert found.effect.round(4).to_dict() == {"Mens E-Mail": 0.7698, "Womens E-Mail": 0.4244}
    spend = dict(list(pd.read_csv(path).groupby("segment").spend))
    for arm, row in found.iterrows():
        interval = stats.ttest_ind(spend[arm], spend["No E-Mail"], equal_var=False).confidence_interval()
        assert [row.low, row.high] == pytest.approx(interval)


PAST = """
    [sources.crm]
    role = "customers"
    path = "crm/*.csv"
    customer = "Id"
    {time}
    [sources.mail]
    role = "contacts"
    path = "mail.csv"
    customer = "Id"
    time = "Sent"
    campaign = "Name"
    arm = "Arm"
    control = "none"
    [targets.bought]
    kind = "column"
    column = "Bought"
"""


def test_a_past_campaign_gets_a_verdict_only_on_labels_from_after_the_contact(tmp_path):
    number = np.arange(400)
    is_mailed, ids = number < 200, [f"c{n}" for n in number]
    mail = {"Id": ids, "Sent": "2026-02-01", "Name": "spring", "Arm": np.where(is_mailed, "offer", "none")}
    crm = pd.DataFrame({"Id": ids, "Day": "2026-01-15", "Bought": number % np.where(is_mailed, 2, 10) == 0})

    def result(files, time='time = "Day"'):
        build(write_project(tmp_path, PAST.format(time=time), files), "marts.campaign_results")
        return frame(tmp_path, "from marts.campaign_results").iloc[0]

    undated = result({"mail.csv": pd.DataFrame(mail), "crm/1.csv": crm}, time="")
    assert undated.status == "no data"
    assert undated[["effect", "verdict"]].isna().all()
    assert "nothing shows" in undated.note
    assert table(tmp_path, "campaign", "list").status.tolist() == ["no data"]
    earlier = result({})
    assert earlier.status == "waiting"
    assert earlier[["effect", "verdict"]].isna().all()
    later = crm.assign(Day="2026-03-01")
    uneven = result({"crm/2.csv": later[:300]})
    assert (uneven.control_count, uneven.is_as_designed) == (100, False)
    assert pd.isna(uneven.verdict)
    whole = result({"crm/2.csv": later})
    assert (whole.verdict, whole.effect) == ("helped", pytest.approx(0.5 - 0.1))
