"""Tables as they come, and the compiled loops against slow definitions."""

from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeRegressor

from liftmart_analytics.errors import InputError
from liftmart_analytics.models import Validation, fit, train
from liftmart_analytics.models.binning import BIN_COUNT, learn_bins
from liftmart_analytics.models.encoding import make_task
from liftmart_analytics.models.tree_kernels import Growth
from liftmart_analytics.models.trees import Grower
from tests.models.samples import churn, customers, draw, training_set

EVERY_TYPE = """
    select
        case when i % 7 > 0 then i % 2 = 0 end as flag,
        case when i % 5 > 0 then i % 11 end as whole,
        (i % 97 / 10)::decimal(9, 2) as money,
        case when i % 9 > 0 then date '2020-01-01' + (i * 37 % 400)::int end as joined,
        timestamptz '2020-01-01' + to_hours(i * 13 % 500) as seen,
        to_days((i % 30)::int) as wait,
        (['a', 'b', null])[i % 3 + 1]::enum('a', 'b') as tier,
        case when i % 4 > 0 then 'town ' || i % 50 end as town,
        'only ' || i as unique_text,
        (['inf', '-inf', 'nan', '1e308', '0'])[i % 5 + 1]::double as extreme,
        case when i = 3 then 1.0 end as nearly_empty,
        null::varchar as no_text,
        null::double as no_number,
        1 as constant
    from range(600) t(i)
"""


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_every_type_that_duckdb_gives_needs_no_preparation():
    features = duckdb.sql(EVERY_TYPE).df().assign(exact=[Decimal(row % 13) for row in range(600)])
    label = (features.joined > "2020-10-01").to_numpy(int)
    models = ["blend", "tree", "naive_bayes", "forest", "liftgp"]
    result = train(training_set(features, label), models=models, validation=Validation("holdout"))
    assert result.folds.test_auc.min() > 0.9
    assert result.importance.feature[0] == "joined"
    assert result.champion.reasons(features, {}).reason_1[10] == "Joined is recent (2021-01-05)"
    blank = pd.DataFrame(None, index=[0], columns=features.columns)
    assert 0 < result.champion.predict(blank)[0] < 0.5


def test_thousands_of_categories_are_learned_and_an_unseen_one_is_average():
    rng = np.random.default_rng(0)
    rate, town = rng.choice([0.1, 0.7], 2000), rng.integers(2000, size=12_000)
    model = fit(training_set(pd.DataFrame({"town": town.astype(str)}), draw(rate[town])))
    scores = model.predict(pd.DataFrame({"town": [*map(str, range(2000)), "never seen"]}))
    assert roc_auc_score(rate > 0.5, scores[:-1]) > 0.95
    assert scores[-1] == pytest.approx(0.4, abs=0.08)


def test_a_level_never_reveals_its_own_rows_labels_to_the_inner_folds():
    towns = pd.DataFrame({"town": np.random.default_rng(0).integers(100, size=2000).astype(str)})
    label = draw(np.full(2000, 0.5))
    scores = fit(training_set(towns, label)).predict(towns)
    assert scores.std() < 0.05


def test_one_telling_blank_is_found_among_hundreds_of_mostly_empty_columns():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((1600, 200)) < 0.9, np.nan, rng.normal(size=(1600, 200)))
    features = pd.DataFrame(values).add_prefix("v")
    chance = np.where(features.v17.isna(), 0.1, 0.8)
    model = fit(training_set(features[:800], draw(chance[:800])))
    assert np.corrcoef(model.predict(features[800:]), chance[800:])[0, 1] > 0.95


def test_scoring_names_a_lost_or_changed_column_and_quotes_no_value():
    model, features = fit(churn(200), "logistic"), customers(5)[0]
    with pytest.raises(InputError, match="now absent: plan"):
        model.predict(features.drop(columns="plan"))
    with pytest.raises(InputError, match='"tenure" held a number') as error:
        model.predict(features.assign(tenure="private"))
    assert "private" not in str(error.value)


def test_features_that_never_vary_are_refused():
    with pytest.raises(InputError, match="No feature varies"):
        fit(training_set(pd.DataFrame({"same": [1] * 100}), np.arange(100) % 2))


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 1000), st.integers(1, 3000), st.floats(0, 0.99), st.integers(0, 3))
def test_bins_keep_order_and_agree_with_a_plain_search(seed, count, zero_share, digits):
    rng = np.random.default_rng(seed)
    column = pd.Series(rng.standard_cauchy(count).round(digits) * (rng.random(count) > zero_share))
    bins = learn_bins(column)
    assert bins.size <= BIN_COUNT
    assert np.array_equal(bins.of(column), np.searchsorted(bins.edges, column) + 1)
    assert bins.centres == pytest.approx(column.groupby(bins.of(column)).mean().to_numpy())


@pytest.mark.parametrize("seed", range(3))
def test_an_unpenalised_tree_is_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    features = pd.DataFrame(rng.integers(40, size=(600, 4)), dtype=float).mask(rng.random((600, 4)) < 0.1)
    outcome = np.sin(features.fillna(25) / 6).sum(axis=1).to_numpy() + rng.normal(size=600)
    task = make_task(features, outcome, False, np.ones(600), np.arange(600), seed)
    grower = Grower(task.bins, task.encoder.columns, Growth(4, 4, False, 0.0, 10.0), seed)
    tree = grower.grow(np.arange(600, dtype=np.uint32), np.c_[outcome, np.ones(600)].astype(np.float32))
    theirs = DecisionTreeRegressor(max_depth=4, min_samples_leaf=10).fit(features, outcome)
    assert tree(task.bins) == pytest.approx(theirs.predict(features), abs=1e-4)
    assert tree.parts(task.bins).sum(axis=1) + outcome.mean() == pytest.approx(tree(task.bins), abs=1e-4)


def test_logistic_regression_is_scikit_learns_where_data_is_plentiful():
    data = churn(20_000)
    numbers = pd.get_dummies(data.features)
    theirs = LogisticRegression(solver="newton-cholesky").fit(numbers, data.label).predict_proba(numbers)
    assert fit(data, "logistic").predict(data.features) == pytest.approx(theirs[:, 1], abs=0.015)
