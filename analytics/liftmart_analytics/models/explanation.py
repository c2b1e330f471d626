"""Why a model scores a customer as it does, for any model and at the cost of one small one.

A hundred small trees learn to imitate the model's scores. Following a row down them splits its score into a
part for each feature, and those parts give both the reasons and the importance.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from liftmart_analytics.models.binning import Bins, CategoryBins, as_numbers
from liftmart_analytics.models.effects import bin_shares
from liftmart_analytics.models.encoding import Encoder, make_task, row_losses
from liftmart_analytics.models.tree_kernels import Growth
from liftmart_analytics.models.trees import Grower, Trees
from liftmart_analytics.models.wording import number_text, plain_name

REASON_COLUMNS = ["reason_1", "reason_2", "reason_3"]
IMITATED_ROWS = 10_000
ROUNDS = 100
RATE = 0.15


@dataclass(frozen=True)
class Explainer:
    """`typical` is each column's mean part, and `ranks` each bin's place among the known values, 0 to 1."""

    encoder: Encoder
    trees: Trees
    typical: np.ndarray
    ranks: np.ndarray

    @property
    def features(self) -> list[str]:
        return [column.name for column in self.encoder.own]

    def parts(self, bins: np.ndarray) -> np.ndarray:
        """What each feature adds to each row's margin, compared with the average customer."""
        parts = self.trees.parts(bins) - self.typical
        for place, figure in enumerate(self.encoder.figures, start=len(self.encoder.own)):
            parts[:, self.features.index(figure.category.name)] += parts[:, place]
        return np.asarray(parts[:, : len(self.encoder.own)])

    def loss_rises(
        self, frame: pd.DataFrame, label: np.ndarray, score: np.ndarray, weight: np.ndarray, is_binary: bool
    ) -> pd.Series:
        """How much the loss on these rows grows when each feature's part is taken out of their scores."""
        margin = margin_of(score, is_binary)
        losses = row_losses(label, margin, is_binary)
        parts = self.parts(self.encoder.transform(frame)).T
        rises = [weight @ (row_losses(label, margin - part, is_binary) - losses) for part in parts]
        return pd.Series(rises, index=self.features)

    def reasons(self, frame: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
        """First what pushes a score to its side of the average, largest first; then what pulls against it."""
        bins = self.encoder.transform(frame)
        parts, rows = self.parts(bins), np.arange(len(frame))
        strength = np.abs(parts)
        is_opposed = (parts > 0) != (parts.sum(axis=1, keepdims=True) > 0)
        np.multiply(strength, np.float32(1e-9), out=strength, where=is_opposed)
        chosen = np.empty((len(frame), len(REASON_COLUMNS)), int)
        for rank in range(len(REASON_COLUMNS)):
            best = strength.argmax(axis=1)
            chosen[:, rank] = np.where(strength[rows, best] > 0, best, -1)
            strength[rows, best] = 0
        texts = np.full(chosen.shape, None, object)
        for place in np.flatnonzero(np.bincount(chosen[chosen >= 0])):
            column = self.encoder.own[place]
            at, ranks = np.nonzero(chosen == place)
            name = labels.get(column.name) or plain_name(column.name)
            facts = _facts(name, column, frame[column.name].iloc[at], self.ranks[place, bins[at, place]])
            facts[parts[at, place] < 0] += ", which lowers the score"
            texts[at, ranks] = facts
        return pd.DataFrame(texts, index=frame.index, columns=REASON_COLUMNS, dtype="str")


def margin_of(score: np.ndarray, is_binary: bool) -> np.ndarray:
    return np.asarray(logit(score.clip(1e-9, 1 - 1e-9))) if is_binary else score


def fit_explainer(frame: pd.DataFrame, score: np.ndarray, is_binary: bool, seed: int) -> Explainer | None:
    """None for a model that gives everyone one score."""
    margin = margin_of(score, is_binary)
    if np.ptp(margin) == 0:
        return None
    rows, weight = np.arange(len(frame)), np.ones(len(frame))
    task = make_task(frame, margin, False, weight, rows, seed)
    spread = margin.std()
    target, count = (margin - margin.mean()) / spread, len(task.encoder.columns)
    growth = Growth(4, min(count, max(12, count // 3)), False, 1.0, max(1.0, len(frame) / 1000))
    grower = Grower(task.bins, task.encoder.columns, growth, seed)
    imitation, grown = np.zeros(len(frame)), []
    for _ in range(ROUNDS):
        grown.append(grower.grow(*grower.draw(rows, target, imitation, weight, False), RATE))
        grown[-1].add_to(imitation, task.bins)
    trees = Trees.join(grown, spread, margin.mean())
    known = bin_shares(task)
    known[:, 0] = 0
    ranks = (known.cumsum(axis=1) - known / 2) / known.sum(axis=1, keepdims=True).clip(min=1e-12)
    return Explainer(task.encoder, trees, trees.parts(task.bins).mean(axis=0), ranks)


def _facts(name: str, column: Bins, values: pd.Series, ranks: np.ndarray) -> np.ndarray:
    """A sentence for each value, such as "Tenure is low (2)". Each distinct value is worded once."""
    opening = f"{name[:1].upper()}{name[1:]} is"
    if isinstance(column, CategoryBins):
        code, levels = pd.factorize(values)
        facts = [f"{opening} {level}" for level in levels]
    else:
        numbers = as_numbers(values, column.kind)
        code, distinct = pd.factorize(np.where(np.isfinite(numbers), numbers, np.nan))
        rank = np.empty(len(distinct) + 1)
        rank[code] = ranks if column.size > 3 else 0.5
        low, high = ("early", "recent") if column.kind == "date" else ("low", "high")
        forms = ("{} " + low + " ({})", "{} {}", "{} " + high + " ({})")
        facts = [
            forms[third].format(opening, number_text(value, column.kind))
            for value, third in zip(
                distinct.tolist(), np.digitize(rank[:-1], [0.3, 0.7]).tolist(), strict=True
            )
        ]
    return np.asarray(np.array([*facts, f"{opening} missing"], dtype=object)[code])
