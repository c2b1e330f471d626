"""How deep to call: the profit that held-out predictions project, under stated assumptions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.bootstrap import gain_replicates
from liftmart_analytics.evaluation.calibration import calibration_bins
from liftmart_analytics.evaluation.ranking import Ranking
from liftmart_analytics.evaluation.sample import Floats, read_columns, read_numbers, read_outcome, read_sample

_DEPTHS = np.arange(101) / 100


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    """What one contact is worth. `value` is a number, or one for each row.

    - Churn (`is_loss`): a contact keeps `save_rate` of those who would leave, each worth `value`. The offer
      is paid to everyone who then stays, those who would have stayed anyway included.
    - Response: `save_rate` of the responses are owed to the contact, each worth `value`. The offer is paid
      to every responder.
    - An amount (`is_binary` false): `save_rate` of it is owed to the contact, each unit worth `value`. The
      offer is paid where the amount is above 0.
    """

    value: ArrayLike
    save_rate: float
    contact_cost: float = 0
    offer_cost: float = 0
    is_loss: bool = True
    is_binary: bool = True

    def __post_init__(self) -> None:
        if not (0 <= self.save_rate <= 1 and self.contact_cost >= 0 and self.offer_cost >= 0):
            raise InputError("save_rate must be from 0 to 1, and costs must not be negative.")


def expected_profit(outcome: ArrayLike, assumptions: Assumptions, buying: Floats | None = None) -> Floats:
    """The profit of contacting each customer, from their outcome or its calibrated prediction.

    A predicted amount does not say who takes the offer, so it needs `buying`, from `buying_chance`.
    """
    value = assumptions.value
    columns = read_columns({"outcome": outcome, "value": value if np.ndim(value) else None})
    expected = read_numbers(columns["outcome"], "outcome")
    worth = read_numbers(columns["value"] if np.ndim(value) else pd.Series([value]), "value")
    if not assumptions.is_binary:
        takes_offer = (expected > 0).astype(np.float64) if buying is None else buying
    elif ((expected < 0) | (expected > 1)).any():
        raise InputError("Expected profit needs probabilities, but there are scores outside 0 to 1.")
    else:
        takes_offer = 1 - expected * (1 - assumptions.save_rate) if assumptions.is_loss else expected
    gain = expected * assumptions.save_rate * worth
    return gain - assumptions.offer_cost * takes_offer - assumptions.contact_cost


def buying_chance(
    score: ArrayLike, past_amount: ArrayLike, past_score: ArrayLike, weight: ArrayLike | None = None
) -> Floats:
    """For each predicted amount, the share of held-out rows with a like score whose amount was above 0."""
    sample, (numbers,) = read_sample(np.asarray(past_amount) > 0, {"past_score": past_score}, weight=weight)
    ranking = Ranking(sample, numbers)
    bins = pd.DataFrame(calibration_bins(ranking, ranking.ends_at(np.arange(1, 11) / 10)))[::-1]
    return np.asarray(np.interp(np.asarray(score, np.float64), bins["mean_score"], bins["observed"]))


def profit_curve(
    actual: ArrayLike,
    score: ArrayLike,
    assumptions: Assumptions,
    *,
    weight: ArrayLike | None = None,
    customer: ArrayLike | None = None,
    population: float | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The profit of contacting the top 0%, 1%, ... 100% by `score`, from held-out outcomes.

    Columns: `depth`, `contacts`, `profit`, `profit_low`, `profit_high` (95%, a bootstrap over customers that
    takes the assumptions as given) and `is_best`. Exactly one row is best; depth 0 means "contact nobody".
    Counts and money are for a list of `population` customers, by default as many as there are rows (by
    weight). To rank by expected value, pass `expected_profit(score, assumptions)` as the score.
    """
    ranking = _rank_profits(actual, score, assumptions, weight, customer)
    scale = _scale(ranking, population)
    profit = _profit_by_depth(ranking) * scale
    replicates = gain_replicates(ranking, _DEPTHS * ranking.total, seed) * scale
    low, high = np.quantile(replicates, [0.025, 0.975], axis=0)
    columns = {
        "depth": _DEPTHS,
        "contacts": np.floor(_DEPTHS * ranking.total * scale + 0.5).astype(np.int64),
        "profit": profit,
        "profit_low": low,
        "profit_high": high,
        "is_best": np.arange(len(_DEPTHS)) == profit.argmax(),
    }
    return pd.DataFrame(columns)


def profit_sensitivity(
    actual: ArrayLike,
    score: ArrayLike,
    assumptions: Assumptions,
    *,
    weight: ArrayLike | None = None,
    population: float | None = None,
    factors: Sequence[float] = (0.5, 0.75, 1, 1.5, 2),
) -> pd.DataFrame:
    """How the best depth moves when one assumption at a time is multiplied by each factor.

    Columns: `assumption` (value, save_rate, contact_cost or offer_cost, unless it is 0), `factor`, `setting`
    (its new level: the mean for a value by row, and at most 1 for the rate), `best_depth`, `best_profit`, and
    `planned_profit`, which is the profit of keeping to the depth that the stated assumptions favour.
    """
    stated = _rank_profits(actual, score, assumptions, weight, None)
    planned, scale = _profit_by_depth(stated).argmax(), _scale(stated, population)
    rows = []
    for name in ("value", "save_rate", "contact_cost", "offer_cost"):
        level = np.asarray(getattr(assumptions, name), dtype=np.float64)
        for factor in factors if level.any() else ():
            setting: Any = np.minimum(level * factor, 1 if name == "save_rate" else np.inf)
            changed = replace(assumptions, **{name: setting})
            profit = _profit_by_depth(_rank_profits(actual, score, changed, weight, None)) * scale
            rows.append(
                (name, factor, setting.mean(), _DEPTHS[profit.argmax()], profit.max(), profit[planned])
            )
    numbers = ["factor", "setting", "best_depth", "best_profit", "planned_profit"]
    return pd.DataFrame(rows, columns=["assumption", *numbers]).astype(dict.fromkeys(numbers, "float64"))


def _rank_profits(
    actual: ArrayLike,
    score: ArrayLike,
    assumptions: Assumptions,
    weight: ArrayLike | None,
    customer: ArrayLike | None,
) -> Ranking:
    value = assumptions.value if np.ndim(assumptions.value) else None
    columns = read_columns({"actual": actual, "score": score, "value": value, "weight": weight})
    profits = expected_profit(
        read_outcome(columns["actual"], is_binary=assumptions.is_binary)[0], assumptions
    )
    sample, (numbers,) = read_sample(
        profits, {"score": score}, is_binary=False, weight=weight, customer=customer
    )
    return Ranking(sample, numbers)


def _profit_by_depth(ranking: Ranking) -> Floats:
    return ranking.total_at(_DEPTHS * ranking.total, ranking.gained)


def _scale(ranking: Ranking, population: float | None) -> float:
    return 1.0 if population is None else population / ranking.total
