"""Before a campaign: who is held out, and how small an effect that can reveal."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.inference import z_value
from liftmart_analytics.evaluation.ranking import group_of_rank
from liftmart_analytics.evaluation.sample import read_columns, read_numbers


class ArmSizes(NamedTuple):
    treated: int
    control: int


def assign_control(
    customer_id: ArrayLike, score: ArrayLike, *, share: float = 0.1, seed: int, strata: int = 10
) -> NDArray[np.bool_]:
    """True for the customers held out, in the order given: `share` of them, rounded half up.

    Everyone has the same chance, and each of `strata` equal bands of score gives its share to within one
    customer. The same customers, scores and seed give the same group in any row order.
    """
    if not 0 <= share < 1:
        raise InputError(f"The control's share must be at least 0 and below 1, such as 0.1, not {share}.")
    columns = read_columns({"customer_id": customer_id, "score": score})
    codes, distinct = pd.factorize(columns["customer_id"], sort=True)
    count = len(codes)
    if len(distinct) < count:
        raise InputError("customer_id has a missing or repeated id. A customer can be assigned only once.")
    generator = np.random.default_rng(seed)
    ranked = np.lexsort((codes, -read_numbers(columns["score"], "score")))
    stratum = group_of_rank(np.arange(1, count + 1), count, strata)
    shuffled = ranked[np.lexsort((generator.random(count), stratum))]
    # Even steps from a random start along the shuffled strata carry each one's remainder into the next.
    taken = (np.arange(count + 1) * math.floor(count * share + 0.5) + generator.integers(count)) // count
    is_control = np.empty(count, dtype=np.bool_)
    is_control[shuffled] = np.diff(taken) > 0
    return is_control


def sample_size(
    control_rate: float,
    treated_rate: float,
    *,
    control_share: float = 0.5,
    confidence: float = 0.95,
    power: float = 0.8,
) -> ArmSizes:
    """How many customers each arm needs for a two-sided test to tell the two rates apart."""
    _require_shares(control_rate=control_rate, treated_rate=treated_rate, control_share=control_share)
    if control_rate == treated_rate:
        raise InputError("The two rates are equal, and no number of customers can tell them apart.")
    variance = control_rate * (1 - control_rate) / control_share
    variance += treated_rate * (1 - treated_rate) / (1 - control_share)
    total = variance * (_errors_apart(confidence, power) / (treated_rate - control_rate)) ** 2
    return ArmSizes(math.ceil(total * (1 - control_share)), math.ceil(total * control_share))


def detectable_effect(
    treated: int,
    control: int,
    *,
    rate: float | None = None,
    sd: float | None = None,
    is_loss: bool = False,
    confidence: float = 0.95,
    power: float = 0.8,
) -> float:
    """The smallest improvement that arms of these sizes would detect, as a positive absolute change.

    Give the `rate` expected without contact, or the standard deviation `sd` of an amount. `is_loss` says
    that the rate should fall. NaN if an arm is empty, or if not even a rate of 0 (or 1) would be detected.
    """
    if (rate is None) == (sd is None):
        raise InputError("Give either the expected rate or, for an amount, its standard deviation sd.")
    if rate is not None and not 0 <= rate <= 1:
        raise InputError(f"rate must be between 0 and 1, not {rate}.")
    if min(treated, control) < 1:
        return math.nan
    squared = _errors_apart(confidence, power) ** 2
    if rate is None:
        return math.sqrt(squared * (1 / treated + 1 / control)) * (sd or math.nan)
    # The treated arm's variance depends on the effect, which makes this a quadratic.
    room = rate if is_loss else 1 - rate
    a, b = 1 + squared / treated, squared * (2 * room - 1) / treated
    c = squared * rate * (1 - rate) * (1 / treated + 1 / control)
    effect = (b + math.sqrt(b**2 + 4 * a * c)) / (2 * a)
    return effect if 0 < effect <= room else math.nan


def _errors_apart(confidence: float, power: float) -> float:
    """How many standard errors an effect must span to be found with this power."""
    _require_shares(power=power)
    return z_value(confidence) + NormalDist().inv_cdf(power)


def _require_shares(**shares: float) -> None:
    for name, share in shares.items():
        if not 0 < share < 1:
            raise InputError(f"{name} must be above 0 and below 1, not {share}.")
