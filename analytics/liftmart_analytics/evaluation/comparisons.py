"""Each model against the champion, by paired tests on the same rows."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict

import numpy as np

from liftmart_analytics.evaluation.bootstrap import paired_lift_replicates, usable_replicates
from liftmart_analytics.evaluation.confusion import Decision, errors_of
from liftmart_analytics.evaluation.deciles import UPPER_DEPTHS
from liftmart_analytics.evaluation.inference import (
    Comparison,
    corrected_t_test,
    difference_test,
    holm,
    mcnemar_test,
    sample_mean,
)
from liftmart_analytics.evaluation.ranking import Ranking
from liftmart_analytics.evaluation.roc import area_under, delong_test, leading_ranges
from liftmart_analytics.evaluation.sample import Floats, Sample
from liftmart_analytics.evaluation.schemes import Scheme
from liftmart_analytics.evaluation.tables import Record

_LOWER_IS_BETTER = ("error_rate", "mse", "rmse")


def compare_models(
    scheme: Scheme, champion: str, decisions: Mapping[str, list[Decision]], seed: int
) -> list[Record]:
    """One row a model and test. Differences are model minus champion; Holm corrects over the models."""
    challengers = [model for model in scheme.rankings if model != champion]
    by_fold = _fold_figures(scheme) if challengers else {}
    families: dict[tuple[str, str], list[Comparison]] = defaultdict(list)
    for model in challengers:
        for metric, name, test in _pooled_tests(scheme, model, champion, decisions, seed):
            families[metric, name].append(test)
        if by_fold and scheme.test_to_train:
            test = corrected_t_test(by_fold[model] - by_fold[champion], scheme.test_to_train)
            families["auc" if scheme.sample.is_binary else "rmse", "corrected_t"].append(test)
    adjusted = {key: holm([test.p_value for test in tests]) for key, tests in families.items()}
    return [
        {
            "model": model,
            "scheme": scheme.name,
            "champion": champion,
            "metric": metric,
            "test": name,
            **asdict(tests[place]),
            "p_holm": adjusted[metric, name][place],
            "verdict": _verdict(metric, tests[place].estimate, adjusted[metric, name][place]),
        }
        for place, model in enumerate(challengers)
        for (metric, name), tests in families.items()
    ]


def roc_leads(scheme: Scheme, champion: str) -> list[Record]:
    """The ranges of false-positive rate in which each model or the champion leads (null: neither)."""
    return [
        {
            "model": model,
            "scheme": scheme.name,
            "champion": champion,
            "fpr_from": start,
            "fpr_to": stop,
            "leader": None if gap == 0 else model if gap > 0 else champion,
            "tpr_gap": abs(gap),
        }
        for model, ranking in scheme.rankings.items()
        if model != champion and scheme.is_ranked and ranking.has_both_classes
        for start, stop, gap in leading_ranges(ranking, scheme.rankings[champion])
    ]


def _pooled_tests(
    scheme: Scheme, model: str, champion: str, decisions: Mapping[str, list[Decision]], seed: int
) -> Iterator[tuple[str, str, Comparison]]:
    sample, a, b = scheme.sample, scheme.rankings[model], scheme.rankings[champion]
    if scheme.is_ranked and sample.is_binary:
        yield (
            "auc",
            "delong",
            delong_test(a, b) if a.has_both_classes else difference_test(math.nan, math.nan),
        )
    if scheme.is_ranked:
        yield "upper_lift", "bootstrap", _lift_test(a, b, seed)
    if sample.is_binary:
        wrong_a, wrong_b = (errors_of(sample, decisions[name][0]) for name in (model, champion))
        yield "error_rate", "mcnemar", mcnemar_test(sample, wrong_a, wrong_b)
    else:
        excess = np.square(a.score - sample.outcome) - np.square(b.score - sample.outcome)
        yield "mse", "paired_t", sample_mean(sample, excess)


def _lift_test(a: Ranking, b: Ranking, seed: int) -> Comparison:
    ends = a.ends_at(UPPER_DEPTHS)
    differences = usable_replicates(a, paired_lift_replicates(a, b, ends, seed)).mean(axis=1)
    # Rounded as the replicates are, so that two equal rankings differ by exactly 0.
    return difference_test(round((a.lift_at(ends) - b.lift_at(ends)).mean(), 9), differences.std(ddof=1))


def _fold_figures(scheme: Scheme) -> dict[str, Floats]:
    """Each model's AUC or RMSE in the folds that have one, or nothing where folds cannot be tested."""
    if scheme.fold is None or scheme.test_to_train is None or not scheme.is_ranked:
        return {}
    figures = []
    for fold in range(scheme.fold.max() + 1):
        rows = scheme.fold == fold
        part = scheme.sample.subset(rows)
        if not part.is_binary or np.ptp(part.outcome):
            figures.append([_figure(part, ranking.score[rows]) for ranking in scheme.rankings.values()])
    return dict(zip(scheme.rankings, np.transpose(figures), strict=True)) if len(figures) > 1 else {}


def _figure(sample: Sample, score: Floats) -> float:
    if sample.is_binary:
        return area_under(Ranking(sample, score))
    return math.sqrt(sample.mean(np.square(score - sample.outcome)))


def _verdict(metric: str, difference: float, p_value: float) -> str:
    if math.isnan(p_value):
        return "cannot be compared"
    if p_value >= 0.05:
        return "no detectable difference"
    is_better = (difference < 0) == (metric in _LOWER_IS_BETTER)
    return "better than the champion" if is_better else "worse than the champion"
