"""How good a score is, how sure that is, and whether another is better."""

from liftmart_analytics.evaluation.confusion import confusion_matrix
from liftmart_analytics.evaluation.deciles import decile_table, upper_lift
from liftmart_analytics.evaluation.inference import (
    Comparison,
    Estimate,
    compare_proportions,
    corrected_t_test,
    holm,
    proportion_interval,
)
from liftmart_analytics.evaluation.predictions import evaluate
from liftmart_analytics.evaluation.ranking import group_ends, group_of_rank
from liftmart_analytics.evaluation.roc import auc, compare_auc, partial_auc, precision_recall_curve, roc_curve
from liftmart_analytics.evaluation.score_columns import stack_scores
from liftmart_analytics.evaluation.tables import Evaluation

__all__ = [
    "Comparison",
    "Estimate",
    "Evaluation",
    "auc",
    "compare_auc",
    "compare_proportions",
    "confusion_matrix",
    "corrected_t_test",
    "decile_table",
    "evaluate",
    "group_ends",
    "group_of_rank",
    "holm",
    "partial_auc",
    "precision_recall_curve",
    "proportion_interval",
    "roc_curve",
    "stack_scores",
    "upper_lift",
]
