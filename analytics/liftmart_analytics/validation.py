"""Which rows train a model and which rows judge it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from liftmart_analytics.errors import InputError

SCHEMES = ("holdout", "kfold", "repeated_kfold", "leave_one_out", "grouped", "backtest", "test_source")
DEFAULT_FOLDS = 5
DEFAULT_BACKTESTS = 3
MAX_LEAVE_ONE_OUT_ROWS = 200
MIN_CASES = 10
MIN_TRAINING_CASES = 4
MAX_COPIES = 30


@dataclass(frozen=True)
class TrainingSet:
    """Rows with a known label. Every array has one entry for each row of `features`."""

    features: pd.DataFrame
    label: np.ndarray
    is_binary: bool
    customer_id: np.ndarray
    cutoff_date: np.ndarray | None = None
    label_known_at: np.ndarray | None = None
    weight: np.ndarray | None = None
    is_test: np.ndarray | None = None
    group: np.ndarray | None = None

    def __post_init__(self) -> None:
        for name, values in vars(self).items():
            if np.ndim(values) and len(values) != len(self.features):
                raise InputError(f"{name} has {len(values):,} rows, and features has {len(self.features):,}.")
        if self.features.columns.empty:
            raise InputError("No column is left to learn from. Add sources or columns, or exclude fewer.")
        if not np.isfinite(self.label).all():
            raise InputError("The label is blank or infinite in some rows. Leave those rows out of training.")
        if self.is_binary and not np.isin(self.label, (0, 1)).all():
            raise InputError("A binary label must be 0 or 1 in every row.")
        if self.weight is not None and not (np.isfinite(self.weight) & (self.weight > 0)).all():
            raise InputError("Every weight must be a positive number. Leave out rows that should not count.")

    @property
    def row_weight(self) -> np.ndarray:
        return np.ones(len(self.label)) if self.weight is None else np.asarray(self.weight, dtype=float)

    def take(self, rows: np.ndarray) -> "TrainingSet":
        arrays = {name: values.take(rows, axis=0) for name, values in vars(self).items() if np.ndim(values)}
        return replace(self, **arrays)

    def thin(self, most: int, seed: int) -> tuple[np.ndarray, np.ndarray | None]:
        """About `most` rows, and weights that restore the totals. The rarer outcome loses fewer."""
        if len(self.label) <= most:
            return np.arange(len(self.label)), self.weight
        is_case = (self.label != 0).astype(int)
        counts = np.bincount(is_case, minlength=2)
        share = (np.maximum(most / 2, most - counts[::-1]) / counts.clip(min=1)).clip(max=1)[is_case]
        rows = np.flatnonzero(np.random.default_rng(seed).random(len(share)) < share)
        return rows, (self.row_weight / share)[rows]


@dataclass(frozen=True)
class Validation:
    """Without a scheme: the test rows if some are marked, a backtest if dated, or else stratified k-fold."""

    scheme: str | None = None
    folds: int | None = None
    repeats: int = 3
    test_share: float = 0.3

    def __post_init__(self) -> None:
        if self.scheme is not None and self.scheme not in SCHEMES:
            raise InputError(f"There is no validation scheme {self.scheme!r}. Use {', '.join(SCHEMES)}.")
        if self.repeats < 1 or (self.folds is not None and self.folds < 1):
            raise InputError("The validation's folds and repeats must be at least 1.")
        if not 0 < self.test_share < 1:
            raise InputError(f"test_share is {self.test_share}. It must lie between 0 and 1, such as 0.3.")

    def scheme_for(self, data: TrainingSet) -> str:
        if self.scheme is not None:
            return self.scheme
        if data.is_test is not None:
            return "test_source"
        return "kfold" if data.cutoff_date is None else "backtest"


@dataclass(frozen=True)
class Split:
    """Row positions. Folds and repeats count from 1."""

    train: np.ndarray
    test: np.ndarray
    fold: int = 1
    repeat: int = 1


def make_splits(data: TrainingSet, validation: Validation, units: np.ndarray, seed: int) -> list[Split]:
    """The splits of a scheme. `units` comes from `inseparable_units`."""
    scheme = validation.scheme_for(data)
    require_cases(data, MIN_TRAINING_CASES + 1 if scheme == "leave_one_out" else MIN_CASES)
    if scheme == "backtest":
        splits = _backtests(data, validation.folds or DEFAULT_BACKTESTS)
    elif scheme == "test_source":
        splits = [_test_source(data, units)]
    elif scheme == "leave_one_out":
        splits = _leave_one_out(units)
    elif scheme == "holdout":
        place = _stratified_places(data.label, units, seed)
        is_test = np.floor((place + 1) * validation.test_share) > np.floor(place * validation.test_share)
        splits = [Split(np.flatnonzero(~is_test), np.flatnonzero(is_test))]
    else:
        if scheme == "grouped" and data.group is None and pd.Index(data.customer_id).is_unique:
            raise InputError(
                "Grouped folds need a group for each row. Name the group's column, or use kfold."
            )
        repeats = validation.repeats if scheme == "repeated_kfold" else 1
        splits = _kfolds(data.label, units, validation.folds or DEFAULT_FOLDS, repeats, seed)
    for split in splits:
        if len(split.test) == 0 or not _can_teach(data, split.train):
            raise InputError(
                f"Fold {split.fold} of the {scheme} validation has {len(split.test):,} rows to test and "
                f"{len(split.train):,} to train on, with too few of one outcome among them. One customer's or "
                "group's rows, and repeated rows, stay on one side. Add data or choose another scheme."
            )
    return splits


def require_cases(data: TrainingSet, needed: int) -> None:
    label = data.label
    if len(label) == 0:
        raise InputError("No row has a known label, so there is nothing to learn from.")
    if label.min() == label.max():
        kind = "one class" if data.is_binary else "one value"
        raise InputError(
            f"The target has only {kind}: it is {label[0]:g} in all {len(label):,} rows. "
            "Check the target's column and its positive value, or its horizon."
        )
    if (cases := _case_count(label)) < needed:
        raise InputError(
            f"The target has too few cases: only {cases} of {len(label):,} rows differ from the most common "
            f"outcome, and at least {needed} are needed. Add data, or widen the target's definition."
        )


def inseparable_units(data: TrainingSet) -> np.ndarray:
    """A number for each row. Rows of one customer or group, and copies of a row, share theirs."""
    links = [pd.factorize(ids)[0] for ids in (data.customer_id, data.group) if ids is not None]
    units = _connect([*links, _copies(data)])
    # Customers with many rows each can be chained into one lump by the rows that they share by chance.
    is_chained = (
        not pd.Index(data.customer_id).is_unique and np.bincount(units).max(initial=0) > len(units) / 5
    )
    return _connect(links) if is_chained else units


def deal_folds(label: np.ndarray, units: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """A fold from 0 for each row, with outcomes spread evenly and each unit kept whole."""
    return np.asarray(_stratified_places(label, units, seed) % folds)


def _case_count(label: np.ndarray) -> int:
    return len(label) - int(np.unique(label, return_counts=True)[1].max(initial=0))


def _can_teach(data: TrainingSet, rows: np.ndarray) -> bool:
    return _case_count(data.label[rows]) >= MIN_TRAINING_CASES


def _copies(data: TrainingSet) -> np.ndarray:
    """A code that rows with equal features share, or -1.

    Where a few coarse columns describe everyone, equal rows are a segment of different people, and holding
    a segment out whole would test nothing that scoring will meet. Copies agree on their outcome, so rows are
    segments when most cases have an equal row with another outcome. So is any large block that disagrees
    within itself or is a twentieth of the data.
    """
    if data.features.empty:
        return np.full(len(data.label), -1)
    code = pd.factorize(pd.util.hash_pandas_object(data.features, index=False))[0]
    label = pd.Series(data.label)
    size, is_mixed = np.bincount(code), label.groupby(code).nunique().to_numpy() > 1
    is_coarse = is_mixed[code[label != label.value_counts().idxmax()]].sum() > _case_count(data.label) / 2
    is_segment = is_coarse | ((size > MAX_COPIES) & (is_mixed | (size > len(code) / 20)))
    return np.where(is_segment[code], -1, code)


def _connect(links: list[np.ndarray]) -> np.ndarray:
    """Join the rows that share a code in any of `links`. A negative code joins nothing."""
    count = len(links[0])
    starts, ends = [], []
    for code in links:
        rows = np.flatnonzero(code >= 0)
        _, first, inverse = np.unique(code[rows], return_index=True, return_inverse=True)
        starts.append(rows)
        ends.append(rows[first][inverse])
    start, end = np.concatenate(starts), np.concatenate(ends)
    graph = coo_array((np.ones(len(start)), (start, end)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1])


def _stratified_places(label: np.ndarray, units: np.ndarray, seed: int) -> np.ndarray:
    """The place of each row's unit in a queue by outcome and size, which is random among equals."""
    unit = np.unique(units, return_inverse=True)[1]
    size = np.bincount(unit)
    outcome = np.bincount(unit, label) / size
    stratum = np.searchsorted(np.quantile(outcome, np.linspace(0, 1, 11)), outcome)
    order = np.lexsort((np.random.default_rng(seed).random(len(size)), size, stratum, outcome != 0))
    return np.take(np.argsort(order), unit)


