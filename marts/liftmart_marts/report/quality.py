"""Whether a ranking beats chance, and that in plain words."""

from dataclasses import dataclass
from typing import Literal

from liftmart_marts.report.figures import fixed, number, percent, whole
from liftmart_marts.report.reader import Reader, Row

Grade = Literal["better", "mixed", "chance", "unknown"]


@dataclass(frozen=True)
class Quality:
    grade: Grade
    headline: str
    evidence: str


def judge(reader: Reader, champion: Row, cases: str | None, tested_on: str) -> Quality:
    """`cases` names those with the outcome, such as "churners". It is None for an amount."""
    own = {"target": champion["target"], "model": champion["model"]}
    deciles = reader.rows("evaluation.deciles", **own)
    if not deciles and champion["top_decile_lift"] is None:
        return _unranked(champion, tested_on)
    if champion["top_decile_lift" if cases else "top_decile_lift_low"] is None:
        return _without_lift(champion, reader.rows("evaluation.calibration", **own), tested_on)
    lift, low, high = (champion[f"top_decile_lift{end}"] for end in ("", "_low", "_high"))
    overall = _is_above(champion["auc_low"], 0.5) if cases else _is_above(champion["upper_lift_low"], 1)
    grade: Grade = ("chance", "mixed", "better")[_is_above(low, 1) + overall]
    # A single decimal would hide which side of chance a figure is on, or close up a narrow interval.
    places = 2 if low is not None and (low < 1.2 or high - low < 0.2) else 1
    held = deciles[0]["cum_capture"] if len(deciles) == 10 else lift / 10
    headline = {
        "better": f"The top tenth of the list holds {percent(held, 0)} of the {cases or 'total amount'}, "
        f"{fixed(lift, places)} times what chance would give.",
        "mixed": "The list may be better than chance, but the evidence is thin.",
        "chance": "The list is no better than chance, as far as the tests can tell.",
    }[grade]
    mean = champion["mean_actual"]
    found = (
        f"{percent(lift * mean)} of the top tenth were {cases}, against {percent(mean)} of all"
        if cases
        else f"the top tenth averaged {number(lift * mean)}, against {number(mean)} for all"
    )
    evidence = f"Tested {tested_on}, {found}. "
    if low is None:
        evidence += "There are too few customers to say how sure that is."
    else:
        evidence += (
            f"That is {fixed(lift, places)} times chance, and we are 95% sure that the true figure lies between "
            f"{fixed(low, places)} and {fixed(high, places)}."
        )
    if grade == "mixed":
        evidence += (
            " The list as a whole does beat chance, but its top has yet to prove itself."
            if overall
            else " But the list as a whole does not clearly beat chance."
        )
    return Quality(grade, headline, evidence)


def _is_above(low: float | None, level: float) -> bool:
    # A constant score has a lift of 1 only to within rounding.
    return low is not None and low > level + 1e-9


def _unranked(champion: Row, tested_on: str) -> Quality:
    miss = (
        f"was wrong about {percent(champion['error_rate'])} of {whole(champion['row_count'])} customers"
        if champion["error_rate"] is not None
        else f"typically missed the amount by {number(champion['rmse'])}"
    )
    return Quality(
        "unknown",
        "The quality of the ranking has not been measured.",
        f"Tested {tested_on}, the model {miss}. That test cannot judge a ranking: cross-validation can.",
    )


def _without_lift(champion: Row, bands: list[Row], tested_on: str) -> Quality:
    """A multiple of an average that may be zero or negative means nothing, so the money is compared."""
    mean = champion["mean_actual"]
    if not bands or bands[0]["observed_low"] is None:
        return Quality(
            "unknown", "There is too little to judge the list by.", f"The average is {number(mean)}."
        )
    top = bands[0]
    depth = top["individuals"] / sum(band["individuals"] for band in bands)
    is_better = _is_above(top["observed_low"], mean)
    return Quality(
        "better" if is_better else "chance",
        f"The top of the list averages {number(top['observed'])}, where all customers average {number(mean)}."
        if is_better
        else "The list is no better than chance, as far as the tests can tell.",
        f"Tested {tested_on}, the top {percent(depth, 0)} averaged "
        f"{number(top['observed'])} (95% interval {number(top['observed_low'])} to {number(top['observed_high'])}), "
        f"against {number(mean)} for all. Lift means little, as that average is not clearly above 0.",
    )
