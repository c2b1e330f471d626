"""The tables of an evaluation. Columns and types are the same for every target, so they can be stacked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from liftmart_analytics.evaluation.deciles import PROFIT_COLUMNS, RESPONSE_COLUMNS

Record = Mapping[str, object]


@dataclass(frozen=True)
class Evaluation:
    """Each frame starts with `model` and `scheme`. A figure that is undefined or does not apply is null."""

    summary: pd.DataFrame
    roc: pd.DataFrame
    precision_recall: pd.DataFrame
    calibration: pd.DataFrame
    deciles: pd.DataFrame
    confusion: pd.DataFrame
    comparisons: pd.DataFrame
    roc_leads: pd.DataFrame


def _floats(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "float64")


def _intervals(*names: str) -> dict[str, str]:
    return _floats(*(name + end for name in names for end in ("", "_low", "_high")))


COLUMNS = {
    "summary": {
        "is_champion": "bool",
        "row_count": "int64",
        "customer_count": "int64",
        **_floats("mean_actual", "mean_score"),
        **_intervals("auc", "top_decile_lift", "upper_lift"),
        **_floats("gini", "partial_auc", "average_precision", "ks", "brier", "log_loss", "calibration_error"),
        **_floats("threshold"),
        **_intervals("accuracy", "error_rate"),
        **_floats("rmse", "mae", "r_squared", "rank_correlation"),
    },
    "roc": _floats("threshold", "tp", "fp", "tn", "fn", "tpr", "fpr"),
    "precision_recall": _floats("threshold", "precision", "recall"),
    "calibration": {"bin": "int64", **_floats("individuals", "mean_score"), **_intervals("observed")},
    "deciles": {
        "decile": "int64",
        **_floats("individuals", *RESPONSE_COLUMNS, *PROFIT_COLUMNS, "lift"),
        **_intervals("cum_lift"),
        **_floats("cum_capture", "ks", "min_score", "max_score", "mean_score"),
    },
    "confusion": {
        "rule": "str",
        **_floats("threshold", "depth", "tp", "fp", "tn", "fn"),
        **_intervals("accuracy", "error_rate", "precision", "recall", "specificity", "f1"),
        **_floats("cost"),
    },
    "comparisons": {
        **dict.fromkeys(("champion", "metric", "test"), "str"),
        **_floats("estimate", "low", "high", "statistic", "p_value", "p_holm"),
        "verdict": "str",
    },
    "roc_leads": {"champion": "str", **_floats("fpr_from", "fpr_to"), "leader": "str", **_floats("tpr_gap")},
}


def assemble(records: Mapping[str, Sequence[Record]]) -> Evaluation:
    """Put each table's rows under its full set of columns."""
    tables = {}
    for name, columns in COLUMNS.items():
        types = {"model": "str", "scheme": "str", **columns}
        rows = records.get(name, ())
        tables[name] = pd.DataFrame({column: _column(rows, column, kind) for column, kind in types.items()})
    return Evaluation(**tables)


def _column(rows: Sequence[Record], name: str, kind: str) -> object:
    values = [row.get(name) for row in rows]
    return pd.array(values, dtype=kind) if kind == "str" else np.array(values, dtype=kind)
