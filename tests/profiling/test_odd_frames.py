from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import liftmart

ODD = {
    "endless": [1.0, 3.0, np.nan, np.inf, -np.inf, 5.0],
    "constant": [0.1] * 6,
    "empty": [np.nan] * 6,
    "nothing": [None] * 6,
    "lone": [None, 7, None, None, None, None],
    "huge": [1e308, -1e308, 0, 1, 2, 3],
    "long": [2**62 + step for step in (0, 1, 1, 2, 3, 4)],
    "longer": [10**30 + step for step in range(6)],
    "flag": [True, False, None, True, True, True],
    "day": [date(2024, 1, 1), date(2024, 3, 1), None, date(2024, 3, 1), date(9999, 12, 31), date(2024, 2, 1)],
    "zoned": pd.date_range("2024-01-01 23:30", periods=6, freq="D", tz="Asia/Tokyo"),
    "money": [Decimal("0.10"), Decimal("0.20"), None, None, None, None],
    "mixed": [1, "1", 2.5, None, ("a",), "x"],
    "coded": pd.Categorical([1, 2, 2, None, 1, 1]),
    "named": pd.Categorical(["a", "b", "b", None, "a", "a"], categories=["a", "b", "unused"]),
    "span": pd.to_timedelta([1, 1, 2, None, 3, 3], unit="D"),
    "half": np.arange(6, dtype="float16"),
    "Customer ID": range(6),
}


@pytest.fixture(scope="module")
def odd():
    return liftmart.profile(pd.DataFrame(ODD))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("endless", {"count": 5, "missing_count": 1, "infinite_count": 2, "mean": 3, "sd": 2, "max": 5}),
        ("constant", {"mean": 0.1, "sd": 0, "skewness": None, "outlier_count": 0, "relative_gini": 0}),
        ("empty", {"count": 0, "distinct_count": 0, "mean": None, "gini": None}),
        ("nothing", {"count": 0, "missing_rate": 1}),
        ("lone", {"median": 7, "sd": None, "within_1sd": None}),
        ("huge", {"max": 1e308, "median": 1.5, "variance": None}),
        ("long", {"distinct_count": 5}),
        ("longer", {"distinct_count": 6}),
        ("flag", {"kind": "boolean", "mean": 0.8, "missing_count": 1}),
        ("day", {"earliest": pd.Timestamp("2024-01-01"), "latest": pd.Timestamp("9999-12-31"), "mean": None}),
        ("day", {"missing_count": 1, "infinite_count": 0}),
        ("zoned", {"earliest": pd.Timestamp("2024-01-01 23:30")}),
        ("money", {"kind": "number", "max": 0.2}),
        ("mixed", {"kind": "category", "count": 5}),
        ("coded", {"kind": "category", "distinct_count": 2, "missing_count": 1}),
        ("named", {"kind": "category", "distinct_count": 2, "missing_count": 1}),
        ("span", {"distinct_count": 3, "missing_count": 1}),
        ("half", {"mean": 2.5}),
        ("Customer ID", {"kind": "id", "distinct_count": 6, "max": None}),
    ],
)
def test_odd_columns(odd, name, expected):
    found = odd.columns.set_index("column_name").loc[name]
    assert {key: None if pd.isna(found[key]) else found[key] for key in expected} == expected


def test_odd_columns_keep_every_value_in_their_classes(odd):
    counts = odd.histograms.groupby("column_name")["count"].sum()
    assert counts[["endless", "constant", "lone", "day", "long"]].tolist() == [3, 6, 1, 5, 6]
    assert odd.frequencies.query("column_name == 'long'")["value"].iloc[0] == str(2**62 + 1)
    assert "constant" not in {*odd.correlations["column_name"], *odd.correlations["other_column_name"]}


def test_odd_columns_have_the_same_counts_when_sampled(odd):
    sampled = liftmart.profile(pd.DataFrame(ODD), max_rows=3, target="flag")
    exact = ["count", "distinct_count", "infinite_count", "min", "max", "earliest"]
    pd.testing.assert_frame_equal(sampled.columns[exact], odd.columns[exact])


def test_any_names_will_do():
    frame = pd.DataFrame([[1, 2, 3, 4, 5, 6, 7]], columns=["a", "a", "A", 0, ("x", "y"), 'q"\n--', "_line"])
    found = liftmart.profile(frame).columns
    assert list(found["column_name"]) == ["a", "a_2", "A", "0", "('x', 'y')", 'q"\n--', "_line"]
    assert list(found["mean"]) == [1, 2, 3, 4, 5, 6, 7]


def test_frames_with_nothing_in_them():
    assert liftmart.profile(pd.DataFrame()).columns.empty
    profile = liftmart.profile(pd.DataFrame({"x": [1.0], "y": ["a"]})[:0])
    assert list(profile.columns["count"]) == [0, 0]
    assert profile.histograms.empty
    assert "density" in profile.histograms


def test_text_that_never_repeats_and_personal_columns_are_not_listed():
    frame = pd.DataFrame({"ticket": [f"t{n}" for n in range(60)], "pay": [5, 6] * 30})
    profile = liftmart.profile(frame, personal="pay")
    assert list(profile.columns["kind"]) == ["id", "personal"]
    assert list(profile.columns["distinct_count"]) == [60, 2]
    assert profile.frequencies.empty
    assert profile.histograms.empty


def test_a_column_that_is_constant_where_another_is_known_has_no_correlation_with_it():
    frame = pd.DataFrame({"x": [0.1, 0.1, 0.1, 5, 9, 7, 8], "y": [1, 2, 4, None, None, None, None]})
    assert liftmart.profile(frame).correlations["correlation"].isna().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "lfet"}, 'The closest is "left"'),
        ({"target": "left"}, "say which value"),
        ({"target": "left", "positive": "gnoe"}, 'The closest is "gone"'),
        ({"personal": ["nobody"]}, 'no column "nobody"'),
        ({"max_rows": 0}, "from 1 up"),
    ],
)
def test_mistakes_get_a_message(options, message):
    with pytest.raises(liftmart.InputError, match=message):
        liftmart.profile(pd.DataFrame({"left": ["gone", "here"]}), **options)
