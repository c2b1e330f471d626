"""The SQL of a formula, run by real databases, against Python's scores."""

import sqlite3
from functools import cache

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.sample import read_sample
from liftmart_analytics.gp import LiftGPClassifier, LiftGPRegressor, LiftGPTransformer
from liftmart_analytics.gp import program as p
from liftmart_analytics.gp.dataset import prepare
from liftmart_analytics.gp.evaluator import Threads
from liftmart_analytics.gp.simplify import Simplifier
from liftmart_analytics.gp.tree import Tree
from liftmart_analytics.gp.writing import expression
from tests.gp.formulas import programs

QUICK = {"population_size": 40, "generations": 3, "random_state": 0}
TABLES = """
create table train as
select
    case when hash(i, 1) % 9 > 0 then hash(i, 2) % 60 end::integer as "select",
    case when hash(i, 3) % 9 > 0 then pow(1.001, hash(i, 4) % 7000) end::decimal(12, 2) as "Net ""€"" total",
    (hash(i, 5) % 1000 / 999)::float as share,
    case when hash(i, 6) % 9 > 0 then hash(i, 7) % 2 = 0 end as is_paid,
    case when hash(i, 8) % 9 > 0 then date '1969-06-01' + (hash(i, 9) % 900)::integer end as joined,
    timestamptz '2020-01-01 00:00:00+00' + to_minutes((hash(i, 10) % 500000)::bigint) as seen_at,
    ['O''Brien', 'a"b', '''); drop table train; --', 'back\\slash', '', '名', null][1 + i % 7] as "it's",
    'town ' || hash(i, 11) % 40 as town,
    ['low', 'mid', 'high'][1 + i % 3]::enum('low', 'mid', 'high') as band,
    (hash(i, 12) % 30)::smallint as code,
    null::integer as empty,
    1 as same
from range(4000) as rows(i);
create table fresh as from train limit 150;
insert into fresh by name select 1 as same;
insert into fresh values
    (2147483647, 9999999999.99, 'inf', true, '9999-01-01', '2200-01-01', 'new', 'new', 'low', -7, 5, 2),
    (-2147483648, -9999999999.99, 'nan', false, '0100-01-01', '1700-01-01', 'o''brien', '', 'mid', 0, 0, 0),
    (0, 0, -3e38, null, '1970-01-01', '1969-12-31 23:59:59+00', ' ', 'town 3 ', null, 999, null, null);
"""


@cache
def database():
    connection = duckdb.connect()
    connection.execute("set timezone = 'Asia/Tokyo'")
    connection.execute(TABLES)
    train, fresh = connection.sql("from train").df(), connection.sql("from fresh").df()
    signal = (
        train["select"].fillna(70).astype(float) / 25
        + np.log(train['Net "€" total'].fillna(1)) / 3
        + 2 * (train["share"] - 0.5).abs()
        + train["is_paid"].fillna(False).astype(float)
        + (train["joined"] > "1970-06-01")
        + (train["seen_at"].dt.month > 6)
        + 1.5 * train["it's"].isin(["O'Brien", "'); drop table train; --"])
        + np.sin(train["town"].str[5:].astype(int))
        + np.sin(train["code"] * 5.0)
    ).to_numpy(dtype=float)
    return connection, train, fresh, signal + np.random.default_rng(0).logistic(size=len(train)) / 2


@cache
def terminals():
    _, train, _, amount = database()
    return prepare(train, read_sample(amount, {})[0], 0, 0, Threads(1)).terminals


def run(sql):
    return np.array([row[0] for row in database()[0].execute(f"select {sql} from fresh").fetchall()])


def test_every_terminal_gives_the_same_digits():
    fresh = database()[2]
    assert {type(terminal).__name__ for terminal in terminals()} == {"Value", "Curve", "Levels"}
    assert {terminal.column.name for terminal in terminals()} == set(fresh) - {"empty", "same"}
    for terminal in terminals():
        values = terminal.apply(terminal.column.read(fresh))
        np.testing.assert_array_equal(run(terminal.sql()), values, err_msg=terminal.label)
        assert terminal.bounds[0] <= values.min() <= values.max() <= terminal.bounds[1]


