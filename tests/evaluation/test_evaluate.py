"""The tables of a whole evaluation."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from liftmart_analytics import evaluation as ev
from liftmart_analytics.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


def predictions(n=3000, **noise):
    generator = np.random.default_rng(0)
    risk = generator.normal(-1.5, 1.5, n)
    rows = pd.DataFrame({"customer_id": [f"c{i}" for i in range(n)], "fold": np.arange(n) % 5})
    rows["actual"] = (generator.logistic(size=n) < risk).astype(int)
    return pd.concat(
        rows.assign(model=model, scheme="kfold", score=1 / (1 + np.exp(-generator.normal(risk, spread))))
        for model, spread in (noise or {"good": 0, "poor": 3}).items()
    )


def assert_same(first, second):
    for name, table in vars(first).items():
        pd.testing.assert_frame_equal(table, getattr(second, name))


def test_tables_have_the_same_columns_for_every_kind_of_target():
    frame = predictions(200)
    results = [
        ev.evaluate(frame, is_binary=True),
        ev.evaluate(frame.assign(actual=frame["actual"] * frame["fold"]), is_binary=False),
        ev.evaluate(frame.assign(scheme="leave_one_out"), is_binary=True),
        ev.evaluate(frame.assign(scheme="leave_one_out"), is_binary=False),
        ev.evaluate(frame.assign(actual=0), is_binary=True),
        ev.evaluate(frame.loc[frame["model"] == "good", ["model", "actual", "score"]], is_binary=True),
    ]
    for name, table in vars(results[0]).items():
        assert list(table)[:2] == ["model", "scheme"]
        assert len(table)
        for other in results[1:]:
            pd.testing.assert_series_equal(getattr(other, name).dtypes, table.dtypes)


def test_the_tables_agree_with_the_single_functions():
    frame = predictions()
    result, good = ev.evaluate(frame, is_binary=True), frame[frame["model"] == "good"]
    alone = ev.decile_table(good["actual"], good["score"])
    pd.testing.assert_frame_equal(result.deciles.loc[:9, list(alone)], alone, check_dtype=False)
    summary = result.summary.iloc[0]
    assert summary["top_decile_lift_low"] == alone["cum_lift_low"][0]
    assert summary["auc_low"] == pytest.approx(ev.auc(good["actual"], good["score"]).low)
    assert summary["upper_lift"] == pytest.approx(alone["cum_lift"][:4].mean())


@pytest.mark.parametrize(("champion", "verdict"), [("good", "worse"), ("poor", "better")])
@pytest.mark.parametrize("is_binary", [True, False])
def test_every_test_tells_a_good_model_from_a_poor_one(champion, verdict, is_binary):
    result = ev.evaluate(predictions(), is_binary=is_binary, champion=champion)
    assert list(result.summary.loc[result.summary["is_champion"], "model"]) == [champion]
    assert list(result.comparisons["verdict"]) == [f"{verdict} than the champion"] * (4 if is_binary else 3)


def test_a_copy_is_no_different_and_holm_counts_the_challengers():
    tests = ev.evaluate(predictions(good=0, copy=0, poor=1), is_binary=True).comparisons
    copy, poor = (tests[tests["model"] == model] for model in ("copy", "poor"))
    assert set(zip(copy["estimate"], copy["p_value"], copy["verdict"], strict=True)) == {
        (0, 1, "no detectable difference")
    }
    assert list(poor["p_holm"] / poor["p_value"]) == pytest.approx([2] * 4)


@pytest.mark.parametrize("repeat_column", [True, False])
def test_the_fold_test_knows_how_much_of_the_data_a_fold_is(repeat_column):
    first = predictions(600)
    second = first.assign(fold=first.index // 120 + (0 if repeat_column else 5))
    frame = pd.concat([first.assign(repeat=0), second.assign(repeat=1)])
    areas = frame.groupby(["model", "repeat", "fold"]).apply(lambda f: roc_auc_score(f["actual"], f["score"]))
    result = ev.evaluate(frame if repeat_column else frame.drop(columns="repeat"), is_binary=True)
    test = result.comparisons.set_index("test").loc["corrected_t"]
    assert test["p_value"] == pytest.approx(ev.corrected_t_test(areas["poor"] - areas["good"], 1 / 4).p_value)
    assert list(result.summary["customer_count"]) == [600, 600]


def test_backtests_have_no_fold_test():
    result = ev.evaluate(predictions(300).assign(scheme="backtest"), is_binary=True)
    assert list(result.comparisons["test"]) == ["delong", "bootstrap", "mcnemar"]


def test_rows_are_paired_by_customer_in_any_order():
    frame = predictions()
    shuffled = frame.sample(frac=1, random_state=0).sort_values("model", kind="stable")
    assert_same(ev.evaluate(frame, is_binary=True), ev.evaluate(shuffled, is_binary=True))


def test_row_order_changes_nothing_without_ids():
    frame = predictions()[["model", "actual", "score"]].round(1)
    order = np.random.default_rng(0).permutation(3000)
    shuffled = frame.iloc[np.r_[order, order + 3000]]
    assert_same(ev.evaluate(frame, is_binary=True), ev.evaluate(shuffled, is_binary=True))


@pytest.mark.parametrize("is_constant", [False, True])
def test_leave_one_out_gives_error_rates_only(is_constant):
    actual = np.array([1] * 10 + [0] * 30)
    frame = pd.DataFrame(
        {"model": "baseline", "actual": actual, "score": (10 - (0 if is_constant else actual)) / 39}
    )
    result = ev.evaluate(frame.assign(scheme="leave_one_out", fold=range(40)), is_binary=True)
    assert result.summary["error_rate"].item() == 0.25
    assert result.summary[["auc", "top_decile_lift", "ks"]].isna().all(axis=None)
    assert result.roc.empty
    assert result.deciles.empty


def test_an_oversampled_file_is_restored():
    frame = predictions(40_000, good=0)
    balanced = frame[(frame["actual"] == 1) | (frame.index % 3 == 0)]
    whole = ev.evaluate(frame, is_binary=True).summary.iloc[0]
    restored = ev.evaluate(balanced, is_binary=True, base_rate=whole["mean_actual"]).summary.iloc[0]
    assert restored["mean_actual"] == pytest.approx(whole["mean_actual"])
    assert restored["top_decile_lift"] == pytest.approx(whole["top_decile_lift"], rel=0.03)
    assert restored["calibration_error"] < 0.01


def test_stored_curves_are_thinned_and_keep_their_area():
    result = ev.evaluate(predictions(20_000, good=0), is_binary=True)
    assert len(result.roc) <= 400
    assert result.roc[["fpr", "tpr"]].iloc[[0, -1]].to_numpy().tolist() == [[0, 0], [1, 1]]
    assert np.trapezoid(result.roc["tpr"], result.roc["fpr"]) == pytest.approx(
        result.summary["auc"].item(), abs=1e-3
    )


def test_crossing_curves_each_lead_somewhere():
    # `sharp` finds half the positives at once and the rest last; `even` finds them all halfway.
    frame = pd.DataFrame({"actual": [1, 1, 0, 0], "sharp": [4, 1, 3, 2], "even": [3, 2, 4, 1]})
    long = frame.melt("actual", var_name="model", value_name="score")
    leads = ev.evaluate(long, is_binary=True, groups=2).roc_leads
    assert leads[["fpr_from", "fpr_to", "leader", "tpr_gap"]].to_numpy().tolist() == [
        [0, 0.5, "sharp", 0.5],
        [0.5, 1, "even", 0.5],
    ]


def test_calibration_keeps_ties_together():
    frame = pd.DataFrame({"model": "m", "actual": [1, 1, 1, 0] + [0] * 16, "score": [0.5] * 4 + [0.1] * 16})
    result = ev.evaluate(frame, is_binary=True)
    bins = result.calibration[["individuals", "mean_score", "observed"]]
    assert bins.to_numpy() == pytest.approx(np.array([[4, 0.5, 0.75], [16, 0.1, 0]]))
    assert result.summary["calibration_error"].item() == pytest.approx(0.2 * 0.25 + 0.8 * 0.1)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda frame: frame.iloc[1:], {}, "not scored on the same rows"),
        (lambda frame: frame.drop(columns="score"), {}, "lacks score"),
        (lambda frame: frame, {"champion": "best"}, "not one of the models: good, poor"),
    ],
)
def test_unusable_predictions_are_refused(change, options, message):
    with pytest.raises(InputError, match=message):
        ev.evaluate(change(predictions(50)), is_binary=True, **options)
