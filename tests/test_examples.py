"""The public data sets, end to end through the real command."""

import shutil
from decimal import Decimal
from pathlib import Path

import duckdb
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score

from liftmart.cli import main
from liftmart_warehouse.config import read_config
from tests.public_data import ROOT, public_data

EXAMPLES = Path(__file__).parents[1] / "examples"
OTHER_OUTCOMES = ["--exclude", "appetency", "--exclude", "upselling"]
INIT = {
    "telco": ["telco"],
    "telco-workbooks": ["telco-workbooks"],
    "bank-marketing": ["bank-marketing", "--exclude", "duration"],
    "iranian-churn": ["iranian-churn", "--exclude", "FN", "--exclude", "FP"],
    "orange": ["orange-kdd2009/kdd2009_40000x33.csv", *OTHER_OUTCOMES],
    "orange-balanced": ["orange-kdd2009/kdd2009_balanced_7344x230.csv", *OTHER_OUTCOMES],
    "hillstrom": ["hillstrom", "--target", "spend", "--exclude", "visit", "--exclude", "conversion"],
}


def liftmart(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def initialised(name, folder):
    """A project from `init`, which must agree with the example of that name."""
    data, *options = INIT[name]
    liftmart("init", folder, public_data(data), *options)
    guessed, example = (read_config(root / "liftmart.toml") for root in (folder, EXAMPLES / name))
    assert guessed.targets == example.targets
    assert settings(guessed) == settings(example)
    for source in example.sources.values():
        assert (ROOT / source.path[0].removeprefix("../data/")).is_file()
    return folder


def settings(config):
    return [config.sources[name].model_dump(exclude={"path", "origin"}) for name in sorted(config.sources)]


def copied(name, folder):
    public_data(name)
    (folder / "data").symlink_to(ROOT)
    (folder / name).mkdir()
    shutil.copy(EXAMPLES / name / "liftmart.toml", folder / name)
    return folder / name


def run(folder, *selected):
    """With `selected`, no model is trained, which is most of a run's time."""
    return liftmart("run", "-p", folder, *(word for table in selected for word in ("--select", table)))


def query(folder, sql):
    with duckdb.connect(folder / "warehouse.duckdb", read_only=True) as db:
        return db.sql(sql).fetchall()


def features(folder, target):
    names = {name for name, *_ in query(folder, f"describe marts.training_{target}")}
    return names - {"customer_id", "cutoff_date", "label"}


def test_telco(tmp_path):
    output = run(initialised("telco", tmp_path))
    assert query(tmp_path, "select count(*), sum(label) from marts.training_churn") == [(7043, 1869)]
    charges = "select count(*) - count(total_charges), sum(total_charges) from marts.customer_360"
    assert query(tmp_path, charges) == [(11, Decimal("16056168.70"))]
    [(auc,)] = query(tmp_path, "select auc from evaluation.summary where is_champion")
    assert 0.83 < auc < 0.87
    assert f"AUC {auc:.3f}" in output
    assert query(tmp_path, "select count(distinct customer_id) from marts.scores") == [(7043,)]


def test_telco_workbooks_are_joined_and_their_six_leaks_left_out(tmp_path):
    output = run(initialised("telco-workbooks", tmp_path), "marts.training_churn_value")
    figures = "select count(*), sum(label), count(population) from marts.training_churn_value"
    assert query(tmp_path, figures) == [(7043, 1869, 7043)]
    leaks = {"customer_status", "satisfaction_score"}
    leaks |= {f"churn_{what}" for what in ("label", "score", "category", "reason")}
    kept = features(tmp_path, "churn_value")
    assert {"age", "contract", "monthly_charge", "population"} <= kept
    assert not kept & {*leaks, "churn_value", "count", "location_id", "service_id", "status_id"}
    assert all(leak in output.lower().replace(" ", "_") for leak in leaks)


@pytest.mark.parametrize(
    ("name", "target", "rows", "total", "excluded"),
    [
        ("bank-marketing", "y", 41_188, 4_640, {"duration"}),
        ("iranian-churn", "churn", 3_150, 495, {"fn", "fp"}),
        ("orange", "churn", 40_000, 2_912, {"appetency", "upselling"}),
        ("orange-balanced", "churn", 7_344, 3_672, {"appetency", "upselling"}),
        ("hillstrom", "spend", 64_000, 67_258.13, {"visit", "conversion"}),
    ],
)
def test_files_with_no_id_keep_every_row(tmp_path, name, target, rows, total, excluded):
    run(initialised(name, tmp_path), f"marts.training_{target}")
    figures = f"select count(distinct customer_id), sum(label) from marts.training_{target}"
    assert query(tmp_path, figures) == [(rows, pytest.approx(total))]
    kept = features(tmp_path, target)
    assert len(kept) >= 8
    assert not kept & excluded


def test_online_retail(tmp_path):
    folder = copied("online-retail", tmp_path)
    run(folder)
    assert query(folder, "select count(*), round(sum(amount), 2) from core.fct_orders") == [
        (541_909, Decimal("9747747.93"))
    ]
    september = "select count(*), sum(label) from marts.training_lapse where cutoff_date = '2011-09-01'"
    assert query(folder, september) == [(2845, 1113)]
    tested = """
        select any_value(actual), any_value(score), cutoff_date - max(event_date), -count(distinct invoice_no)
        from evaluation.predictions
        semi join (from evaluation.summary where is_champion) using (target, model, scheme)
        join core.fct_orders using (customer_id)
        where event_date < cutoff_date
        group by customer_id, cutoff_date
    """
    actual, model, recency, frequency = zip(*query(folder, tested), strict=True)
    assert len(actual) >= 2845
    assert roc_auc_score(actual, model) > max(
        roc_auc_score(actual, recency), roc_auc_score(actual, frequency)
    )


def test_complete_journey(tmp_path):
    folder = copied("complete-journey", tmp_path)
    run(folder, "marts.customer_360", "marts.training_lapse", "marts.training_spend")
    sales = "select count(*), sum(sales_value)::decimal(18, 2) from core.fct_transactions"
    assert query(folder, sales) == [(1_469_307, Decimal("4596039.58"))]
    assert query(folder, "select count(*), count(income) from marts.customer_360") == [(2469, 801)]
    for target in ("lapse", "spend"):
        kept = features(folder, target)
        assert "income" in kept
        assert any("department_grocery" in name for name in kept)
    [(spent,)] = query(folder, "select sum(label) from marts.training_spend where cutoff_date = '2017-07-01'")
    [(expected,)] = duckdb.execute(
        """
        with purchases as (select *, month(transaction_timestamp) as month from read_parquet(?))
        select sum(sales_value) from purchases
        where month in (7, 8) and household_id in (select household_id from purchases where month in (4, 5, 6))
        """,
        [str(public_data("complete-journey/transactions.parquet"))],
    ).fetchall()
    assert spent == pytest.approx(expected)