def _splits_of(fold: np.ndarray, repeat: int = 1) -> list[Split]:
    return [
        Split(np.flatnonzero(fold != number), np.flatnonzero(fold == number), number + 1, repeat)
        for number in range(fold.max() + 1)
    ]


def _kfolds(label: np.ndarray, units: np.ndarray, folds: int, repeats: int, seed: int) -> list[Split]:
    if not 2 <= folds <= units.max() + 1:
        raise InputError(
            f"Cannot make {folds} folds: it takes at least 2, and no more than the {units.max() + 1:,} "
            "separate customers, groups or distinct rows."
        )
    return [
        split
        for repeat in range(repeats)
        for split in _splits_of(deal_folds(label, units, folds, seed + repeat), repeat + 1)
    ]


def _leave_one_out(units: np.ndarray) -> list[Split]:
    if len(units) > MAX_LEAVE_ONE_OUT_ROWS:
        raise InputError(
            f"Leave-one-out fits every model once for each row, so it is limited to {MAX_LEAVE_ONE_OUT_ROWS} "
            f"rows, and there are {len(units):,}. Use repeated_kfold, which also gives AUC and lift."
        )
    return _splits_of(units)


def _test_source(data: TrainingSet, units: np.ndarray) -> Split:
    """The marked rows judge. Their customers' other rows and their copies do not train."""
    if data.is_test is None or not data.is_test.any():
        raise InputError("The test source has no row with a known label. Check its ids and target column.")
    is_test = data.is_test.astype(bool)
    return Split(np.flatnonzero(~np.isin(units, units[is_test])), np.flatnonzero(is_test))


