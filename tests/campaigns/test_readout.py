import shutil

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from tests.campaigns.company import configure, edit, read, succeed, table
from tests.projects import build, frame, rows, write_project

FAILED = "select check_name from meta.checks where not has_passed"


def let_january_happen(folder, chance):
    """End contracts in the campaign's month with `chance(scores)`, and return the scores with who left."""
    arms = "select customer_id, is_control from marts.campaign_members"
    scores = frame(
        folder,
        f"from marts.scores left join ({arms}) using (customer_id) order by customer_id",
    )
    scores["is_contacted"] = scores.is_control.eq(False).fillna(False).astype(bool)
    scores["left"] = np.random.default_rng(1).random(len(scores)) < chance(scores)
    contracts = read(folder / "raw/contracts.csv")
    contracts.loc[contracts["Customer ID"].isin(scores.customer_id[scores.left]), "End"] = "2026-01-20"
    contracts.to_csv(folder / "raw/contracts.csv", index=False)
    return scores


@pytest.fixture(scope="module")
def matured(drawn, tmp_path_factory):
    folder = shutil.copytree(drawn, tmp_path_factory.mktemp("later") / "company")
    scores = let_january_happen(folder, lambda s: np.where(s.is_contacted, 1, 4) * s.score)
    edit(folder, "as_of = 2026-01-01", "as_of = 2026-03-03")
    build(folder)
    return folder, scores


def test_there_is_no_verdict_until_horizon_and_grace_have_closed(company):
    let_january_happen(company, lambda scores: scores.score)
    edit(company, "as_of = 2026-01-01", "as_of = 2026-03-02")
    build(company, "marts.campaign_results", may_retrain=False)
    result = table(company, "campaign", "readout", "winter")
    assert result.status.tolist() == ["waiting"]
    assert result[["effect", "verdict"]].isna().all(axis=None)
    assert "complete up to 2026-03-03" in succeed(company, "campaign", "readout", "winter").output


def test_the_readout_matches_scipy(matured):
    folder, scores = matured
    treated, control = scores[scores.is_contacted], scores[scores.is_control.eq(True).fillna(False)]
    test = stats.ttest_ind(treated.left * 1.0, control.left * 1.0, equal_var=False)
    result = table(folder, "campaign", "readout", "winter")
    whole, deciles = result.iloc[0], result[1:]
    assert [whole.low, whole.high] == pytest.approx(test.confidence_interval())
    assert whole.saved == pytest.approx(420 * (control.left.mean() - treated.left.mean()))
    assert (whole.verdict, whole.is_as_designed) == ("helped", True)
    value = read(folder / "raw/crm.csv").set_index("Customer ID").Fee * 10
    lost, lost_anyway = ((arm.left * arm.customer_id.map(value)).mean() for arm in (treated, control))
    assert whole.projected_margin == pytest.approx(
        420 * (lost_anyway - lost - 2) - 10 * (~treated.left).sum()
    )
    assert np.isnan(whole.observed_margin)
    assert deciles.decile.tolist() == list(range(1, 11))
    assert deciles.saved.sum() == pytest.approx(whole.saved)
    assert "contacted: helped" in succeed(folder, "campaign", "readout", "winter").output


def test_past_scores_are_kept_and_judged_with_the_contacted_apart(matured, drawn):
    folder, scores = matured
    kept = "select customer_id, score from marts.score_history where score_date = '2026-01-01' order by 1"
    assert rows(folder, kept) == rows(drawn, "select customer_id, score from marts.scores order by 1")
    found = frame(folder, "from monitoring.performance").set_index("segment")
    alone, contacted = scores[~scores.is_contacted], scores[scores.is_contacted]
    weight = np.where(alone.is_control.notna(), 600 / 180, 1)
    assert found.auc["not contacted"] == pytest.approx(
        roc_auc_score(alone.left, alone.score, sample_weight=weight)
    )
    assert found.auc["contacted"] == pytest.approx(roc_auc_score(contacted.left, contacted.score))
    assert found.backtest_auc["contacted"] == rows(drawn, "select auc from evaluation.summary")[0][0]
    assert ("lift_has_not_decayed",) not in rows(folder, FAILED)


