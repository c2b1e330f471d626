import numpy as np
import pandas as pd
import pytest

from liftmart_analytics.campaigns import drift_table, population_stability


@pytest.mark.parametrize(("usual", "other"), [("a", "b"), (0, 1), (1, 0), (True, False), (2.5, None)])
def test_the_index_of_two_values(usual, other):
    reference, current = [usual] * 95 + [other] * 5, [usual] * 140 + [other] * 60
    assert population_stability(reference, current) == pytest.approx(
        0.25 * np.log(0.95 / 0.7) + 0.25 * np.log(6)
    )


def test_numbers_are_cut_at_the_deciles_of_the_reference():
    reference, current = np.arange(1000), np.r_[np.arange(1000), np.full(250, 5000)]
    assert population_stability(reference, current) == pytest.approx(
        9 * 0.02 * np.log(1.25) + 0.18 * np.log(2.8)
    )


def test_only_real_shifts_are_named():
    generator = np.random.default_rng(0)
    reference, current = (
        pd.DataFrame(
            {
                "moved": generator.normal(shift, 1, 2000),
                "steady": generator.normal(size=2000),
                "postcode": generator.integers(5000, size=2000).astype(str),
                "plan": ["old", "new"][shift],
                "empty": None,
            }
        )
        for shift in (0, 1)
    )
    verdicts = drift_table(reference, current).set_index("column_name")["verdict"]
    assert list(verdicts[verdicts != "stable"].index) == ["plan", "moved"]
    few = drift_table(reference[["steady"]], current[:25]).iloc[0]
    assert (few["psi"] > 0.1, few["verdict"]) == (True, "stable")


def test_a_column_that_has_always_moved_is_no_alarm():
    noise = np.random.default_rng(0).normal(size=2000)
    earlier, reference, current = (
        pd.DataFrame({"tenure": noise + month, "fee": noise + 2 * (month > 0)}) for month in (-1, 0, 1)
    )
    verdicts = drift_table(reference, current, earlier=earlier).set_index("column_name")["verdict"]
    assert verdicts.to_dict() == {"fee": "major shift", "tenure": "usual shift"}
