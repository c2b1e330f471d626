"""The profile of a frame, against worked examples, certified values and SciPy."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.stats.contingency import association

import liftmart
from tests.public_data import public_data

WEATHER = {
    "temperature": [85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71],
    "play": ["yes"] * 9 + ["no"] * 5,
    "outlook": ["sunny"] * 5 + ["overcast"] * 4 + ["rainy"] * 5,
}
QUANTILES = {"p01": 0.01, "p05": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95, "p99": 0.99}


def figures(frame, **options):
    return liftmart.profile(pd.DataFrame(frame), **options).columns.set_index("column_name")


def test_the_weather_table():
    found = figures(WEATHER).select_dtypes("number").round(4)
    assert found.loc["temperature", ["mean", "variance", "sd"]].tolist() == [73.5714, 43.1868, 6.5717]
    mix = ["gini", "relative_gini", "entropy", "relative_entropy"]
    assert found.loc["play", mix].tolist() == [0.4592, 0.9184, 0.9403, 0.9403]
    assert found.loc["outlook", mix].tolist() == [0.6633, 0.9949, 1.5774, 0.9952]
    bounds = [f"{name}_{r}sd" for name in ("within", "normal", "chebyshev") for r in (1, 2, 3)]
    assert found.loc["temperature", bounds].tolist() == [
        0.6429,
        1,
        1,
        0.6827,
        0.9545,
        0.9973,
        0,
        0.75,
        0.8889,
    ]


@pytest.mark.parametrize("name", ["Mavro", "Michelso", "NumAcc3", "NumAcc4"])
@pytest.mark.parametrize("max_rows", [None, 20])
def test_nist_certified_values(name, max_rows):
    lines = public_data(f"reference/nist/{name}.txt").read_text().splitlines()
    found = figures({"y": [float(line) for line in lines[60:] if line.strip()]}, max_rows=max_rows)
    assert found.loc["y", "mean"] == pytest.approx(float(lines[40].split()[-1]), rel=1e-14)
    assert found.loc["y", "sd"] == pytest.approx(float(lines[41].split()[-1]), rel=1e-7)


def awkward_frame(seed, count):
    generator = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "normal": generator.normal(1e6, 3, count),
            "tails": generator.standard_cauchy(count),
            "tenths": generator.integers(-12, 13, count) / 10,
            "whole": generator.poisson(3, count) ** 3,
            "tiny": generator.exponential(1e-9, count),
        }
    )
    frame["gaps"] = (frame["normal"] + generator.normal(size=count)).where(generator.random(count) < 0.8)
    return frame


@settings(derandomize=True, deadline=None, max_examples=12, database=None)
@given(seed=st.integers(0, 1000), count=st.sampled_from([12, 31, 500, 3000]))
def test_numbers_agree_with_scipy_numpy_and_pandas(seed, count):
    frame = awkward_frame(seed, count)
    profile = liftmart.profile(frame)
    for found in profile.columns.to_dict("records"):
        values = frame[found["column_name"]].dropna().to_numpy()
        away = np.abs(values - values.mean()) / values.std(ddof=1)
        expected = {
            "count": len(values),
            "missing_count": count - len(values),
            "distinct_count": len(set(values)),
            "mean": values.mean(),
            "variance": values.var(ddof=1),
            "min": values.min(),
            "max": values.max(),
            "within_1sd": (away <= 1).mean(),
            "within_2sd": (away <= 2).mean(),
            "outlier_count": (away > 3).sum(),
            **{name: np.quantile(values, share) for name, share in QUANTILES.items()},
        }
        assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-9, abs=1e-16)
        shape = [stats.skew(values, bias=False), stats.kurtosis(values, bias=False)]
        assert [found["skewness"], found["kurtosis"]] == pytest.approx(shape, abs=1e-7)

        classes = profile.histograms[profile.histograms["column_name"] == found["column_name"]]
        edges = [*classes["low"], classes["high"].iloc[-1]]
        assert edges[1:] == list(classes["high"])
        assert classes["count"].sum() == len(values)
        assert list(classes["count"]) == list(np.histogram(values, edges)[0])
        assert list(classes["density"]) == pytest.approx(list(np.histogram(values, edges, density=True)[0]))
    matrix = frame.corr()
    assert len(profile.correlations) == 15
    for first, second, correlation, both, _ in profile.correlations.itertuples(index=False):
        assert correlation == pytest.approx(matrix.loc[first, second], abs=1e-8)
        assert both == len(frame[[first, second]].dropna())


def test_many_categories_are_all_in_the_figures_and_the_commonest_are_listed():
    values = pd.Series(np.random.default_rng(0).zipf(1.4, 3000) % 200).map("v{}".format)
    counts, profile = values.value_counts(), liftmart.profile(values.rename("x"))
    assert profile.columns["entropy"].item() == pytest.approx(stats.entropy(counts, base=2))
    assert profile.columns["gini"].item() == pytest.approx(1 - ((counts / 3000) ** 2).sum())
    listed, other = profile.frequencies[:30], profile.frequencies[30:]
    assert list(listed["count"]) == list(counts[listed["value"]]) == list(counts[:30])
    assert other[["count", "is_other"]].to_numpy().tolist() == [[counts[30:].sum(), True]]


def test_association_with_the_target():
    generator = np.random.default_rng(1)
    plan, spend = generator.choice(["a", "b", None], 4000), generator.normal(size=4000)
    left = generator.random(4000) < 0.1 + 0.3 * (plan == "a") + 0.3 * (np.abs(spend) > 1.5)
    frame = pd.DataFrame({"plan": plan, "spend": spend, "left": np.where(left, "Yes", "no ")})
    frame["noise"] = generator.integers(0, 1000, 4000).astype(str)
    profile = liftmart.profile(frame, target="left")
    found = profile.columns.set_index("column_name")
    cramer = association(pd.crosstab(frame["plan"].fillna("none"), left).to_numpy())
    expected = np.sqrt(1 - (1 - cramer**2) * 3999 / 3997)
    assert found.loc["plan", "target_association"] == pytest.approx(expected)
    assert found.loc["spend", "target_correlation"] == pytest.approx(stats.pearsonr(spend, left).statistic)
    # A U shape has no correlation, and a thousand classes of noise explain a quarter by chance.
    assert (
        abs(found.loc["spend", "target_correlation"]) < 0.05 < 0.2 < found.loc["spend", "target_association"]
    )
    assert found.loc["noise", "target_association"] < 0.15
    rates = profile.frequencies.set_index(["column_name", "value"])["target_mean"]
    assert rates["plan", "a"] == pytest.approx(left[plan == "a"].mean())


def test_past_the_limit_only_shapes_come_from_a_sample():
    frame = awkward_frame(0, 5000)
    whole, sampled = figures(frame), figures(frame, max_rows=1000)
    exact = ["count", "missing_count", "distinct_count", "min", "max", "mean", "sd"]
    pd.testing.assert_frame_equal(sampled[exact], whole[exact])
    assert sampled["is_sampled"].all()
    assert not whole["is_sampled"].any()
    assert 900 < sampled["studied_row_count"].iloc[0] < 1100
    assert sampled.loc["normal", "median"] == pytest.approx(frame["normal"].median(), abs=0.5)
    pd.testing.assert_frame_equal(sampled, figures(frame, max_rows=1000))
