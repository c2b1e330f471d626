import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation import upper_lift
from liftmart_analytics.models import MODELS, Validation, fit, train
from liftmart_analytics.threads import thread_limit
from tests.models.samples import churn, customers, draw, monthly, training_set

HOLDOUT = Validation("holdout")
QUICK = ["baseline", "logistic", "boosting", "blend"]


@pytest.fixture(scope="module")
def trained():
    return train(churn(3000), models=MODELS, validation=Validation(folds=3))


def scores_of(result, model):
    return result.predictions.query("model == @model")


@pytest.mark.parametrize("model", sorted(set(MODELS) - {"baseline", "linear"}))
def test_every_model_ranks_nearly_as_well_as_the_truth_and_is_calibrated(trained, model):
    rows = scores_of(trained, model)
    chance = customers(3000)[1][rows.customer_id.str[1:].astype(int)]
    assert sorted(rows.customer_id) == sorted(churn(3000).customer_id)
    assert -0.03 < roc_auc_score(rows.actual, rows.score) - roc_auc_score(rows.actual, chance) < 0.005
    by_quarter = pd.DataFrame({"gap": rows.score - chance}).groupby(pd.qcut(rows.score, 4)).mean()
    assert by_quarter.gap.abs().max() < 0.04


def test_fold_figures_are_those_of_the_predictions(trained):
    for fold in trained.folds.itertuples():
        rows = scores_of(trained, fold.model).query("fold == @fold.fold")
        assert (fold.train_row_count, fold.test_row_count) == (3000 - len(rows), len(rows))
        assert fold.test_auc == pytest.approx(roc_auc_score(rows.actual, rows.score))
        assert fold.test_log_loss == pytest.approx(log_loss(rows.actual, rows.score))
    boosting = trained.folds.query("model == 'boosting'")
    assert boosting.train_log_loss.mean() < boosting.test_log_loss.mean()


def test_importance_puts_the_causes_first_and_noise_at_nothing(trained):
    importance = trained.importance.set_index("feature")
    assert set(importance.index[:2]) == {"tenure", "plan"}
    assert importance.loc["noise", "rank"] == 4
    assert importance.importance["noise"] < 0.002 < importance.importance["calls"]


def test_a_stored_champion_gives_a_customer_one_score_in_any_company(trained, monkeypatch):
    features = customers(500, seed=5)[0]
    scores = trained.champion.predict(features)
    stored = pickle.loads(pickle.dumps(trained.champion))
    monkeypatch.setattr("liftmart_analytics.models.fitted.BATCH_ROWS", 77)
    assert np.array_equal(stored.predict(features.iloc[::-1, ::-1].assign(extra=1))[::-1], scores)
    assert stored.predict(features.iloc[[7]]) == scores[7]
    assert len(stored.predict(features[:0])) == len(stored.reasons(features[:0], {})) == 0


def test_the_default_line_up_backtests_a_dated_target():
    result = train(monthly(300, months=5, horizon=3))
    assert list(result.folds.model.unique()) == ["baseline", "logistic", "boosting", "blend", "liftgp"]
    assert set(result.predictions.scheme) == {"backtest"}
    assert set(result.predictions.cutoff_date.dt.month) == {4, 5}
    assert result.champion_name == "blend"
    assert "tenure" in result.liftgp.to_sql()


def test_the_pooled_baseline_has_no_lift_though_the_rate_drifts():
    data = monthly(300, months=6, horizon=1)
    data = replace(data, label=draw(np.linspace(0.05, 0.8, 1800)))
    rows = train(data, models=["baseline"]).predictions
    assert roc_auc_score(rows.actual, rows.score) == 0.5
    assert upper_lift(rows.actual, rows.score) == pytest.approx(1)


@pytest.mark.parametrize("models", [["blend", "liftgp"], ["tree", "logistic", "naive_bayes", "baseline"]])
def test_nothing_is_learned_from_the_rows_that_judge(models):
    data = churn(600, is_test=np.arange(600) >= 400)
    data.features["town"] = [f"t{row % 40}" for row in range(600)]
    flipped = replace(data, label=np.where(data.is_test, 1 - data.label, data.label))
    first, second = (train(rows, models=models, synthetic="blend" in models) for rows in (data, flipped))
    assert first.champion_name == second.champion_name
    assert first.predictions.score.equals(second.predictions.score)


