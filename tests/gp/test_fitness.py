"""The compiled evaluator and ranking against the decile table and against NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from liftmart_analytics.evaluation import decile_table, upper_lift
from liftmart_analytics.gp import program as p
from liftmart_analytics.gp.columns import Column
from liftmart_analytics.gp.evaluator import Evaluator, Table, Threads, blank_matrix
from liftmart_analytics.gp.terminals import Value
from liftmart_analytics.gp.tree import Tree
from tests.gp.formulas import programs

DEPTHS = (0.1, 0.2, 0.3, 0.4)
SCORES = {
    "smooth": lambda random, n: random.normal(size=n),
    "three values": lambda random, n: random.integers(3, size=n),
    "mostly zero": lambda random, n: random.normal(size=n) * (random.random(n) < 0.05),
    "outliers": lambda random, n: random.normal(size=n) * np.where(random.random(n) < 0.1, 1e17, 1e-3),
    "every magnitude": lambda random, n: random.choice([-1, 1], n) * 10 ** random.uniform(-40, 18, n),
    "neighbouring floats": lambda random, n: 1 + random.integers(5, size=n) * 2.0**-23,
    "tight clusters": lambda random, n: random.integers(3, size=n) * 1e4 + random.random(n),
    "signed zeros": lambda random, n: random.choice([0.0, -0.0, 1e-45], n),
    "sorted": lambda random, n: np.arange(n),
}
OUTCOMES = {
    "response": lambda random, n: (random.random(n) < 0.2) * 1.0,
    "responders first": lambda random, n: (np.arange(n) < n / 7) * 1.0,
    "spend": lambda random, n: random.lognormal(3, 2, n) * (random.random(n) < 0.1),
    "loss": lambda random, n: random.normal(-1, 3, n),
}
WEIGHTS = {
    "none": lambda random, n: np.ones(n),
    "whole": lambda random, n: random.integers(1, 30, n) * 1.0,
    "fractional": lambda random, n: random.lognormal(0, 2, n),
    "sampled": lambda random, n: np.where(np.arange(n) < n / 5, 1, 12.5),
}


def evaluator(columns, outcome, weight=None, depths=DEPTHS):
    matrix = blank_matrix(len(columns), len(outcome))
    matrix[:, : len(outcome)] = columns
    weight = np.ones(len(outcome)) if weight is None else weight
    return Evaluator(Table(matrix, np.asarray(outcome, dtype=float), weight), depths, Threads(1))


def test_fitness_of_the_worked_example():
    score = [0.95, 0.93, 0.87, 0.85, 0.85, 0.85, 0.76, 0.53, 0.43, 0.25]
    judge = evaluator([score], [1, 1, 0, 0, 0, 1, 0, 1, 0, 1])
    assert judge.table.lift(judge.upper_means([(p.terminal(0),)])[0]) == pytest.approx(
        (2 + 2 + 4 / 3 + 7 / 6) / 4
    )


@pytest.mark.parametrize("scores", SCORES)
@pytest.mark.parametrize("rows", [10, 45, 513, 3000])
def test_fitness_is_the_decile_table(scores, rows):
    random = np.random.default_rng(rows)
    for outcomes in OUTCOMES.values():
        for weights in WEIGHTS.values():
            score = SCORES[scores](random, rows).astype(np.float32)
            outcome, weight = outcomes(random, rows), weights(random, rows)
            table = decile_table(outcome, score, weight=weight, is_binary=False)
            found = evaluator([score], outcome, weight).upper_means([(p.terminal(0),)])[0]
            assert found == pytest.approx(table["cum_mean_profit"][:4].mean(), rel=1e-9, abs=1e-9)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.tuples(st.floats(-(2.0**59), 2.0**59, width=32), st.booleans()), min_size=1, max_size=200),
    st.lists(st.floats(0.001, 1), min_size=1, max_size=5),
)
def test_fitness_at_any_depths(rows, depths):
    score, outcome = np.array([*rows, (0.0, True)]).T
    judge = evaluator([score], outcome, depths=depths)
    lift = judge.table.lift(judge.upper_means([(p.terminal(0),)])[0])
    assert lift == pytest.approx(upper_lift(outcome, score, depths=depths), rel=1e-9)


@pytest.mark.parametrize("weights", WEIGHTS)
def test_a_constant_scores_exactly_one(weights):
    random = np.random.default_rng(0)
    outcome = OUTCOMES["responders first"](random, 777)
    judge = evaluator([random.normal(size=777)], outcome, WEIGHTS[weights](random, 777))
    x = p.terminal(0)
    constants = [(p.constant(3),), (x, x, p.SUB), (x, p.constant(0), p.DIV), (x, x, p.GT)]
    assert judge.table.lift(judge.upper_means(constants)).tolist() == [1, 1, 1, 1]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(programs(3, p.PLAIN_OPERATORS, constants=st.sampled_from([-2, 0, 0.5, 1, 3])))
def test_compiled_values_are_those_of_numpy(program):
    columns = np.random.default_rng(0).choice([-2, -1, 0, 0.5, 1, 4], (3, 700))
    terminals = [Value(Column("x", place, "number"), "x", -2, 4, 0) for place in range(3)]
    expected = Tree.of(program, terminals).combine(lambda leaf: columns[leaf.column.position])
    found = evaluator(columns, np.ones(700)).values(program)
    np.testing.assert_allclose(found, np.broadcast_to(expected, 700), rtol=1e-4, atol=1e-5)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(programs(2, p.PLAIN_OPERATORS + p.TRIGONOMETRY))
def test_operators_are_total(program):
    columns = np.random.default_rng(0).choice([-1e18, -1e-40, 0, 1e-30, 1, 1e18], (2, 100))
    assert np.isfinite(evaluator(columns, np.ones(100)).values(program)).all()


def test_only_evaluations_really_made_are_counted():
    judge = evaluator([np.arange(100)], np.arange(100) % 2)
    judge.upper_means([(p.terminal(0),), (p.terminal(0), p.constant(2), p.MUL)])
    assert (judge.evaluations, judge.node_rows) == (2, 400)
