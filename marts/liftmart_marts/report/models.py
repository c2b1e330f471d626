"""How each target's models did on held-out rows."""

import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass

from liftmart_marts.records import grouped
from liftmart_marts.report import model_charts
from liftmart_marts.report.charts import Chart
from liftmart_marts.report.reader import Reader, Row
from liftmart_marts.report.theme import MOST_SERIES

_MOST_FOLDS = 30
_MOST_FEATURES = 12
_SCHEMES = {
    "kfold": "by cross-validation",
    "repeated_kfold": "by repeated cross-validation",
    "grouped": "by cross-validation in groups",
    "backtest": "out of time",
    "holdout": "on a holdout",
    "test_source": "on the test file",
    "leave_one_out": "by leaving one out",
}


@dataclass(frozen=True)
class Formula:
    terms: list[str]
    tree: str
    """A data address. As an image, the SVG can run nothing."""
    progress: Chart | None


@dataclass(frozen=True)
class Models:
    champion: Row
    scheme: str
    is_binary: bool
    leaderboard: list[Row]
    comparisons: list[Row]
    ranking_charts: list[Chart]
    deciles: list[Row]
    confusion: list[Row]
    fit_charts: list[Chart]
    importance: list[Row]
    formula: Formula | None


def read_models(reader: Reader, champion: Row) -> Models:
    target, is_binary = champion["target"], champion["rmse"] is None
    own = {"target": target, "model": champion["model"]}
    leaderboard = _leaderboard(reader, target)
    # A project's baseline is the chance line over again.
    hidden = "baseline" if reader.has("evaluation.models") else None
    drawn = [row["model"] for row in leaderboard if row["is_champion"] or row["model"] != hidden][
        :MOST_SERIES
    ]

    def by_model(table: str) -> dict[str, list[Row]]:
        groups = grouped(reader.rows(table, target=target), "model")
        return {model: groups[model] for model in drawn if model in groups}

    curves, deciles = by_model("evaluation.roc"), by_model("evaluation.deciles")
    own_deciles = deciles.get(champion["model"], [])
    ranking_charts = [model_charts.roc_chart(curves)] if curves else []
    if own_deciles and own_deciles[0]["cum_lift"] is not None:
        ranking_charts += [model_charts.gains_chart(deciles), model_charts.lift_chart(deciles)]
    if own_deciles:
        ranking_charts.append(model_charts.decile_chart(own_deciles, is_binary))
    bands = reader.rows("evaluation.calibration", **own) if champion["calibration_error"] is not None else []
    fit_charts = [
        model_charts.calibration_chart(bands, is_binary) if len(bands) > 1 else None,
        model_charts.folds_chart(reader.rows("evaluation.folds", **own)[:_MOST_FOLDS])
        if champion["scheme"] != "leave_one_out"
        else None,
    ]
    return Models(
        champion=champion,
        scheme=_SCHEMES[champion["scheme"]],
        is_binary=is_binary,
        leaderboard=leaderboard,
        comparisons=reader.rows("evaluation.comparisons", target=target),
        ranking_charts=ranking_charts,
        deciles=own_deciles,
        confusion=reader.rows("evaluation.confusion", **own),
        fit_charts=[chart for chart in fit_charts if chart],
        importance=_importance(reader, target),
        formula=_formula(reader, target),
    )


def _leaderboard(reader: Reader, target: str) -> list[Row]:
    """The champion, then the rest by lift. A verdict is on lift, or on errors where there is no lift."""
    rows = []
    for row in reader.rows("evaluation.summary", target=target):
        own = {"target": target, "model": row["model"]}
        training = reader.first("evaluation.leaderboard", **own) or {}
        verdicts = {test["metric"]: test["verdict"] for test in reader.rows("evaluation.comparisons", **own)}
        metrics = ["upper_lift"] if row["upper_lift"] is not None else ["error_rate", "mse"]
        verdict = next((verdicts[metric] for metric in metrics if metric in verdicts), None)
        trained = {name: training.get(name) for name in ("train_auc", "train_error_rate", "train_rmse")}
        rows.append(row | trained | {"verdict": verdict})
    return sorted(rows, key=lambda row: (not row["is_champion"], -(row["upper_lift"] or 0)))


def _importance(reader: Reader, target: str) -> list[Row]:
    useful = [
        row for row in reader.rows("evaluation.importance", target=target) if (row["importance"] or 0) > 0
    ]
    total = sum(row["importance"] for row in useful)
    useful.sort(key=lambda row: row["rank"])
    return [row | {"share": row["importance"] / total} for row in useful[:_MOST_FEATURES]]


def _formula(reader: Reader, target: str) -> Formula | None:
    row = reader.first("evaluation.liftgp_formulas", target=target, formula="score")
    if row is None:
        return None
    history = reader.rows("evaluation.liftgp_history", target=target)
    return Formula(
        list(_terms(row["equation"])),
        "data:image/svg+xml;base64," + b64encode(row["tree_svg"].encode()).decode(),
        model_charts.progress_chart(history) if len(history) > 1 else None,
    )


def _terms(equation: str) -> Iterator[str]:
    """The equation, cut before each plus or minus that is outside brackets and quotes."""
    depth = start = 0
    for token in re.finditer(r"'[^']*'|[()]| [+-] ", equation):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0 and token[0].startswith(" "):
            yield equation[start : token.start()]
            start = token.start() + 1
    yield equation[start:]
