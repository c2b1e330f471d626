"""From a frame of held-out predictions to every table of an evaluation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation import roc
from liftmart_analytics.evaluation.bootstrap import lift_replicates, percentile_interval
from liftmart_analytics.evaluation.calibration import (
    calibration_bins,
    calibration_error,
    losses,
    rank_correlation,
)
from liftmart_analytics.evaluation.comparisons import compare_models, roc_leads
from liftmart_analytics.evaluation.confusion import (
    Costs,
    Decision,
    Levels,
    are_probabilities,
    confusion_row,
    decide,
    decide_unranked,
)
from liftmart_analytics.evaluation.deciles import UPPER_DEPTHS, decile_rows, equal_groups
from liftmart_analytics.evaluation.inference import Estimate
from liftmart_analytics.evaluation.ranking import Ranking
from liftmart_analytics.evaluation.schemes import Scheme, read_schemes
from liftmart_analytics.evaluation.tables import Evaluation, Record, assemble

_PARTIAL_AUC_FPR = 0.2


def evaluate(
    predictions: pd.DataFrame,
    *,
    is_binary: bool,
    champion: str | None = None,
    groups: int = 10,
    threshold: Levels = None,
    depth: Levels = None,
    costs: Costs | None = None,
    base_rate: float | None = None,
    seed: int = 0,
) -> Evaluation:
    """Judge each model on its pooled predictions, scheme by scheme, and test it against the champion.

    `predictions` has `model`, `actual` and `score`, and optionally `scheme` ("holdout" if absent), `fold`,
    `repeat`, `customer_id`, `group_id`, `cutoff_date` and `weight`. Within a scheme all models have the same
    rows, matched by those keys and then by position. Intervals and tests count each group, or else each
    customer, once.
    The scheme "leave_one_out" gets error rates only. `champion` defaults to the first model.
    `threshold`, `depth`, `costs` and `base_rate` are those of `confusion_matrix`; the summary and McNemar's
    test use the first row of a model's confusion table.
    """
    if not is_binary and not (threshold is None and depth is None and costs is None):
        raise InputError("A threshold, a depth and costs apply to a two-class outcome, not to an amount.")
    schemes = list(read_schemes(predictions, is_binary, base_rate))
    champion = _find_champion(schemes, champion)
    records: dict[str, list[Record]] = defaultdict(list)
    for scheme in schemes:
        decisions = {}
        for model, ranking in scheme.rankings.items():
            decisions[model] = _decide(scheme, ranking, threshold, depth, costs)
            keys = {"model": model, "scheme": scheme.name, "is_champion": model == champion}
            for name, rows in _model_tables(scheme, ranking, decisions[model], costs, groups, seed):
                records[name] += [{**row, **keys} for row in rows]
        if champion in scheme.rankings:
            records["comparisons"] += compare_models(scheme, champion, decisions, seed)
            records["roc_leads"] += roc_leads(scheme, champion)
    return assemble(records)


def _find_champion(schemes: list[Scheme], champion: str | None) -> str:
    models = list(dict.fromkeys(model for scheme in schemes for model in scheme.rankings))
    if champion is not None and champion not in models:
        raise InputError(f"The champion {champion!r} is not one of the models: {', '.join(models)}.")
    return models[0] if champion is None else champion


def _decide(
    scheme: Scheme, ranking: Ranking, threshold: Levels, depth: Levels, costs: Costs | None
) -> list[Decision]:
    if not scheme.sample.is_binary:
        return []
    if scheme.is_ranked:
        return decide(ranking, threshold, depth, costs)
    return decide_unranked(ranking, threshold, costs, scheme.fold)


def _model_tables(
    scheme: Scheme, ranking: Ranking, decisions: list[Decision], costs: Costs | None, groups: int, seed: int
) -> Iterator[tuple[str, Sequence[Record]]]:
    sample = scheme.sample
    summary: dict[str, float | str] = {
        "row_count": len(sample),
        "customer_count": scheme.customer_count,
        "mean_actual": ranking.total_gain / ranking.total,
        "mean_score": sample.mean(ranking.score),
        **losses(ranking),
    }
    if decisions:
        confusion = [confusion_row(sample, decision, costs) for decision in decisions]
        summary |= confusion[0]
        yield "confusion", confusion
    if scheme.is_ranked:
        deciles, lifts = _lifts(ranking, groups, seed)
        bins = calibration_bins(ranking, equal_groups(ranking, groups))
        summary |= lifts
        if not sample.is_binary:
            summary["rank_correlation"] = rank_correlation(ranking)
        if not sample.is_binary or are_probabilities(ranking):
            summary["calibration_error"] = calibration_error(bins)
        yield "deciles", deciles.to_dict("records")
        yield "calibration", bins
    if scheme.is_ranked and ranking.has_both_classes:
        summary |= _curve_figures(ranking)
        points = roc.plotting_points(ranking)
        yield "roc", roc.roc_points(ranking, points).to_dict("records")
        yield "precision_recall", roc.precision_recall_points(ranking, points).to_dict("records")
    yield "summary", [summary]


def _lifts(ranking: Ranking, groups: int, seed: int) -> tuple[pd.DataFrame, dict[str, float]]:
    """The decile table and the summary's lifts, from one bootstrap so that their intervals agree."""
    group_ends, upper_ends = equal_groups(ranking, groups), ranking.ends_at(UPPER_DEPTHS)
    replicates = lift_replicates(ranking, np.concatenate((group_ends, upper_ends)), seed)
    upper, lifts = replicates[:, groups:], ranking.lift_at(upper_ends)
    intervals = percentile_interval(ranking, np.column_stack((upper[:, 0], upper.mean(axis=1))))
    figures = {
        **Estimate(lifts[0], *intervals[:, 0]).columns("top_decile_lift"),
        **Estimate(lifts.mean(), *intervals[:, 1]).columns("upper_lift"),
    }
    return decile_rows(ranking, group_ends, percentile_interval(ranking, replicates[:, :groups])), figures


def _curve_figures(ranking: Ranking) -> dict[str, float]:
    area = roc.auc_interval(ranking)
    return {
        **area.columns("auc"),
        "gini": 2 * area.estimate - 1,
        "partial_auc": roc.partial_area(ranking, _PARTIAL_AUC_FPR),
        "average_precision": roc.average_precision(ranking),
        "ks": roc.ks_statistic(ranking),
    }