def _backtests(data: TrainingSet, folds: int) -> list[Split]:
    """The latest cutoffs judge, each a model of the rows whose labels were known by then."""
    cutoff, known = data.cutoff_date, data.label_known_at
    if cutoff is None or known is None:
        raise InputError("A backtest needs a target with cutoffs and label windows. Use kfold or holdout.")
    pairs = [
        (np.flatnonzero((known <= day) & (cutoff < day)), np.flatnonzero(cutoff == day))
        for day in np.unique(cutoff)[-folds:]
    ]
    if len(pairs[-1][0]) == 0:
        first, last, ready = (pd.Timestamp(day) for day in (cutoff.min(), cutoff.max(), known.min()))
        needed = pd.offsets.MonthBegin().rollforward(ready)
        months = max(1, (needed.to_period("M") - last.to_period("M")).n)
        raise InputError(
            f"Too little history for a backtest: it needs {months} more month{'s' * (months > 1)} of data. "
            f"Cutoffs with known labels run from {first:%Y-%m-%d} to {last:%Y-%m-%d}, but the first labels "
            f"are known only on {ready:%Y-%m-%d}, and a model must be tested at a cutoff on or after that "
            "day. Add history, or shorten horizon or active_within."
        )
    usable = [pair for pair in pairs[:-1] if _can_teach(data, pair[0])] + pairs[-1:]
    return [Split(train, test, fold) for fold, (train, test) in enumerate(usable, start=1)]
