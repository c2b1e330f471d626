"""A finished model: what is stored, and what scores customers."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from liftmart_analytics.errors import InputError
from liftmart_analytics.models.explanation import REASON_COLUMNS, Explainer
from liftmart_analytics.models.lineup import Lineup
from liftmart_analytics.threads import map_in_threads

BATCH_ROWS = 32_768


@dataclass(frozen=True)
class FittedModel:
    """It can be pickled. Its category levels come from the training rows, so keep it as private as they are."""

    name: str
    features: list[str]
    lineup: Lineup
    explainer: Explainer | None

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        """A calibrated probability or an expected amount for each row, whatever rows come with it."""
        scores = map_in_threads(lambda batch: self.lineup.scores(batch)[self.name], self._batches(frame))
        return np.concatenate([np.empty(0), *scores])

    def reasons(self, frame: pd.DataFrame, labels: Mapping[str, str] | None = None) -> pd.DataFrame:
        """Each row's three main reasons, null where the model has fewer. `labels` gives features' plain names."""
        explainer, batches = self.explainer, self._batches(frame)
        if explainer is None or not batches:
            return pd.DataFrame(index=frame.index, columns=REASON_COLUMNS, dtype="str")
        return pd.concat(map_in_threads(lambda batch: explainer.reasons(batch, labels or {}), batches))

    def _batches(self, frame: pd.DataFrame) -> list[pd.DataFrame]:
        if absent := [name for name in self.features if name not in frame]:
            raise InputError(
                f"The model was trained with columns that are now absent: {', '.join(map(str, absent))}. "
                "Restore them, or train again."
            )
        features = frame[self.features]
        return [features.iloc[start : start + BATCH_ROWS] for start in range(0, len(frame), BATCH_ROWS)]