def test_decay_and_drift_warn_and_a_failed_run_keeps_no_scores(company):
    assert rows(company, FAILED) == []
    let_january_happen(company, lambda scores: np.where(scores.decile > 3, 0.9, 0.02))
    edit(company, "as_of = 2026-01-01", "as_of = 2026-02-01")
    check = company / "sql/checks/never.sql"
    check.parent.mkdir(parents=True)
    check.write_text("select count(*) from marts.score_history")
    with pytest.raises(Exception, match="never"):
        build(company, may_retrain=False)
    check.unlink()
    edit(company, "as_of = 2026-02-01", "as_of = 2026-03-03")
    build(company, may_retrain=False)
    dates = rows(company, "select distinct score_date::varchar from marts.score_history order by 1")
    assert dates == [("2026-01-01",), ("2026-03-03",)]
    warnings = {name for (name,) in rows(company, FAILED)}
    assert warnings >= {"lift_has_not_decayed", "scores_have_not_drifted", "features_have_not_drifted"}


def test_past_campaigns_are_read_out_from_each_customers_own_date(tmp_path):
    config = """
        as_of = 2026-04-01
        [sources.orders]
        role = "events"
        path = "orders.csv"
        customer = "who"
        time = "day"
        regular = false
        [sources.mail]
        role = "contacts"
        path = "mail.csv"
        customer = "who"
        time = "day"
        campaign = "name"
        arm = "arm"
        control = "none"
        [targets.spend]
        kind = "amount"
        source = "orders"
        measure = "margin"
        horizon = "10 days"
        economics = { value = 1, save_rate = 0.1, contact_cost = 1 }
    """
    orders = """
        who,day,margin
        a,2026-01-01,99
        a,2026-02-01,10
        a,2026-02-11,99
        b,2026-02-04,99
        b,2026-02-14,6
        c,2026-02-02,3
        c,2026-03-02,5
    """
    mail = """
        who,day,name,arm
        a,2026-02-01,test,offer
        a,2026-02-08,test,offer
        b,2026-02-05,test,offer
        c,2026-02-01,test,None
        d,2026-02-01,test,none
        c,2026-03-01,blast,offer
        d,2026-03-01,blast,offer
        c,2026-03-23,open,offer
        c,2025-12-01,ancient,offer
    """
    build(write_project(tmp_path, config, {"orders.csv": orders, "mail.csv": mail}), "marts.campaign_results")
    found = frame(tmp_path, "from marts.campaign_results").set_index("campaign")
    assert found.status.to_dict() == {
        "test": "complete",
        "blast": "complete",
        "open": "waiting",
        "ancient": "no data",
    }
    assert found.loc["test", ["mean", "control_mean", "saved", "observed_margin"]].tolist() == [
        8,
        1.5,
        13,
        11,
    ]
    assert found.loc["blast", "mean"] == 2.5
    assert np.isnan(found.effect["blast"])
    assert "not an effect" in succeed(tmp_path, "campaign", "readout", "blast").output


def test_uplift_finds_whom_past_campaigns_changed(company):
    generator = np.random.default_rng(2)
    contracts, crm = read(company / "raw/contracts.csv"), read(company / "raw/crm.csv")
    offers = []
    for day, share in (("2025-08-01", 0.5), ("2025-10-01", 0.2)):
        is_in, is_control = contracts.End.fillna("9") >= day, generator.random(len(crm)) < share
        # The offer drives away those who pay least.
        leaves = is_in & ~is_control & (crm.Fee == 10) & (generator.random(len(crm)) < 0.5)
        contracts.loc[leaves, "End"] = day[:-1] + "9"
        arms = np.where(is_control, "control", "offer")
        offers.append(pd.DataFrame({"id": crm["Customer ID"], "day": day, "name": day, "arm": arms})[is_in])
    contracts.to_csv(company / "raw/contracts.csv", index=False)
    pd.concat(offers).to_csv(company / "raw/offers.csv", index=False)
    source = 'role="contacts"\npath="raw/offers.csv"\ncustomer="id"\ntime="day"\ncampaign="name"\narm="arm"'
    configure(company, f'[sources.offers]\n{source}\ncontrol="control"')
    build(company)
    shares = frame(
        company, "select avg(is_treated::int) as share from marts.uplift_training group by campaign"
    ).share
    assert shares.max() - shares.min() < 0.005
    assert rows(company, "select verdict from evaluation.uplift") == [("better than random",)]
    assert rows(company, "select uplift_high < 0 from evaluation.uplift_deciles where decile = 10") == [
        (True,)
    ]
    trained = "select built_at from meta.tables where table_name = 'evaluation.uplift_predictions'"
    before = rows(company, trained)
    succeed(company, "campaign", "create", "kind", "--size", 50, "--rank-by", "uplift", "--allow-overlap")
    listed = read(company / "campaigns/kind.xlsx")
    assert listed.uplift.is_monotonic_decreasing
    assert (listed.value > 100).all()
    assert rows(company, trained) == before
