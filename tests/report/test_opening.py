"""The opening's sentences, against SQL."""

import re
import shutil

import duckdb
import pytest

from liftmart_marts.report.depth import Depths
from liftmart_marts.report.opening import _how_deep
from liftmart_marts.report.project_report import project_report
from liftmart_marts.report.quality import Quality, judge
from liftmart_marts.report.reader import Reader
from liftmart_warehouse.project import Project
from tests.projects import frame, rows
from tests.report.pages import answer_for, source_of, text_of


def test_it_says_who_how_good_and_how_deep(company):
    text = answer_for(company, "churn")
    best = frame(company, "from evaluation.summary where target = 'churn' and is_champion").iloc[0]
    [(listed,)] = rows(company, "select count(*) from marts.scores where target = 'churn'")
    [(contacts,)] = rows(
        company, "select contacts from marts.profit_curve where target = 'churn' and is_best"
    )
    assert f"ranks {listed:,} customers" in text
    assert f"about {listed * best.mean_actual:.0f} will leave within 2 months" in text
    interval = [float(end) for end in re.search(r"between (\S+) and (\S+)\.", text).groups()]
    assert interval == pytest.approx([best.top_decile_lift_low, best.top_decile_lift_high], abs=0.051)
    assert (f"or {contacts:,} customers" if contacts else "call nobody") in text


def test_an_amount_is_told_as_money(company):
    [(held,)] = rows(
        company,
        "select cum_capture from evaluation.deciles where target = 'profit' and model = 'linear' and decile = 1",
    )
    assert f"holds {held:.0%} of the total amount" in answer_for(company, "profit")


def test_rejected_rows_need_attention(company):
    [(rejected,)] = rows(company, "select count(*) from meta.rejects")
    [(read,)] = rows(company, "select sum(rows_read) from meta.loads where status = 'active'")
    assert f"{rejected} of {read:,} rows could not be read" in text_of(source_of(company))


def test_harm_and_decay_need_attention(company, tmp_path):
    with duckdb.connect(shutil.copyfile(company / "warehouse.duckdb", tmp_path / "copy.duckdb")) as db:
        db.execute(
            """
            update marts.campaign_results set verdict = 'harmed', campaign = 'Spring', note = 'Arms were mixed.'
            where target = 'churn' and start_date = (select min(start_date) from marts.campaign_results);
            update meta.checks set has_passed = false, failing_count = 1 where check_name = 'lift_has_not_decayed';
            insert into monitoring.performance by name
            select 'churn' as target, date '2026-06-01' as score_date, 'not contacted' as segment,
                700 as customer_count, 1.1 as top_decile_lift, 3.2 as backtest_top_decile_lift,
                true as is_judged, true as has_decayed
            """
        )
        text = text_of(project_report(db, Project.load(company)))
    assert "The campaign “Spring” (Offer) made churn worse." in text
    assert "Arms were mixed." in text
    assert "A past list did clearly worse than its test promised." in text
    assert "1 June 2026 700 not contacted 1.10 3.20 decayed" in text


def test_a_coin_is_no_better_than_chance(oddities):
    text = answer_for(oddities, "coin")
    assert "no better than chance" in text
    assert "no grounds for calling" in text
    assert "main reason" not in text
    assert "Do not choose customers by the coin list" in source_of(oddities)


def test_known_outcomes_are_not_called_a_forecast(oddities):
    assert "on file for all of them" in answer_for(oddities, "left")
    assert "on file for 30 of them" in answer_for(oddities, "few")


def test_leave_one_out_claims_no_ranking(oddities):
    [(error_rate,)] = rows(
        oddities, "select error_rate from evaluation.summary where target = 'few' and is_champion"
    )
    text = answer_for(oddities, "few")
    assert "has not been measured" in text
    assert f"wrong about {error_rate:.1%} of 30" in text
    assert "Contact the top" not in text


def test_a_negative_mean_gives_money_and_no_lift(oddities):
    [(top,)] = rows(
        oddities,
        """
        select avg(actual) from (
            from evaluation.predictions where target = 'net' and model = 'linear' order by score desc limit 40
        )
        """,
    )
    text = answer_for(oddities, "net")
    assert f"averages {top:.2f}" in text
    assert "brings most" in text
    assert "times" not in text


@pytest.mark.parametrize(
    ("lift_low", "auc_low", "grade"),
    [
        (1.4, 0.6, "better"),
        (0.9, 0.6, "mixed"),
        (1.4, 0.49, "mixed"),
        (0.9, 0.45, "chance"),
        (1 + 1e-15, 0.5, "chance"),
    ],
)
def test_better_takes_both_the_top_and_the_whole(lift_low, auc_low, grade):
    champion = {"target": "t", "model": "m", "mean_actual": 0.1, "auc_low": auc_low}
    champion |= {"top_decile_lift": 2, "top_decile_lift_low": lift_low, "top_decile_lift_high": 3}
    assert judge(Reader(None, []), champion, "churners", "here").grade == grade


def test_a_steep_list_is_not_said_to_hold_only_half():
    depths = Depths(1000, [0, *(80 + depth / 5 for depth in range(1, 101))], [])
    advice = _how_deep(depths, Quality("better", "", ""), "total amount")
    assert advice.startswith("The top 1% (10 customers) holds 80% of the total amount.")


def test_the_data_is_said_to_end_when_its_first_source_does(company, tmp_path):
    with duckdb.connect(shutil.copyfile(company / "warehouse.duckdb", tmp_path / "copy.duckdb")) as db:
        db.execute(
            "update core.coverage set as_of_date = "
            "case source when 'offers' then '2025-01-01' when 'usage' then '2025-03-01' else '2025-06-01' end::date"
        )
        text = text_of(project_report(db, Project.load(company)))
    assert re.search(r"Data up to 28 Feb\w* 2025, and in some sources up to 31 May 2025", text)
