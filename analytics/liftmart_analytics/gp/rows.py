"""Which rows evolve formulas and which choose the winner, in an order that the input's does not affect."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from liftmart_analytics.evaluation.sample import Floats, Ints, Sample, sum_by

FOLDS = 5
# With fewer independent rows or responders than this, the choice among formulas would be a lottery.
_FEWEST_UNITS, _FEWEST_RESPONDERS = 40, 10

Hashes = NDArray[np.uint64]


@dataclass(frozen=True)
class Rows:
    """Distinct rows, each with the weight of all its copies. Those with a nonzero outcome come first."""

    index: Ints
    """Positions in the user's frame."""
    outcome: Floats
    weight: Floats
    fold: Ints
    is_binary: bool
    unit_weight: float
    """The weight that counts as one observation."""

    def __len__(self) -> int:
        return len(self.index)

    @cached_property
    def evidence(self) -> Floats:
        return self.weight / self.unit_weight

    @cached_property
    def response(self) -> Floats:
        """The outcome for smooth fits: 0 or 1, or a standardised amount whose extremes are held back."""
        if self.is_binary:
            return self.outcome
        amounts = self.outcome[self.outcome != 0]
        if not len(amounts):
            return self.outcome
        low, high = np.quantile(amounts, [0.01, 0.99])
        held = np.clip(self.outcome, min(low, 0), max(high, 0))
        centred = held - np.average(held, weights=self.weight)
        return np.asarray(centred / (np.sqrt(np.average(centred**2, weights=self.weight)) or 1))


def split_rows(sample: Sample, columns: Iterable[Any], share: float, seed: int) -> tuple[Rows, Rows | None]:
    """The rows for evolution, and about `share` of them for selection unless there are too few."""
    features = np.zeros(len(sample), dtype=np.uint64)
    for values in columns:
        features = _mix(features, _bits(values))
    content = _mix(features, _bits(sample.outcome + 0.0))
    units = _units(sample, features, content)
    responds = sum_by(units, (sample.outcome != 0).astype(np.float64), 0) > 0
    # Dealing units out in turn, responders first, gives each side and fold its share of them.
    turn = np.empty(len(responds), dtype=np.int64)
    turn[np.lexsort((np.random.default_rng(seed).random(len(turn)), ~responds))] = np.arange(len(turn))
    is_held = np.floor((turn + 1) * share) > np.floor(turn * share)
    abstains = sum_by(units, 1 - sample.outcome, 0) > 0 if sample.is_binary else responds
    rarer = min((is_held & responds).sum(), (is_held & abstains).sum())
    if is_held.sum() < _FEWEST_UNITS or rarer < _FEWEST_RESPONDERS:
        # With nothing held out, copies of a row can always merge.
        fold = (content % np.uint64(FOLDS) if sample.customer is None else turn[units] % FOLDS).astype(
            np.int64
        )
        return _merge_copies(sample, np.arange(len(sample)), content, fold), None
    fold = (turn - np.floor(turn * share).astype(np.int64))[units] % FOLDS
    evolving, held = np.flatnonzero(~is_held[units]), np.flatnonzero(is_held[units])
    return _merge_copies(sample, evolving, content, fold), _merge_copies(sample, held, content, fold)


def _units(sample: Sample, features: Hashes, content: Hashes) -> Ints:
    """Codes of the sets of rows that must stay on one side."""
    if sample.customer is not None:
        return sample.customer
    patterns, codes = np.unique(features, return_inverse=True)
    if len(patterns) > len(features) / 2:
        return codes
    # Where most rows repeat, the columns are coarse: these are different customers who look alike.
    return np.argsort(np.argsort(content))


def _merge_copies(sample: Sample, chosen: Ints, content: Hashes, fold: Ints) -> Rows:
    weight = np.ones(len(sample)) if sample.weight is None else sample.weight
    keys = _mix(content[chosen], fold[chosen].astype(np.uint64))
    _, first, copy_of = np.unique(keys, return_index=True, return_inverse=True)
    merged = sum_by(copy_of, weight[chosen], len(first))
    order = np.argsort(sample.outcome[chosen[first]] == 0, kind="stable")
    index, merged = chosen[first[order]], merged[order]
    unit = weight.min() if sample.has_whole_weights else weight.mean()
    return Rows(index, sample.outcome[index], merged, fold[index], sample.is_binary, float(unit))


def _bits(values: Any) -> Hashes:
    if isinstance(values, pd.Categorical):
        return np.asarray(values.codes, dtype=np.int64).view(np.uint64)
    return np.asarray(values.view(np.uint64))


def _mix(hashes: Hashes, bits: Hashes) -> Hashes:
    mixed: Hashes = (hashes + bits + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(32)
    mixed *= np.uint64(0xD6E8FEB86659FD93)
    mixed ^= mixed >> np.uint64(32)
    return mixed
