"""Models that take a table as it comes, judged on rows that they never saw."""

from liftmart_analytics.models.fitted import FittedModel
from liftmart_analytics.models.lineup import DEFAULT_MODELS, MODELS, model_names
from liftmart_analytics.models.training import Trained, fit, train
from liftmart_analytics.validation import TrainingSet, Validation

__all__ = [
    "DEFAULT_MODELS",
    "MODELS",
    "FittedModel",
    "Trained",
    "TrainingSet",
    "Validation",
    "fit",
    "model_names",
    "train",
]
