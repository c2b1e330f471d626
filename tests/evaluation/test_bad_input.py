"""Whatever users pass gives the right result, or a message that names the cause."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from liftmart_analytics import evaluation as ev
from liftmart_analytics.errors import InputError
from liftmart_analytics.labels import infer_positive

SCORE = [0.9, 0.6, 0.6, 0.1]


@pytest.mark.parametrize(
    ("actual", "positive"),
    [
        ([True, False, True, False], None),
        (np.array([1, -1, 1, -1]), None),
        (["Yes", " no", "yes ", "NO"], None),
        (["1.0", "0", "1", "0.0"], None),
        (pd.Series(["TRUE", "false", "true", "False"], dtype="category"), None),
        (pd.Series([1, 0, 1, 0], dtype="Int64", index=[9, 3, 5, 1]), None),
        (pd.DataFrame({"churn": [1, 0, 1, 0]}), None),
        ([True, False, True, False], "Yes"),
        (["Left", "stayed", "left ", "joined"], "LEFT"),
        ([2.0, 1.0, 2.0, 1.0], 2),
        ([0, 1, 0, 1], 0),
    ],
)
def test_labels_as_people_write_them(actual, positive):
    assert ev.auc(actual, SCORE, positive=positive).estimate == 0.875
    assert list(ev.decile_table(actual, SCORE, positive=positive, groups=2)["responses"]) == [1.5, 0.5]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["No", "yes ", None, "", float("nan"), pd.NA], "yes"),
        ([1.0, 0], "1"),
        ([Decimal("1.00"), -1], "1"),
        ([False], "true"),
        ([1, 0, -1], None),
        (["yes", "0"], None),
        (["None", "yes"], None),
        ([1, 2], None),
        ([], None),
    ],
)
def test_infer_positive(values, expected):
    assert infer_positive(values) == expected


@pytest.mark.parametrize(
    ("actual", "score", "options", "message"),
    [
        ([0, 0, 0, 0], SCORE, {}, "only one class"),
        (["Yes"] * 4, SCORE, {}, "only one class"),
        (
            [1, 0, 1, 0],
            [0.9, np.nan, 0.6, np.inf],
            {},
            r"score is missing \(NaN\) .* 2 of 4 rows, first in row 2",
        ),
        ([1, 0, 1, 0], [0.9, None, 0.6, 0.1], {}, "score is missing"),
        (["yes", np.nan, "no", " "], SCORE, {}, "actual is missing in 2 of 4"),
        ([1, 0, 1], SCORE, {}, "3 rows and score has 4"),
        ([], [], {}, "empty"),
        ([1, 2, 1, 2], SCORE, {}, "which class is positive"),
        (["a", "b", "a", "b"], SCORE, {"positive": "c"}, "never has the positive value 'c'"),
        ([1, 0, 1, 0], ["high", "low", "high", "low"], {}, "must be numeric"),
        ([1, 0, 1, 0], np.ones((4, 2)), {}, "predict_proba"),
        ([1, 0, 1, 0], SCORE, {"weight": [1, -1, 1, 1]}, "weight is negative"),
        ([1, 0, 1, 0], SCORE, {"weight": [0, 1, 0, 1]}, "only one class"),
        ([1, 0, 1, 0], SCORE, {"customer": ["a", None, "b", "b"]}, "customer is missing"),
        ([1, 0, 1, 0], SCORE, {"confidence": 95}, "between 0 and 1"),
        (pd.Series([1, 0, 1, 0]), pd.Series(SCORE, index=[3, 2, 1, 0]), {}, "different indexes"),
    ],
)
def test_the_message_names_the_cause(actual, score, options, message):
    with pytest.raises(InputError, match=message):
        ev.auc(actual, score, **options)


def test_fewer_rows_than_groups():
    with pytest.raises(InputError, match=r"fewer rows \(4\) than groups \(10\)"):
        ev.decile_table([1, 0, 1, 0], SCORE)


def test_a_column_of_names_is_not_quoted():
    with pytest.raises(InputError, match="20 different values") as raised:
        ev.decile_table([f"person {i}" for i in range(20)], range(20))
    assert "person" not in str(raised.value)


def test_undefined_figures_are_null():
    assert (
        ev.decile_table([0, 0, 0, 0], SCORE, groups=2)[["lift", "cum_lift_low", "ks"]].isna().all(axis=None)
    )
    assert np.isnan(ev.upper_lift([0, 0, 0, 0], SCORE))
    assert np.isnan(ev.auc([1, 0, 0, 0], SCORE).low)
    assert np.isnan(ev.confusion_matrix([1, 0, 1, 0], SCORE, threshold=2)["precision"].item())


@pytest.mark.parametrize("options", [{"depth": 10}, {"costs": {"fp": 1}}, {"costs": {"miss": 1}}])
def test_impossible_rules_are_refused(options):
    with pytest.raises(InputError, match=r"depth|costs"):
        ev.confusion_matrix([1, 0, 1, 0], SCORE, **options)


def test_changing_a_result_leaves_the_input_alone():
    score = np.array(SCORE)
    curve = ev.roc_curve([1, 0, 1, 0], score)
    curve.loc[1, "threshold"] = 5
    assert list(score) == SCORE