@settings(derandomize=True, deadline=None, max_examples=120)
@given(programs(30, p.PLAIN_OPERATORS))
def test_any_formula_gives_the_same_digits(program):
    tree = Tree.of(program, terminals())
    values = tree.evaluate(database()[2])
    np.testing.assert_array_equal(run(expression(tree)), values)
    assert tree.bounds[0] <= values.min() <= values.max() <= tree.bounds[1]


def test_trigonometry():
    tree = Tree.of((p.terminal(1), p.SIN, p.terminal(2), p.COS, p.ADD), terminals())
    np.testing.assert_allclose(run(expression(tree)), tree.evaluate(database()[2]), atol=1e-12)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(programs(30, p.PLAIN_OPERATORS))
def test_simplifying_keeps_the_ranking(program):
    simple = Simplifier(terminals()).simplify(program)
    before, after = (Tree.of(each, terminals()).evaluate(database()[2]) for each in (program, simple))
    order = np.lexsort((after, before))
    assert len(simple) <= len(program)
    assert (np.diff(after[order]) >= -1e-6 * np.abs(after).max()).all()
    assert np.ptp(after) > 0 or np.ptp(before) <= 1e-6 * np.abs(before).max()


def test_classifier_sql_is_the_probability():
    _, train, fresh, amount = database()
    model = LiftGPClassifier(**QUICK).fit(train, amount > np.quantile(amount, 0.7))
    assert len(model.variables_) >= 8
    np.testing.assert_allclose(run(model.to_sql()), model.predict_proba(fresh)[:, 1], rtol=1e-12)
    np.testing.assert_array_equal(run(model.to_sql(calibrated=False)), model.formula(fresh))


def test_regressor_sql_is_the_prediction_from_any_reader():
    connection, train, fresh, amount = database()
    model = LiftGPRegressor(**QUICK).fit(train, amount - 20)
    expected = run(model.to_sql())
    np.testing.assert_allclose(model.predict(fresh), expected, rtol=1e-12)
    # Through Arrow, decimals and dates are Python objects. A lone row of nulls has no types at all.
    objects = connection.sql("from fresh").to_arrow_table().to_pandas()
    np.testing.assert_allclose(model.predict(objects), expected, rtol=1e-12)
    np.testing.assert_allclose(model.predict(pd.DataFrame([dict.fromkeys(fresh)])), expected[150], rtol=1e-12)


def test_transformer_sql_is_each_attribute():
    _, train, fresh, amount = database()
    model = LiftGPTransformer(4, **QUICK).set_output(transform="pandas").fit(train, amount)
    attributes = model.transform(fresh)
    assert list(attributes) == list(model.to_sql()) == ["liftgp_1", "liftgp_2", "liftgp_3", "liftgp_4"]
    for name, sql in model.to_sql().items():
        np.testing.assert_array_equal(run(sql), attributes[name])


def test_another_dialect_runs_in_its_own_database():
    _, train, fresh, amount = database()
    columns = ["select", 'Net "€" total', "is_paid", "it's", "town", "code"]
    model = LiftGPRegressor(**QUICK).fit(train[columns], amount)
    connection = sqlite3.connect(":memory:")
    fresh[columns].to_sql("fresh", connection)
    found = [row[0] for row in connection.execute(f"select {model.to_sql('sqlite')} from fresh")]
    np.testing.assert_allclose(found, model.predict(fresh[columns]), rtol=1e-9)
    with pytest.raises(InputError, match="no SQL dialect"):
        model.to_sql("oracel")


def test_thousands_of_categories_keep_the_sql_short_and_rare_values_out():
    random = np.random.default_rng(0)
    shop = (5000 * random.random(30_000) ** 4).astype(int)
    frame = pd.DataFrame(
        {"shop": [f"shop {each}" for each in shop], "id": [f"id {i}" for i in range(30_000)]}
    )
    model = LiftGPClassifier(**QUICK).fit(frame, random.logistic(size=30_000) < 2 * np.sin(shop) - 2)
    assert model.variables_["variable"].tolist() == ["shop"]
    assert len(model.to_sql()) < 50_000
