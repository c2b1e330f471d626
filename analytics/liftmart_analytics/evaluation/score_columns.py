"""Evaluating a table that has an outcome and one column for each score."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.sample import quote_labels, read_numbers, read_outcome
from liftmart_analytics.labels import normalise_label


@dataclass(frozen=True)
class ScoreColumns:
    predictions: pd.DataFrame
    """One row a score and row with a known outcome, as `evaluate` takes them."""
    is_binary: bool
    notes: list[str]
    """What the user should know about how the outcome was read."""


def stack_scores(
    frame: pd.DataFrame,
    actual: str,
    scores: Sequence[str],
    *,
    positive: object = None,
    is_binary: bool | None = None,
    weight: str | None = None,
    customer: str | None = None,
) -> ScoreColumns:
    """Check the named columns and stack the scores. Messages quote an index that is named `line`."""
    if actual in scores:
        raise InputError(f'"{actual}" is given as both the outcome and a score.')
    known = frame[frame[actual].notna()]
    if known.empty:
        raise InputError(f'"{actual}" is blank in every row, so there is nothing to judge the scores by.')
    outcome, is_binary = read_outcome(
        known[actual], positive=positive, is_binary=is_binary, name=f'"{actual}"'
    )
    if not np.ptp(outcome):
        kind = "one class" if is_binary else "one value"
        raise InputError(f'"{actual}" has only {kind}. Judging a score takes rows with different outcomes.')
    shared = {"actual": outcome}
    if weight is not None:
        shared["weight"] = read_numbers(known[weight], f'"{weight}"')
    if customer is not None:
        codes = pd.factorize(known[customer], sort=True)[0]
        shared["customer_id"] = read_numbers(pd.Series(codes, known.index).where(codes >= 0), f'"{customer}"')
    columns = {name: np.tile(values, len(scores)) for name, values in shared.items()} | {
        "model": pd.Categorical.from_codes(np.repeat(range(len(scores)), len(known)), scores),
        "score": np.concatenate([read_numbers(known[name], f'"{name}"') for name in scores]),
    }
    notes = []
    if len(known) < len(frame):
        notes.append(f'Rows left out because "{actual}" is blank: {len(frame) - len(known):,}.')
    others = sorted(set(map(normalise_label, known[actual][outcome == 0].unique())))
    if is_binary and len(others) > 1:
        notes.append(f'In "{actual}", all that is not positive counts as negative: {quote_labels(others)}.')
    return ScoreColumns(pd.DataFrame(columns, copy=False), is_binary, notes)
