"""What a campaign changed: everyone assigned to an arm, reached or not, against the control."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from liftmart_analytics.campaigns.effects import Group, is_sparse, measure_effect, rescale, subtract, welch
from liftmart_analytics.errors import InputError
from liftmart_analytics.evaluation.inference import UNDEFINED, Estimate, holm, sample_mean, sample_rate
from liftmart_analytics.evaluation.sample import Floats, Sample, quote_labels, read_numbers, read_outcome
from liftmart_analytics.labels import normalise_label

Cost = float | Mapping[object, float]

_FIGURES = (
    *("effect", "low", "high", "p_value", "p_holm"),
    *("mean", "mean_low", "mean_high", "control_mean"),
    *("saved", "saved_low", "saved_high", "margin", "margin_low", "margin_high"),
)
_FEW_PURCHASES = 5


@dataclass(frozen=True)
class _Terms:
    """How one arm's outcomes turn into money."""

    is_binary: bool
    sign: int
    contact_cost: float
    offer_cost: float


def campaign_readout(
    frame: pd.DataFrame,
    *,
    arm: str,
    control: object = None,
    outcome: str,
    positive: object = None,
    is_binary: bool | None = None,
    is_loss: bool = False,
    by: str | Sequence[str] = (),
    value: float | str | None = None,
    contact_cost: Cost = 0,
    offer_cost: Cost = 0,
) -> pd.DataFrame:
    """One row for each arm but the control (and each value of `by`), with 95% intervals.

    `frame` has one row for every customer assigned, and no missing arm or outcome. `arm`, `outcome` and `by`
    name its columns; `control` is the arm that was left alone, or None for a response report with no effect.
    The outcome is two classes (see `positive`) or an amount. `is_loss` says that less is better, as in churn.

    Columns, after those of `by`:
    - `arm`; `effect` (its mean minus the control's), `low`, `high`, `p_value`; `p_holm`, over all the rows.
    - `mean`, `mean_low`, `mean_high`, `control_mean`.
    - `saved`, `saved_low`, `saved_high`: the arm's size times the effect, positive when the campaign helped.
      These are customers saved, extra responses or the extra amount.
    - `margin`, `margin_low`, `margin_high`: the arm's total gain, net of costs. `value` (a number or a
      column) is the worth of a customer kept or a response, without which the margin is null; or of one unit
      of an amount, 1 by default. `contact_cost` is paid for everyone in the arm, and `offer_cost` for those
      who stay, respond or have an amount above 0. Each cost is a number, or a number by arm.
    - `count`, `control_count`.
    - `margin_basis`: "observed" for an amount, "projected" from `value`, or null.
    - `verdict`: "helped", "harmed", "no detectable effect", "too few outcomes to tell", or
      "response only: without a control group this is not an effect".
    """
    keys = [by] if isinstance(by, str) else list(by)
    _require_columns(frame, [arm, outcome, *keys, *([value] if isinstance(value, str) else [])])
    arms, names = _read_arms(frame, arm)
    control_label = None if control is None else _find_arm(control, names, arm)
    if list(names) == [control_label]:
        raise InputError(f"{arm} has only the control group, so there is nothing to compare it with.")
    outcomes, is_binary = read_outcome(frame[outcome], positive=positive, is_binary=is_binary, name=outcome)
    if isinstance(value, str):
        values = read_numbers(frame[value], value)
    else:
        values = np.full(len(frame), value if value is not None else math.nan if is_binary else 1.0)
    rows = pd.DataFrame({"arm": arms, "outcome": outcomes, "value": values})
    groupers = [frame[key].reset_index(drop=True) for key in keys]
    slices = rows.groupby(groupers, dropna=False) if keys else [((), rows)]
    records = []
    for levels, part in slices:
        members = dict(list(part.groupby("arm")))
        untouched = members.pop(control_label, part.iloc[:0])
        for label, treated in members.items():
            costs = (_cost_of(cost, names[label]) for cost in (contact_cost, offer_cost))
            figures = _compare(treated, untouched, _Terms(is_binary, -1 if is_loss else 1, *costs))
            records.append({**dict(zip(keys, levels, strict=True)), "arm": names[label], **figures})
    table = pd.DataFrame(records)
    table["p_holm"] = holm(table["p_value"])
    basis = pd.Series("projected" if is_binary else "observed", table.index)
    table["margin_basis"] = basis.where(table["margin"].notna())
    table["verdict"] = [_verdict(row, control is not None) for row in table.to_dict("records")]
    return table[[*keys, "arm", *_FIGURES, "count", "control_count", "margin_basis", "verdict"]]


def check_arm_sizes(
    frame: pd.DataFrame, *, arm: str, design: Mapping[object, float], are_drawn: bool = False
) -> pd.DataFrame:
    """Arm sizes against the shares or counts that were planned, by a chi-squared test.

    One row an arm: `arm`, `count`, `expected`, and the whole table's `p_value` and `is_as_designed`.
    That is false below p = 0.001: rows were lost or added unevenly, which biases any effect.
    `are_drawn` says that the design holds the very counts that were drawn, of which the frame is what is left.
    Chance then moves only the lost rows, so a far smaller imbalance shows.
    """
    from scipy.special import chdtrc

    _require_columns(frame, [arm])
    arms, names = _read_arms(frame, arm)
    planned = {normalise_label(name): float(size) for name, size in design.items()}
    if len(planned) < 2 or not all(0 < size < math.inf for size in planned.values()):
        raise InputError("The design needs a share or count above 0 for each of at least two arms.")
    names |= {normalise_label(name): name for name in design}
    counts = arms.value_counts().reindex(list(names), fill_value=0).to_numpy()
    expected = np.array([planned.get(label, 0) for label in names]) * len(frame) / sum(planned.values())
    statistic = (np.square(counts - expected) / expected).sum() if expected.all() else math.inf
    if are_drawn and 0 < (lost_share := 1 - len(frame) / sum(planned.values())) < 1:
        # The finite-population correction, which makes it the test of arm against being lost.
        statistic /= lost_share
    p_value = float(chdtrc(len(names) - 1, statistic))
    table = pd.DataFrame({"arm": list(names.values()), "count": counts, "expected": expected})
    return table.assign(p_value=p_value, is_as_designed=p_value >= 0.001)


