"""Judge the line-up on held-out rows, and fit the champion on all of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from liftmart_analytics.models.encoding import cap_amounts, row_losses
from liftmart_analytics.models.explanation import IMITATED_ROWS, fit_explainer, margin_of
from liftmart_analytics.models.fitted import FittedModel
from liftmart_analytics.models.fold_figures import fold_figures
from liftmart_analytics.models.lineup import Lineup, Recipe, fit_lineup, model_names
from liftmart_analytics.threads import map_in_threads
from liftmart_analytics.validation import (
    MIN_CASES,
    Split,
    TrainingSet,
    Validation,
    deal_folds,
    inseparable_units,
    make_splits,
    require_cases,
)

SELECTION_FOLDS = 3
SELECTED = "selected"
"""The champion where folds choose different models: each fold is scored by its own choice."""


@dataclass(frozen=True)
class Trained:
    """`predictions`, `folds` and `importance` come from held-out rows; the rest is fitted on all rows."""

    predictions: pd.DataFrame
    folds: pd.DataFrame
    champion_name: str
    champion: FittedModel
    importance: pd.DataFrame
    liftgp: Any
    attributes: Any
    """A LiftGPTransformer, where LiftGP is among the models."""
    tree_rules: str | None


@dataclass(frozen=True)
class _Judged:
    predictions: pd.DataFrame
    figures: pd.DataFrame
    loss_rises: pd.Series


def train(
    data: TrainingSet,
    *,
    models: Sequence[str] | None = None,
    validation: Validation = Validation(),  # noqa: B008 (it is frozen)
    synthetic: bool = False,
    seed: int = 0,
    progress: Callable[[str], None] = lambda message: None,
) -> Trained:
    recipe = Recipe(model_names(models, data.is_binary), synthetic, seed)
    units = inseparable_units(data)
    scheme, splits = validation.scheme_for(data), make_splits(data, validation, units, seed)
    first = splits[0].train
    # One constant for every fold: each fold's own mean would rank the pooled rows by their fold.
    baseline = float(np.average(data.label[first], weights=data.row_weight[first]))

    def work(place: int | None) -> Any:
        if place is None:
            return _fit_final(data, units, recipe, Counter(choices).most_common(1)[0][0])
        split = splits[place]
        judged = _judge(data, units, recipe, split, choices[place], baseline)
        progress(
            f"Judged {scheme} fold {split.fold}" + f" of repeat {split.repeat}" * (splits[-1].repeat > 1)
        )
        return judged

    progress(f"Training {', '.join(recipe.models)} on {len(data.label):,} rows, {scheme} × {len(splits)}")
    if scheme == "test_source" and (shared := len(data.label) - len(first) - len(splits[0].test)):
        progress(
            f"{shared:,} rows share a customer, a group or every value with a test row, and do not train"
        )
    with threadpool_limits(1, user_api="blas"):
        choices = _choose_models(data, units, recipe, splits)
        (model, final), *judged = map_in_threads(work, [None, *range(len(splits))])
    champion = model.name if len(set(choices)) == 1 else SELECTED
    if champion == SELECTED:
        progress(f'Folds chose different models. "{SELECTED}" judges that choice, and {model.name} scores')
    predictions = _by_model([fold.predictions for fold in judged], recipe.models, scheme, choices)
    folds = _by_model([fold.figures for fold in judged], recipe.models, scheme, choices)
    importance = _importance(data, splits, [fold.loss_rises for fold in judged], baseline)
    return Trained(
        predictions, folds, champion, model, importance, final.liftgp, final.attributes, final.tree_rules
    )


def fit(data: TrainingSet, model: str = "blend", *, synthetic: bool = False, seed: int = 0) -> FittedModel:
    """One model on all rows, without judging it."""
    names = model_names([model], data.is_binary)
    require_cases(data, MIN_CASES)
    with threadpool_limits(1, user_api="blas"):
        return _fit_final(data, inseparable_units(data), Recipe(names, synthetic, seed), names[0])[0]


def _choose_models(data: TrainingSet, units: np.ndarray, recipe: Recipe, splits: list[Split]) -> list[str]:
    """Each split's champion, chosen without its test rows. The blend chooses among its members by itself."""
    candidates = [name for name in recipe.models if name != "baseline"] or ["baseline"]
    if "blend" in candidates or len(candidates) == 1:
        return ["blend" if "blend" in candidates else candidates[0]] * len(splits)

    def choose(split: Split) -> str:
        return _least_loss(data.take(split.train), units[split.train], recipe, candidates)

    if any(np.isin(split.test, splits[0].train).any() for split in splits):
        return map_in_threads(choose, splits)
    return [choose(splits[0])] * len(splits)


