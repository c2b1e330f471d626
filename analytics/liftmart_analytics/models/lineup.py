"""The models by name, fitted together on one set of rows so that they share their work."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from liftmart_analytics.errors import InputError
from liftmart_analytics.gp import LiftGPClassifier, LiftGPRegressor, LiftGPTransformer
from liftmart_analytics.gp.base import LiftGP, fit_together
from liftmart_analytics.models.additive import fit_linear, fit_naive_bayes, fit_splines
from liftmart_analytics.models.calibration import Stack, fit_amount_scale, fit_stack
from liftmart_analytics.models.encoding import Encoder, Member, Task, make_task
from liftmart_analytics.models.named_estimators import fit_named, load_estimator
from liftmart_analytics.models.rules import DecisionTree, fit_tree
from liftmart_analytics.models.trees import (
    fit_boosting,
    fit_forest,
    fit_shallow_boosting,
    fit_smooth_boosting,
)
from liftmart_analytics.threads import map_in_threads
from liftmart_analytics.validation import TrainingSet

MODELS = ("baseline", "logistic", "linear", "tree", "naive_bayes", "forest", "boosting", "blend", "liftgp")
DEFAULT_MODELS = ("baseline", "linear", "boosting", "blend", "liftgp")
MEMBERS: dict[str, Callable[[Task], Member]] = {
    "boosting": fit_boosting,
    "smooth_boosting": fit_smooth_boosting,
    "shallow_boosting": fit_shallow_boosting,
    "splines": fit_splines,
    "linear": fit_linear,
    "forest": fit_forest,
    "tree": fit_tree,
    "naive_bayes": fit_naive_bayes,
}
BLENDED = ("boosting", "smooth_boosting", "shallow_boosting", "splines", "linear")
EVOLVED_ROWS = 60_000
"""A formula of sixty nodes gains little from more, and its cost grows with the rows."""


@dataclass(frozen=True)
class Recipe:
    """Everything but the rows that decides a fit."""

    models: tuple[str, ...]
    synthetic: bool
    seed: int

    def members_of(self, model: str) -> tuple[str, ...]:
        if model != "blend":
            return ("linear" if model == "logistic" else model,)
        return (*BLENDED, *(name for name in self.models if "." in name))


@dataclass(frozen=True)
class Calibrated:
    members: tuple[str, ...]
    stack: Stack
    to_score: Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Lineup:
    """Fitted models. `liftgp` and `synthesiser` are LiftGP estimators, which prepare their own input."""

    baseline: float | None = None
    liftgp: Any = None
    synthesiser: Any = None
    encoder: Encoder | None = None
    margins: dict[str, Callable[[np.ndarray], np.ndarray]] = field(default_factory=dict)
    calibrated: dict[str, Calibrated] = field(default_factory=dict)
    tree_rules: str | None = None
    attributes: Any = None
    """A LiftGPTransformer from the search that found `liftgp`. No model here uses it."""

    def scores(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        scores = {} if self.baseline is None else {"baseline": np.full(len(frame), self.baseline)}
        if isinstance(self.liftgp, LiftGPClassifier):
            scores["liftgp"] = self.liftgp.predict_proba(frame)[:, 1]
        elif self.liftgp is not None:
            scores["liftgp"] = self.liftgp.predict(frame)
        if self.encoder is not None:
            bins = self.encoder.transform(_with_synthetic(frame, self.synthesiser))
            margins = {name: margin(bins) for name, margin in self.margins.items()}
            for name, model in self.calibrated.items():
                scores[name] = model.to_score(model.stack([margins[member] for member in model.members]))
        return scores

    def only(self, name: str) -> "Lineup":
        if name not in self.calibrated:
            return Lineup(baseline=self.baseline) if name == "baseline" else Lineup(liftgp=self.liftgp)
        model = self.calibrated[name]
        margins = {member: self.margins[member] for member in model.members}
        return Lineup(None, None, self.synthesiser, self.encoder, margins, {name: model})


def model_names(models: Sequence[str] | None, is_binary: bool) -> tuple[str, ...]:
    """The names as they are reported, checked before any work is done."""
    linear = "logistic" if is_binary else "linear"
    asked = DEFAULT_MODELS if models is None else models
    names = tuple(dict.fromkeys(linear if name in ("linear", "logistic") else name for name in asked))
    if not names:
        raise InputError(f"The list of models is empty. Leave it out, or choose from {', '.join(MODELS)}.")
    for name in names:
        if "." in name:
            load_estimator(name, is_binary)
        elif name not in MODELS:
            close = "".join(
                f' The closest is "{n}".' for n in difflib.get_close_matches(name.lower(), MODELS, 1)
            )
            raise InputError(
                f'There is no model "{name}".{close} Choose from {", ".join(MODELS)}, or give the full path '
                "of a scikit-learn estimator, such as sklearn.ensemble.ExtraTreesClassifier."
            )
    return names


def fit_lineup(
    data: TrainingSet,
    units: np.ndarray,
    recipe: Recipe,
    names: Sequence[str],
    *,
    with_attributes: bool = False,
) -> Lineup:
    """Fit the models in `names`, each member once however many of them use it."""
    stacked = [name for name in names if name not in ("baseline", "liftgp")]
    scorer = LiftGPClassifier if data.is_binary else LiftGPRegressor

    def evolve() -> Lineup:
        if "liftgp" not in names:
            return Lineup()
        if not with_attributes:
            return Lineup(liftgp=_evolve(data, units, recipe.seed, scorer)[0])
        liftgp, attributes = _evolve(data, units, recipe.seed, scorer, LiftGPTransformer)
        return Lineup(liftgp=liftgp, attributes=attributes)

    def stack() -> Lineup:
        return _fit_stacked(data, units, recipe, stacked) if stacked else Lineup()

    evolved, lineup = map_in_threads(lambda job: job(), [evolve, stack])
    baseline = float(np.average(data.label, weights=data.weight)) if "baseline" in names else None
    return replace(lineup, baseline=baseline, liftgp=evolved.liftgp, attributes=evolved.attributes)


def _fit_stacked(data: TrainingSet, units: np.ndarray, recipe: Recipe, names: Sequence[str]) -> Lineup:
    [synthesiser] = _evolve(data, units, recipe.seed, LiftGPTransformer) if recipe.synthetic else [None]
    features = _with_synthetic(data.features, synthesiser)
    task = make_task(features, data.label, data.is_binary, data.row_weight, units, recipe.seed)
    needed = list(dict.fromkeys(member for name in names for member in recipe.members_of(name)))
    fits = map_in_threads(lambda name: MEMBERS.get(name, partial(fit_named, name))(task), needed)
    members = dict(zip(needed, fits, strict=True))
    calibrated = {}
    for name in names:
        held_out = [members[member].held_out for member in recipe.members_of(name)]
        stack = fit_stack(task, held_out)
        to_score = expit if data.is_binary else fit_amount_scale(data.label, task.weight, stack(held_out))
        calibrated[name] = Calibrated(recipe.members_of(name), stack, to_score)
    tree = members.get("tree")
    return Lineup(
        synthesiser=synthesiser,
        encoder=task.encoder,
        margins={name: member.margin for name, member in members.items()},
        calibrated=calibrated,
        tree_rules=tree.rules(task, data.label) if isinstance(tree, DecisionTree) else None,
    )


def _evolve(data: TrainingSet, units: np.ndarray, seed: int, *kinds: type[LiftGP]) -> list[Any]:
    estimators = [kind(random_state=seed, n_jobs=1, verbose=False) for kind in kinds]
    rows, weight = data.thin(EVOLVED_ROWS, seed)
    fit_together(estimators, data.features.iloc[rows], data.label[rows], weight, units[rows])
    return estimators


def _with_synthetic(frame: pd.DataFrame, synthesiser: Any) -> pd.DataFrame:
    if synthesiser is None:
        return frame
    attributes = pd.DataFrame(np.asarray(synthesiser.transform(frame)), index=frame.index)
    return pd.concat(
        [frame, attributes.rename(columns=lambda place: f"LiftGP attribute {place + 1}")], axis=1
    )