def _read_arms(frame: pd.DataFrame, arm: str) -> tuple[pd.Series, dict[str, object]]:
    """Each row's arm whatever its case and spaces, and how the frame first spells each."""
    codes, spellings = pd.factorize(frame[arm], use_na_sentinel=False)
    labels = [normalise_label(spelling) for spelling in spellings]
    if "" in labels:
        raise InputError(
            f"{arm} is missing in some rows. Every customer needs the arm they were assigned to."
        )
    names = {label: spellings[labels.index(label)] for label in sorted(set(labels))}
    return pd.Series(pd.array(labels, dtype="str").take(codes)), names


def _require_columns(frame: pd.DataFrame, names: list[str]) -> None:
    for name in names:
        if name not in frame:
            raise InputError(
                f"The frame has no column {name!r}. It has {', '.join(map(str, frame.columns))}."
            )
    if frame.empty:
        raise InputError("The frame is empty: there are no customers to read out.")


def _find_arm(control: object, names: Mapping[str, object], arm: str) -> str:
    if normalise_label(control) not in names:
        found = quote_labels([str(name) for name in names.values()])
        raise InputError(f"{arm} never has the control's value {control!r}. It has {found}.")
    return normalise_label(control)


def _cost_of(cost: Cost, arm: object) -> float:
    if isinstance(cost, Mapping):
        by_label = {normalise_label(name): price for name, price in cost.items()}
        if normalise_label(arm) not in by_label:
            raise InputError(f"The costs by arm have none for {arm!r}. Give it one, if only 0.")
        return by_label[normalise_label(arm)]
    return cost


def _compare(treated: pd.DataFrame, control: pd.DataFrame, terms: _Terms) -> dict[str, float]:
    sample = Sample(treated["outcome"].to_numpy(), terms.is_binary)
    untouched = Group.of(control["outcome"].to_numpy())
    effect = measure_effect(Group.of(sample.outcome), untouched, terms.is_binary)
    if terms.is_binary:
        mean, is_readable = sample_rate(sample, sample.outcome, np.ones(len(sample))), True
    else:
        mean = sample_mean(sample, sample.outcome)
        is_readable = (
            min(int(np.count_nonzero(rows["outcome"])) for rows in (treated, control)) >= _FEW_PURCHASES
        )
    return {
        "effect": effect.estimate,
        "low": effect.low,
        "high": effect.high,
        "p_value": effect.p_value,
        **mean.columns("mean"),
        "control_mean": untouched.mean,
        **rescale(effect, terms.sign * len(treated)).columns("saved"),
        **rescale(_margin_each(treated, control, terms), len(treated)).columns("margin"),
        "count": len(treated),
        "control_count": len(control),
        "is_readable": is_readable and not math.isnan(effect.p_value),
    }


def _margin_each(treated: pd.DataFrame, control: pd.DataFrame, terms: _Terms) -> Estimate:
    """The net gain for each customer in the arm.

    For churn this counts the value lost, not the value kept: the difference is the same in expectation,
    and is not drowned by chance differences in what the two groups' stayers are worth.
    """
    if control.empty or treated["value"].isna().any():
        return UNDEFINED
    outcome, untouched = treated["outcome"].to_numpy(), control["outcome"].to_numpy()
    stake, control_stake = (terms.sign * rows["value"].to_numpy() for rows in (treated, control))
    if not terms.is_binary:
        gain = stake * outcome - terms.offer_cost * (outcome > 0)
        return rescale(welch(Group.of(gain), Group.of(control_stake * untouched)), 1, -terms.contact_cost)
    stake = stake - terms.sign * terms.offer_cost
    fixed = terms.contact_cost + (terms.offer_cost if terms.sign < 0 else 0)
    if is_sparse(Group.of(outcome), Group.of(untouched), is_binary=True):
        return rescale(
            subtract(_mean_stake(stake, outcome), _mean_stake(control_stake, untouched)), 1, -fixed
        )
    return rescale(welch(Group.of(stake * outcome), Group.of(control_stake * untouched)), 1, -fixed)


def _mean_stake(stake: Floats, outcome: Floats) -> Estimate:
    """The mean of stake times a rare outcome, with the rate's interval widened for uneven stakes."""
    rate, size = Group.of(outcome).rate(), math.copysign(math.sqrt(np.square(stake).mean()), stake.mean())
    return rescale(rate, size, float((stake * outcome).mean()) - size * rate.estimate)


def _verdict(row: Mapping[str, float], has_control: bool) -> str:
    if not has_control:
        return "response only: without a control group this is not an effect"
    if not row["is_readable"]:
        return "too few outcomes to tell"
    if row["p_holm"] >= 0.05:
        return "no detectable effect"
    return "helped" if row["saved"] > 0 else "harmed"