def _least_loss(data: TrainingSet, units: np.ndarray, recipe: Recipe, candidates: list[str]) -> str:
    fold, label = deal_folds(data.label, units, SELECTION_FOLDS, recipe.seed), _judging_label(data)

    def losses(number: int) -> pd.Series:
        inside, outside = np.flatnonzero(fold != number), np.flatnonzero(fold == number)
        scores = fit_lineup(data.take(inside), units[inside], recipe, candidates).scores(
            data.features.iloc[outside]
        )
        return pd.Series(
            {
                name: _loss(label[outside], scores[name], data.row_weight[outside], data.is_binary)
                for name in candidates
            }
        )

    return str(pd.DataFrame(map_in_threads(losses, np.unique(fold))).sum().idxmin())


def _fit_final(
    data: TrainingSet, units: np.ndarray, recipe: Recipe, champion: str
) -> tuple[FittedModel, Lineup]:
    """The champion, and the models whose fit is itself worth reading."""
    names = [name for name in recipe.models if name in (champion, "tree", "liftgp")]
    lineup = fit_lineup(data, units, recipe, names, with_attributes=True)
    own, sample = lineup.only(champion), _sample(data, recipe.seed).features
    explainer = fit_explainer(sample, own.scores(sample)[champion], data.is_binary, recipe.seed)
    return FittedModel(champion, list(data.features), own, explainer), lineup


def _judge(
    data: TrainingSet, units: np.ndarray, recipe: Recipe, split: Split, champion: str, baseline: float
) -> _Judged:
    taught, test = data.take(split.train), data.take(split.test)
    lineup = fit_lineup(taught, units[split.train], recipe, recipe.models)
    lineup, seen = replace(lineup, baseline=baseline), _sample(taught, recipe.seed)
    seen_scores, scores = lineup.scores(seen.features), lineup.scores(test.features)
    place = {"fold": split.fold, "repeat": split.repeat}
    cutoff = (
        np.full(len(test.label), "NaT", "datetime64[s]") if test.cutoff_date is None else test.cutoff_date
    )
    rows = place | {
        "customer_id": test.customer_id,
        "cutoff_date": cutoff,
        "actual": test.label.astype(float),
    }
    if data.group is not None:
        rows["group_id"] = units[split.test]
    predictions = [
        pd.DataFrame({"model": name} | rows | {"score": scores[name], "weight": test.row_weight})
        for name in recipe.models
    ]
    figures = [
        {"model": name} | place | fold_figures(taught, seen, seen_scores[name], test, scores[name])
        for name in recipe.models
    ]
    rises = pd.Series(dtype=float)
    if explainer := fit_explainer(seen.features, seen_scores[champion], data.is_binary, recipe.seed):
        label = _judging_label(data)[split.test]
        rises = explainer.loss_rises(test.features, label, scores[champion], test.row_weight, data.is_binary)
    return _Judged(pd.concat(predictions), pd.DataFrame(figures), rises)


def _importance(
    data: TrainingSet, splits: list[Split], rises: list[pd.Series], baseline: float
) -> pd.DataFrame:
    """The rise in held-out loss without each feature's part, as a share of the loss with no model."""
    rows = np.concatenate([split.test for split in splits])
    whole = _loss(
        _judging_label(data)[rows], np.full(len(rows), baseline), data.row_weight[rows], data.is_binary
    )
    total = pd.DataFrame(rises).sum().reindex(data.features.columns, fill_value=0.0) / max(whole, 1e-300)
    total = total.sort_values(ascending=False, kind="stable")
    return pd.DataFrame(
        {
            "feature": total.index,
            "importance": total.to_numpy(float).clip(min=0),
            "rank": range(1, len(total) + 1),
        }
    )


def _by_model(
    frames: list[pd.DataFrame], models: Sequence[str], scheme: str, choices: list[str]
) -> pd.DataFrame:
    if len(set(choices)) > 1:
        own = [frame[frame["model"] == choice] for frame, choice in zip(frames, choices, strict=True)]
        frames, models = [*frames, pd.concat(own).assign(model=SELECTED)], [*models, SELECTED]
    table = pd.concat(frames)
    table.insert(1, "scheme", scheme)
    return table.sort_values("model", key=pd.Index(models).get_indexer, kind="stable", ignore_index=True)


def _judging_label(data: TrainingSet) -> np.ndarray:
    """Uncapped, one huge order would decide the champion and the importance alone."""
    return data.label if data.is_binary else cap_amounts(data.label.astype(float))


def _loss(label: np.ndarray, score: np.ndarray, weight: np.ndarray, is_binary: bool) -> float:
    return float(weight @ row_losses(label, margin_of(score, is_binary), is_binary))


def _sample(data: TrainingSet, seed: int) -> TrainingSet:
    return data.take(np.sort(np.random.default_rng(seed).permutation(len(data.label))[:IMITATED_ROWS]))