def test_shuffled_labels_give_chance_even_with_copies_and_many_levels():
    rng = np.random.default_rng(0)
    features = customers(1500)[0].assign(town=rng.integers(300, size=1500).astype(str))
    twice = np.tile(np.arange(1500), 2)
    data = training_set(features.iloc[twice], draw(np.full(1500, 0.3))[twice])
    for _, rows in train(data, models=QUICK).predictions.groupby("model"):
        assert roc_auc_score(rows.actual, rows.score) == pytest.approx(0.5, abs=0.04)
        assert log_loss(rows.actual, rows.score) < log_loss(rows.actual, [0.3] * 3000) + 0.005


def test_the_number_of_threads_changes_nothing():
    results = []
    for threads in (1, 4):
        with thread_limit(threads):
            results.append(train(churn(400), validation=HOLDOUT))
    assert results[0].predictions.equals(results[1].predictions)
    assert results[0].importance.equals(results[1].importance)


def test_without_a_blend_the_better_model_is_champion():
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(800, 2)), columns=["a", "b"])
    data = training_set(features, draw(np.where(features.a * features.b > 0, 0.9, 0.1)))
    assert train(data, models=["logistic", "forest", "tree"], validation=HOLDOUT).champion_name == "forest"


def test_weights_restore_an_oversampled_file_to_its_true_rate():
    features, chance = customers(20_000)
    label = draw(chance / 5)
    kept = np.flatnonzero((label == 1) | (np.arange(20_000) % 10 == 0))
    data = training_set(features, label, weight=np.where(label == 1, 1.0, 10.0)).take(kept)
    assert fit(data).predict(features).mean() == pytest.approx(label.mean(), rel=0.1)


@pytest.mark.parametrize("cost", [0, 5])
def test_skewed_and_mostly_zero_amounts_get_expected_values(cost):
    features, chance = customers(6000)
    amount = draw(chance) * np.random.default_rng(3).lognormal(4, 1, 6000) - cost
    result = train(training_set(features, amount, False), models=QUICK, validation=HOLDOUT)
    truth, scores = chance * np.exp(4.5) - cost, result.champion.predict(features)
    assert np.corrcoef(truth, scores)[0, 1] > 0.93
    assert scores.mean() == pytest.approx(amount.mean(), rel=0.03)
    assert (scores.min() > 0) == (cost == 0)
    rows, fold = scores_of(result, "linear"), result.folds.set_index("model").loc["linear"]
    assert fold.test_rmse == pytest.approx(np.sqrt(((rows.actual - rows.score) ** 2).mean()))
    assert np.isnan(fold.test_auc)


def test_leave_one_out_gives_error_rates_and_no_auc():
    features = pd.DataFrame({"x": np.r_[0:7, 100:107]})
    data = training_set(features, np.arange(14) >= 7)
    result = train(data, models=["logistic"], validation=Validation("leave_one_out"))
    assert list(result.folds.test_row_count) == [1] * 14
    assert result.folds.test_auc.isna().all()
    assert result.folds.test_error_rate.sum() == 0


@pytest.mark.parametrize(
    "path",
    ["sklearn.svm.LinearSVC", "sklearn.naive_bayes.MultinomialNB", "sklearn.neighbors.KNeighborsClassifier"],
)
def test_any_scikit_learn_estimator_can_be_named(path):
    result = train(churn(1000), models=[path], validation=HOLDOUT)
    assert result.champion_name == path
    assert roc_auc_score(result.predictions.actual, result.predictions.score) > 0.62
    assert result.predictions.score.mean() == pytest.approx(result.predictions.actual.mean(), abs=0.04)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("bosting", 'closest is "boosting"'),
        ("sklearn.ensemble.RandomForrestClassifier", "closest is sklearn.ensemble.RandomForestClassifier"),
        ("sklearn.linear_model.Ridge", "not a classifier"),
        ("sklearn.ensemble.VotingClassifier", "needs arguments"),
        ("math.sqrt", "not a scikit-learn estimator"),
    ],
)
def test_a_wrong_model_name_is_explained(name, message):
    with pytest.raises(InputError, match=message):
        train(churn(100), models=[name])


def test_no_fold_chooses_the_model_that_it_judges():
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["a", "b", "c"])
    data, models = training_set(features, draw(np.full(200, 0.4))), ["logistic", "naive_bayes", "tree"]
    result = train(data, models=models, validation=Validation(folds=4))
    assert result.champion_name == "selected"
    assert result.champion.name in models
    for _, rows in scores_of(result, "selected").groupby("fold"):
        alone = train(replace(data, is_test=np.isin(data.customer_id, rows.customer_id)), models=models)
        assert rows.score.tolist() == pytest.approx(scores_of(alone, alone.champion_name).score.tolist())
