"""How deep to call: each target's profit by depth, and how the best depth moves with the assumptions."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from liftmart_marts.campaigns import terms
from liftmart_marts.campaigns.declared import TARGET, Columns, declared_table, interval
from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.building import Build, Note, Table
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.templates import render

if TYPE_CHECKING:
    import pandas as pd

_CURVE: Columns = {
    **TARGET,
    "depth": ("double", "The share of today's customers who are contacted, highest score first."),
    "contacts": ("bigint", "How many customers that is."),
    **interval("profit", "Projected from held-out outcomes and the stated economics, net of costs."),
    "is_best": ("boolean", "The most profitable depth. At depth 0 it means: contact nobody."),
    "profit_by_value": ("double", "The profit at this depth if customers are ranked by expected value."),
}
_SENSITIVITY: Columns = {
    **TARGET,
    "assumption": ("varchar", "value, save_rate, contact_cost or offer_cost."),
    "factor": ("double", "What the stated assumption is multiplied by."),
    "setting": ("double", "The assumption's new level."),
    "best_depth": ("double", "The most profitable depth at that level."),
    "best_profit": ("double", "The profit at that depth."),
    "planned_profit": ("double", "The profit of keeping to the depth that the stated assumptions favour."),
}


def profit_tables(config: Config) -> Iterator[Table]:
    priced = _priced(config)
    if not priced:
        return
    reads = ["evaluation.predictions", "evaluation.models", "marts.scores"]
    reads += [f"marts.value_{target.name}" for target in priced if terms.has_value_column(target)]
    settings = [
        (t.name, t.economics, t.seed, terms.guessed_goal(config, t), terms.goal(config, t)) for t in priced
    ]
    yield declared_table(
        "marts.profit_curve",
        "One row per target with economics and depth: the projected profit of contacting that many.",
        _CURVE,
        _curves,
        reads,
        settings,
    )
    yield declared_table(
        "marts.profit_sensitivity",
        "One row per target, assumption and factor: the best depth if that one assumption is wrong.",
        _SENSITIVITY,
        _sensitivities,
        reads,
        settings,
    )


def _priced(config: Config) -> list[Target]:
    return [target for target in config.targets.values() if target.economics]


def _held_out(build: Build) -> Iterator[tuple[Target, "pd.DataFrame", dict[str, Any]]]:
    """Each priced target's predictions, and the arguments that both tables share."""
    config = build.project.config
    for target in _priced(config):
        rows = build.db.execute(render("campaigns/held_out_values.sql", target=target)).df()
        if rows.empty:
            continue
        if rows["value"].isna().any():
            raise ProjectError(f"{target.where}.economics.value: the column is blank for every customer.")
        [(population,)] = build.db.execute(
            "select count(*) from marts.scores where target = ?", [target.name]
        ).fetchall()
        binary = is_binary(build.catalog, target)
        stated = terms.assumptions(config, target, rows["value"], is_binary=binary)
        yield target, rows, {"assumptions": stated, "weight": rows["weight"], "population": population}


def _curves(build: Build) -> Iterator["pd.DataFrame"]:
    from liftmart_analytics.campaigns import buying_chance, expected_profit, profit_curve

    for target, rows, shared in _held_out(build):
        unit = "group_id" if target.validation.group else "customer_id"
        shared |= {"customer": rows[unit], "seed": target.seed}
        curve = by_value = profit_curve(rows["actual"], rows["score"], **shared)
        if terms.has_value_column(target):
            buying = buying_chance(rows["score"], rows["actual"], rows["score"], rows["weight"])
            worth = expected_profit(rows["score"], shared["assumptions"], buying)
            by_value = profit_curve(rows["actual"], worth, **shared)
        build.notes.extend(_notes(build, target, curve))
        yield curve.assign(target=target.name, profit_by_value=by_value["profit"])


def _sensitivities(build: Build) -> Iterator["pd.DataFrame"]:
    from liftmart_analytics.campaigns import profit_sensitivity

    for target, rows, shared in _held_out(build):
        yield profit_sensitivity(rows["actual"], rows["score"], **shared).assign(target=target.name)


def _notes(build: Build, target: Target, curve: "pd.DataFrame") -> Iterator[Note]:
    best = curve[curve["is_best"]].iloc[0]
    advice = (
        f"contact the top {best['depth']:.0%} ({best['contacts']:,} customers), for a projected profit of "
        f"{best['profit']:,.0f} (95% interval {best['profit_low']:,.0f} to {best['profit_high']:,.0f})."
        if best["depth"]
        else "contact nobody: no depth pays for itself."
    )
    guess = terms.guessed_goal(build.project.config, target)
    yield Note(f"{target.name}: on the stated economics, {advice}" + (f" {guess}" if guess else ""))
    if target.is_dated and terms.has_value_column(target):
        found = terms.value_column(build.catalog, target)
        if found["table"] != "candidates":
            yield Note(
                f'{target.name}: the value "{found["column"]}" describes today, so in the profit curve those who '
                f"have left may count for too little. Use a column of marts.candidates_{target.name}.",
                "warning",
            )
