"""Small pictures of a model's charts, for places that cannot run the report's scripts."""

import numpy as np
import pandas as pd
import vl_convert

from liftmart_analytics.evaluation import decile_table, roc_curve
from liftmart_marts.report.charts import Chart
from liftmart_marts.report.model_charts import decile_chart, roc_chart
from liftmart_marts.report.theme import THEME

_ROC_POINTS = 500


def model_charts(predictions: pd.DataFrame, is_binary: bool) -> dict[str, bytes]:
    """PNG images by title, from one model's held-out `actual`, `score` and, optionally, `weight` and `scheme`.

    There are none where the rows cannot be ranked fairly: under ten, one class, or leave-one-out.
    """
    actual, score, weight = predictions["actual"], predictions["score"], predictions.get("weight")
    is_unranked = "scheme" in predictions and (predictions["scheme"] == "leave_one_out").any()
    if is_unranked or len(predictions) < 10 or actual.nunique() < 2:
        return {}
    charts = {}
    if is_binary:
        curve = roc_curve(actual, score, weight=weight)
        # Evenly along the curve, with the point before each, so that a long straight step keeps both its ends.
        ends = np.searchsorted(curve["fpr"] + curve["tpr"], np.linspace(0, 2, _ROC_POINTS))
        kept = np.unique(np.clip(np.concatenate([ends - 1, ends]), 0, len(curve) - 1))
        charts["ROC curve"] = roc_chart({"champion": curve.iloc[kept].to_dict("records")})
    deciles = decile_table(actual, score, weight=weight, is_binary=is_binary)
    charts["Outcome by decile"] = decile_chart(deciles.to_dict("records"), is_binary)
    return {title: _picture(chart) for title, chart in charts.items()}


def _picture(chart: Chart) -> bytes:
    spec = chart.spec | {"width": 340, "height": 240, "padding": 10, "config": THEME}
    return vl_convert.vegalite_to_png(spec, allowed_base_urls=[])
