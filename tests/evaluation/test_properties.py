"""Invariants, and agreement with scikit-learn, SciPy, statsmodels and slow definitions."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from liftmart_analytics import evaluation as ev

quick = settings(derandomize=True, deadline=None, max_examples=30, database=None)
SCORE_COLUMNS = ["min_score", "max_score", "mean_score"]


@st.composite
def cases(draw):
    """Outcomes of both classes, scores from all tied to all different, and weights or none."""
    generator = np.random.default_rng(draw(st.integers(0, 10**6)))
    n, levels = draw(st.integers(10, 150)), draw(st.sampled_from([1, 2, 7, 10**6]))
    actual = generator.permutation(np.r_[0, 0, 1, 1, generator.random(n - 4) < 0.3]).astype(int)
    score = generator.integers(1, levels + 1, n) / (levels + 1)
    return actual, score, generator.uniform(0.1, 5, n) if draw(st.booleans()) else None


def evaluate_one(actual, score, weight=None, is_binary=True, **options):
    frame = pd.DataFrame({"model": "m", "actual": actual, "score": score, "weight": weight})
    return ev.evaluate(frame, is_binary=is_binary, **options)


@quick
@given(cases())
def test_curves_agree_with_scikit_learn(case):
    actual, score, weight = case
    fpr, tpr, _ = metrics.roc_curve(actual, score, sample_weight=weight, drop_intermediate=False)
    assert ev.roc_curve(actual, score, weight=weight)[["fpr", "tpr"]].to_numpy() == pytest.approx(
        np.c_[fpr, tpr]
    )
    precision, recall, _ = metrics.precision_recall_curve(actual, score, sample_weight=weight)
    curve = ev.precision_recall_curve(actual, score, weight=weight)
    assert curve[["precision", "recall"]].to_numpy() == pytest.approx(np.c_[precision, recall][-2::-1])
    expected = metrics.roc_auc_score(actual, score, sample_weight=weight, max_fpr=0.35)
    assert ev.partial_auc(actual, score, 0.35, weight=weight) == pytest.approx(expected)


@quick
@given(cases())
def test_figures_agree_with_scikit_learn(case):
    actual, score, weight = case
    result = evaluate_one(actual, score, weight, threshold=0.5)
    for name, figure in {
        "auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
        "brier": metrics.brier_score_loss,
        "log_loss": metrics.log_loss,
    }.items():
        assert result.summary[name].item() == pytest.approx(figure(actual, score, sample_weight=weight))
    for name, figure in {
        "accuracy": metrics.accuracy_score,
        "recall": metrics.recall_score,
        "f1": metrics.f1_score,
    }.items():
        assert result.confusion[name].item() == pytest.approx(
            figure(actual, score >= 0.5, sample_weight=weight)
        )


@quick
@given(cases())
def test_ks_and_wilson_agree_with_scipy_and_statsmodels(case):
    actual, score, _ = case
    result = evaluate_one(actual, score, threshold=0.3)
    expected = stats.ks_2samp(score[actual == 1], score[actual == 0], method="asymp").statistic
    assert result.summary["ks"].item() == pytest.approx(expected)
    row = result.confusion.iloc[0]
    for name, hit, miss in (("precision", "tp", "fp"), ("recall", "tp", "fn"), ("specificity", "tn", "fp")):
        expected = proportion_confint(row[hit], row[hit] + row[miss], method="wilson")
        assert (row[f"{name}_low"], row[f"{name}_high"]) == pytest.approx(expected, abs=1e-9)


@quick
@given(cases())
def test_amounts_agree_with_scikit_learn_and_scipy(case):
    actual, score, _ = case
    amount, score = actual * np.arange(1, len(actual) + 1), np.r_[score[1:], 2]
    summary = evaluate_one(amount, score, is_binary=False).summary.iloc[0]
    assert summary["rmse"] == pytest.approx(metrics.root_mean_squared_error(amount, score))
    assert summary["mae"] == pytest.approx(metrics.mean_absolute_error(amount, score))
    assert summary["r_squared"] == pytest.approx(metrics.r2_score(amount, score))
    assert summary["rank_correlation"] == pytest.approx(stats.spearmanr(amount, score).statistic)


@quick
@given(cases(), st.integers(1, 10))
def test_deciles_agree_with_averaging_over_ties(case, groups):
    actual, score, _ = case
    rows = pd.DataFrame({"score": score, "shared": pd.Series(actual).groupby(score).transform("mean")})
    rows = rows.sort_values("score", ascending=False)
    ends = [int(k * len(rows) / groups + 0.5) for k in range(1, groups + 1)]
    slow = rows.groupby(np.repeat(range(groups), np.diff([0, *ends])))
    table = ev.decile_table(actual, score, groups=groups)
    assert list(table["responses"]) == pytest.approx(list(slow["shared"].sum()))
    assert table[SCORE_COLUMNS].to_numpy() == pytest.approx(
        slow["score"].agg(["min", "max", "mean"]).to_numpy()
    )


@quick
@given(cases(), st.booleans())
def test_row_order_and_monotone_transforms_change_nothing(case, is_amount):
    actual, score, weight = case
    outcome = actual * (np.arange(len(actual)) % 5 + 1.5) if is_amount else actual
    order = np.random.default_rng(0).permutation(len(actual))
    moved = {"score": np.exp(9 * score)[order], "weight": None if weight is None else weight[order]}
    pd.testing.assert_frame_equal(
        ev.decile_table(outcome, score, weight=weight).drop(columns=SCORE_COLUMNS),
        ev.decile_table(outcome[order], **moved).drop(columns=SCORE_COLUMNS),
    )
    assert vars(ev.auc(actual, score, weight=weight)) == pytest.approx(vars(ev.auc(actual[order], **moved)))


@quick
@given(cases())
def test_whole_weights_give_the_figures_of_repeated_rows(case):
    actual, score, _ = case
    times = np.r_[np.ones(10, int), np.arange(len(actual) - 10) % 4]
    weighted = ev.decile_table(actual, score, weight=times)
    repeated = ev.decile_table(actual.repeat(times), score.repeat(times))
    intervals = ["cum_lift_low", "cum_lift_high"]
    pd.testing.assert_frame_equal(weighted.drop(columns=intervals), repeated.drop(columns=intervals))


@quick
@given(cases())
def test_neither_scaling_weights_nor_copying_rows_adds_certainty(case):
    actual, score, _ = case
    once, n = vars(ev.auc(actual, score)), len(actual)
    assert vars(ev.auc(actual, score, weight=np.full(n, 1000))) == pytest.approx(once, abs=1e-7)
    copies = {"actual": np.tile(actual, 3), "score": np.tile(score, 3), "customer": np.tile(np.arange(n), 3)}
    assert vars(ev.auc(**copies)) == pytest.approx(once, abs=1e-7)
    bounds = ["accuracy_low", "recall_low", "specificity_high"]
    expected = ev.confusion_matrix(actual, score, threshold=0.4)[bounds].to_numpy()
    assert ev.confusion_matrix(**copies, threshold=0.4)[bounds].to_numpy() == pytest.approx(expected)


@quick
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_agrees_with_statsmodels(p_values):
    with pytest.MonkeyPatch.context() as patch:
        # statsmodels collects garbage on each call, which takes far longer than the test.
        patch.setattr("gc.collect", lambda: 0)
        expected = multipletests(p_values, method="holm")[1]
    assert list(ev.holm([np.nan, *p_values])) == pytest.approx([np.nan, *expected], nan_ok=True)


@pytest.mark.parametrize(("n", "is_exact"), [(30, True), (400, False)])
def test_mcnemar_agrees_with_statsmodels(n, is_exact):
    generator = np.random.default_rng(1)
    actual, a, b = generator.integers(2, size=n), generator.random(n), generator.random(n)
    frame = pd.DataFrame({"model": np.repeat(["a", "b"], n), "actual": [*actual] * 2, "score": [*a, *b]})
    tests = ev.evaluate(frame, is_binary=True, threshold=0.5).comparisons.set_index("test")
    table = pd.crosstab((a >= 0.5) == actual, (b >= 0.5) == actual)
    assert tests.loc["mcnemar", "p_value"] == pytest.approx(
        mcnemar(table, exact=is_exact, correction=False).pvalue
    )


@pytest.mark.parametrize("is_amount", [False, True])
def test_the_bootstrap_agrees_with_redrawing_every_row(is_amount):
    generator = np.random.default_rng(2)
    score = generator.normal(size=3000)
    actual = (score + generator.normal(size=3000) > 1.3) * (generator.gamma(2, size=3000) if is_amount else 1)
    draws = generator.integers(3000, size=(1000, 3000))
    lifts = [actual[rows[np.argsort(-score[rows])[:300]]].mean() / actual[rows].mean() for rows in draws]
    top = ev.decile_table(actual, score).iloc[0]
    expected = np.quantile(lifts, [0.025, 0.975])
    assert [top["cum_lift_low"], top["cum_lift_high"]] == pytest.approx(expected, abs=0.1 * np.ptp(expected))
