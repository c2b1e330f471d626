"""Putting the eligible customers in order, and taking the best of them into the two arms."""

import math

import numpy as np
import pandas as pd

from liftmart_analytics.campaigns import assign_control, buying_chance, expected_profit
from liftmart_analytics.evaluation import group_of_rank
from liftmart_marts.campaigns import terms
from liftmart_marts.campaigns.brief import Brief
from liftmart_marts.campaigns.desk import Desk
from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.config import Target
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.templates import render

_ORDER = {"score": "score", "value": "expected_profit", "uplift": "uplift"}


def rank_pool(desk: Desk, brief: Brief, target: Target, pool: pd.DataFrame) -> pd.DataFrame:
    """Best first, with each contact's expected profit and cost. Ties keep the order of the scores."""
    pool = pool.assign(expected_profit=np.nan, cost=np.nan)
    if target.economics:
        config, binary = desk.project.config, is_binary(desk.catalog, target)
        buying = None
        if not binary:
            past = desk.db.execute(render("campaigns/held_out_amounts.sql", target=target)).df()
            buying = buying_chance(pool["score"], past["actual"], past["score"], past["weight"])
        for name, value, sign in (("expected_profit", pool["value"], 1), ("cost", 0, -1)):
            stated = terms.assumptions(config, target, value, is_binary=binary)
            pool[name] = sign * expected_profit(pool["score"], stated, buying)
    if brief.rank_by == "score":
        return pool
    if brief.rank_by == "uplift" and pool["uplift"].isna().all():
        raise ProjectError(
            f"--rank-by uplift: {target.name} has no uplift model, which takes a finished campaign of some size "
            "with a control group. Rank by score or value."
        )
    order = _ORDER[brief.rank_by]
    return pool[pool[order] > 0].sort_values(order, ascending=False, kind="stable", ignore_index=True)


def assign_arms(ranked: pd.DataFrame, brief: Brief, seed: int) -> pd.DataFrame:
    count, budget = min(len(ranked), brief.size or len(ranked)), brief.budget
    if budget is not None:
        # One more than the average would allow, as the control is rounded to whole customers.
        count = min(count, int((ranked["cost"].cumsum() * (1 - brief.control) <= budget).sum()) + 1)
    while count:
        members = ranked.iloc[:count]
        is_control = assign_control(members["customer_id"], -members["rank"], share=brief.control, seed=seed)
        excess = members.loc[~is_control, "cost"].sum() - (math.inf if budget is None else budget)
        if excess <= 1e-9:
            break
        count = max(0, count - math.ceil(excess / members["cost"].max()))
    if not count or is_control.all():
        raise ProjectError("That leaves nobody to contact. Raise --size or --budget, or lower --control.")
    by_score = members["rank"].rank().to_numpy(np.int64)
    return members.assign(
        is_control=is_control,
        decile=group_of_rank(by_score, count, 10),
        # The list is numbered without gaps, which would show where the controls stand.
        rank=np.where(is_control, np.cumsum(is_control), np.cumsum(~is_control)),
    )
