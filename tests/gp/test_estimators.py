"""The estimators as a user meets them."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation import upper_lift
from liftmart_analytics.evaluation.sample import read_sample
from liftmart_analytics.gp import LiftGPClassifier, LiftGPRegressor, LiftGPTransformer
from liftmart_analytics.gp.rows import split_rows

QUICK = {"population_size": 30, "generations": 3, "random_state": 0}
KINDS = [LiftGPClassifier, LiftGPRegressor, LiftGPTransformer]


def customers(rows, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "tenure": random.integers(1, 72, rows),
            "spend": random.lognormal(3, 1, rows),
            "plan": random.choice(["monthly", "yearly", "<b>&free</b>"], rows),
            "noise": random.normal(size=rows),
        }
    )
    log_odds = (
        -2.5 - frame["tenure"] / 30 + np.log(frame["spend"]) / 2 + 1.5 * (frame["plan"] == "<b>&free</b>")
    )
    chance = 1 / (1 + np.exp(-log_odds.to_numpy()))
    return frame, random.random(rows) < chance, chance


@pytest.fixture(scope="module")
def model():
    frame, label, _ = customers(8000)
    return LiftGPClassifier(random_state=0).fit(frame, label)


@parametrize_with_checks([kind(population_size=10, generations=2) for kind in KINDS])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", KINDS)
def test_columns_are_matched_by_name(kind):
    check_dataframe_column_names_consistency(kind.__name__, kind(**QUICK))


def test_probabilities_are_calibrated_and_rank_as_the_formula(model):
    frame, _, chance = customers(5000, seed=1)
    predicted, formula = model.predict_proba(frame)[:, 1], model.formula(frame)
    assert np.abs(predicted - chance).mean() < 0.025
    order = np.argsort(formula)
    assert (np.diff(predicted[order])[np.diff(formula[order]) > 1e-12] > 0).all()


def test_percentiles_run_from_1_to_100(model):
    frame = customers(8000)[0]
    score = model.percentile(frame)
    exact = pd.Series(model.formula(frame)).rank(pct=True) * 100
    assert (score.min(), score.max()) == (1, 100)
    assert np.abs(score - exact).max() < 1.5


def test_variables_are_those_of_the_equation(model):
    importance = model.variables_.set_index("variable")["importance"]
    assert set(importance.index[:3]) == {"tenure", "spend", "plan"}
    assert importance.sum() == pytest.approx(1)
    assert all(name in model.equation_ for name in importance.index)


def test_history_and_front(model):
    history, front = model.history_, model.front_
    assert history["generation"].tolist() == list(range(1, len(history) + 1))
    assert history["best_lift"].is_monotonic_increasing
    assert (history["mean_lift"] <= history["best_lift"]).all()
    assert front["size"].is_monotonic_increasing
    assert front.loc[~front["is_selected"], "lift"].is_monotonic_increasing
    assert front.loc[front["is_selected"], ["size", "equation"]].to_numpy().tolist() == [
        [model.size_, model.equation_]
    ]


def test_reported_lift_is_the_decile_tables():
    frame, label, _ = customers(3000)
    model = LiftGPClassifier(selection_share=0, **QUICK).fit(frame, label)
    reported = model.front_.loc[model.front_["is_selected"], "training_lift"].item()
    assert reported == pytest.approx(upper_lift(label, model.predict_proba(frame)[:, 1]), rel=1e-3)


def test_picture_keeps_text_as_text(model):
    picture = ElementTree.fromstring(model.tree_svg())
    assert {node.tag.split("}")[1] for node in picture.iter()} == {"svg", "title", "rect", "path", "text"}
    assert picture[0].text == model.equation_
    frame = pd.DataFrame({"<script>\x01": np.arange(50)})
    assert "<script>" in "".join(
        ElementTree.fromstring(LiftGPRegressor(**QUICK).fit(frame, np.arange(50)).tree_svg()).itertext()
    )


def test_a_pickle_scores_without_the_compiler(model, tmp_path):
    frame = customers(10)[0]
    (tmp_path / "model").write_bytes(pickle.dumps((model, frame)))
    script = (
        "import pickle, sys; model, frame = pickle.load(open(sys.argv[1], 'rb'));"
        "print(model.predict_proba(frame)[0, 1], 'numba' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"], text=True)
    assert printed.split() == [str(model.predict_proba(frame)[0, 1]), "False"]


def test_one_seed_gives_one_result_at_any_number_of_threads():
    frame, label, _ = customers(6000)

    def fit(n_jobs):
        model = LiftGPClassifier(population_size=100, generations=5, n_jobs=n_jobs, random_state=7).fit(
            frame, label
        )
        return model.to_sql(), model.history_.to_csv(), model.variables_.to_csv()

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(fit, (1, 2, 5))) == {fit(1)}


def test_row_order_changes_nothing():
    frame, label, _ = customers(1500)
    forwards, backwards = (LiftGPClassifier(**QUICK).fit(frame[::step], label[::step]) for step in (1, -1))
    assert forwards.to_sql() == backwards.to_sql()


def test_given_generations_run_in_full_and_show_progress(capsys):
    frame, label, _ = customers(300)
    model = LiftGPClassifier(population_size=20, generations=40, max_size=9, verbose=True).fit(frame, label)
    assert len(model.history_) == len(capsys.readouterr().err.splitlines()) == 40
    assert 400 < model.evaluations_ <= 800
    assert model.front_["size"].max() <= 9


def test_budget_early_stopping_and_clock():
    frame, label, _ = customers(600)
    assert LiftGPClassifier(max_evaluations=700, random_state=0).fit(frame, label).evaluations_ <= 700
    assert len(LiftGPClassifier(random_state=0).fit(frame, frame["tenure"] > 40).history_) < 12
    assert len(LiftGPClassifier(generations=10**6, time_limit=1e-6).fit(frame, label).history_) == 1


def test_customers_and_repeated_rows_stay_on_one_side():
    random = np.random.default_rng(0)
    label, group = random.random(2000) < 0.3, random.integers(500, size=2000)
    evolving, held = split_rows(read_sample(label, {}, customer=group)[0], [random.random(2000)], 0.2, 0)
    assert not set(group[evolving.index]) & set(group[held.index])
    assert len(evolving) + len(held) == 2000
    repeated = random.integers(3000, size=2000) * 1.0
    evolving, held = split_rows(read_sample(label, {})[0], [repeated], 0.2, 0)
    assert not set(repeated[evolving.index]) & set(repeated[held.index])
    assert evolving.weight.sum() + held.weight.sum() == 2000
    assert held.weight.sum() == pytest.approx(400, abs=40)


def test_weights_restore_an_oversampled_base_rate():
    frame, label, _ = customers(12_000)
    kept = label | (np.arange(len(label)) % 5 == 0)
    model = LiftGPClassifier(**QUICK).fit(frame[kept], label[kept], sample_weight=np.where(label[kept], 1, 5))
    assert model.predict_proba(frame)[:, 1].mean() == pytest.approx(label.mean(), abs=0.01)


def test_a_loss_making_list_is_ranked_by_money():
    frame, _, chance = customers(3000)
    profit = 100 * chance - 60 + np.random.default_rng(0).normal(0, 10, 3000)
    model = LiftGPRegressor(**QUICK).fit(frame, profit)
    assert model.history_["best_lift"].isna().all()
    assert model.history_["best_outcome"].iloc[-1] > profit.mean() + 15
    assert np.abs(model.predict(frame) - (100 * chance - 60)).mean() < 3


@pytest.mark.parametrize("kind", KINDS)
def test_columns_that_say_nothing_give_a_constant(kind):
    frame = pd.DataFrame({"same": 1, "empty": [None] * 400, "id": [f"c{i}" for i in range(400)]})
    model = kind(**QUICK).fit(frame, np.arange(400) % 4 == 0)
    assert model.variables_.empty
    assert model.history_["best_lift"].tolist() == [1, 1, 1]
    if kind is LiftGPClassifier:
        assert model.predict_proba(frame)[:, 1] == pytest.approx(0.25)


def test_transformer_attributes_differ_and_each_has_lift():
    frame, label, _ = customers(4000)
    attributes = LiftGPTransformer(3, **QUICK).fit_transform(frame, np.where(label, "yes", "no"))
    assert all(upper_lift(label, column) > 1.2 for column in attributes.T)
    assert np.abs(np.triu(pd.DataFrame(attributes).corr("spearman"), 1)).max() < 0.92


def test_bad_input_names_its_cause(model):
    frame, label, _ = customers(100)
    for arguments, message in [
        ((frame, np.zeros(100)), "only one class"),
        ((frame, label[:50]), "same length"),
        ((frame, pd.Series(["yes", None] * 50)), "missing"),
        ((frame.assign(tags=[[1]] * 100), label), "nested"),
    ]:
        with pytest.raises(InputError, match=message):
            LiftGPClassifier().fit(*arguments)
    with pytest.raises(InputError, match="depth is a share"):
        LiftGPClassifier(depths=(10, 20)).fit(frame, label)
    with pytest.raises(InputError, match='"tenure" was fitted as number'):
        model.predict(frame.assign(tenure="long"))


def test_the_manuals_example_runs(capsys):
    page = (Path(__file__).parents[2] / "docs" / "liftgp.md").read_text()
    exec(page.split("```python")[1].split("```")[0], {})
    assert capsys.readouterr().out.startswith("debt / income\n")


@pytest.mark.parametrize("max_size", [1, 2, 5])
def test_the_smallest_limits_on_size_hold_with_trigonometry(max_size):
    frame, label, _ = customers(1000)
    model = LiftGPClassifier(max_size=max_size, trigonometry=True, **QUICK).fit(frame, label)
    assert model.size_ <= max_size
    assert upper_lift(label, model.formula(frame)) > 1.2
