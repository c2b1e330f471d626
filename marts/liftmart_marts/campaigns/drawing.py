"""Drawing a campaign from the published scores: who is in it, who is held out, and what it could show."""

import hashlib
import math
import re
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from liftmart_analytics.campaigns import assign_control, buying_chance, detectable_effect, expected_profit
from liftmart_analytics.evaluation import group_of_rank
from liftmart_marts.campaigns import terms
from liftmart_marts.campaigns.desk import RUN_FIRST, Desk
from liftmart_marts.campaigns.eligibility import Sieve
from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.building import digest
from liftmart_warehouse.building.context import now
from liftmart_warehouse.config import Period, Target
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.templates import render

_ORDER = {"score": "score", "value": "expected_profit", "uplift": "uplift"}
_ASSIGNED = ["customer_id", "real_id", "is_control", "rank", "decile", "score", "uplift", "value"]


@dataclass(frozen=True, kw_only=True)
class Brief:
    """What the user asks for."""

    name: str
    target: str | None = None
    size: int | None = None
    """The most customers to assign, the control group included."""
    budget: float | None = None
    control: float = 0.1
    rank_by: Literal["score", "value", "uplift"] = "score"
    where: tuple[str, ...] = ()
    do_not_contact: tuple[Path, ...] = ()
    rest: Period | None = None
    allow_overlap: bool = False
    keep_positives: bool = False
    start: date | None = None
    seed: int | None = None
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Draw:
    target: Target
    is_binary: bool
    scored_count: int
    removed: list[tuple[str, int]]
    notes: list[str]
    members: pd.DataFrame
    """Best first. Empty if no contact would pay."""
    record: dict[str, Any]
    """Its row of `history.campaigns`."""


def draw(desk: Desk, brief: Brief, personal: list[str]) -> Draw:
    _check_name(desk, brief.name)
    target = _target(desk, brief)
    binary = is_binary(desk.catalog, target)
    record = _provenance(desk, brief, target)
    scored_count = _fill_pool(desk, target)
    sieve = _sift(desk, brief, target, personal, record["start_date"])
    pool = desk.db.execute("from pool order by rank").df()
    if pool.empty:
        counts = "; ".join(f"{rule}: {count:,}" for rule, count in sieve.removed if count)
        raise ProjectError(f"The rules leave none of the {scored_count:,} customers ({counts}). Loosen one.")
    ranked = _rank(desk, brief, target, pool)
    if brief.rank_by != "score":
        rule = "not expected to pay" if brief.rank_by == "value" else "not expected to gain from contact"
        sieve.removed.append((rule, len(pool) - len(ranked)))
    members = _assign(ranked, brief, record["seed"]) if len(ranked) else ranked
    if len(members):
        held_out = int(members["is_control"].sum())
        record |= {"treated_count": len(members) - held_out, "control_count": held_out}
        record["detectable_effect"] = _detectable(desk, target, members, record)
    notes = [*sieve.notes, *_notes(desk, brief, target, len(ranked))]
    return Draw(target, binary, scored_count, sieve.removed, notes, members, record)


def freeze(desk: Desk, drawn: Draw) -> None:
    """Write the campaign to the history. The caller holds a transaction."""
    db, record = desk.db, drawn.record
    db.execute(
        f"insert into store.history.campaigns ({', '.join(record)}) values ({', '.join('?' * len(record))})",
        list(record.values()),
    )
    db.register("drawn", drawn.members[[*_ASSIGNED, "expected_profit", "first_label"]])
    db.execute(render("campaigns/freeze.sql"), {key: record[key] for key in ("campaign", "target")})


def _check_name(desk: Desk, name: str) -> None:
    if not re.fullmatch(r"\w([\w .-]{0,78}\w)?", name):
        raise ProjectError(
            "A campaign's name also names its file. Use up to 80 letters, digits, spaces, dots, - and _, with a "
            "letter or digit at each end."
        )
    used = ["history.campaigns", *["marts.campaigns"] * desk.has("marts.campaigns")]
    if any(desk.db.execute(f"from {t} where lower(campaign) = lower(?)", [name]).fetchall() for t in used):
        raise ProjectError(
            f'There is already a campaign "{name}", and its assignment is frozen. Choose another name, or get '
            "its list again with `liftmart campaign export`."
        )


def _target(desk: Desk, brief: Brief) -> Target:
    targets = desk.project.config.targets
    name = brief.target or (next(iter(targets)) if len(targets) == 1 else "")
    if name not in targets:
        what = f'there is no target "{name}"' if name else "name the target to rank by"
        raise ProjectError(f"--target: {what}. {closest(name, targets)}")
    target, economics = targets[name], targets[name].economics
    if not economics and (brief.budget is not None or brief.rank_by == "value"):
        option = "--rank-by value" if brief.budget is None else "--budget"
        raise ProjectError(
            f"{option} needs values and costs. Add [targets.{name}.economics] to liftmart.toml."
        )
    if economics and brief.budget is not None and not economics.contact_cost + economics.offer_cost:
        raise ProjectError(
            f"--budget: {target.where}.economics has no contact_cost or offer_cost to spend it on."
        )
    if brief.size is None and brief.budget is None and brief.rank_by == "score":
        hint = " marts.profit_curve names the most profitable size." if economics else ""
        raise ProjectError(f"Say how many customers to take, with --size or --budget.{hint}")
    return target


def _provenance(desk: Desk, brief: Brief, target: Target) -> dict[str, Any]:
    db, config = desk.db, desk.project.config
    scored = "from marts.score_dates where is_latest and target = ? and definition = ?"
    needed = ["marts.score_dates", "marts.campaign_results"]
    needed += [f"marts.value_{target.name}"] * terms.has_value_column(target)
    if not (
        all(map(desk.has, needed)) and db.execute(scored, [target.name, terms.definition(target)]).fetchall()
    ):
        raise ProjectError(f"{target.name} has no current scores. {RUN_FIRST}")
    [(cutoff, model, model_id)] = db.execute(
        "select cutoff_date, model, model_id from marts.scores where target = ? limit 1", [target.name]
    ).fetchall()
    start = brief.start or cutoff or config.as_of or datetime.now(ZoneInfo(config.timezone)).date()
    if cutoff and start < cutoff:
        raise ProjectError(
            f"--start: the scores use data up to {cutoff}, so the campaign cannot start earlier."
        )
    loads = db.execute(
        "select load_id, source, file, rows_loaded from meta.loads where status = 'active' order by 1"
    )
    # Seeded by its name, so that the same customers are not held out of every campaign.
    seed = int.from_bytes(hashlib.sha256(brief.name.encode()).digest()[:4])
    return {
        "campaign": brief.name,
        "target": target.name,
        "definition": terms.definition(target),
        "start_date": start,
        "end_date": target.horizon.after(start) if target.horizon else None,
        "cutoff_date": cutoff,
        "ranked_by": brief.rank_by,
        "model": model,
        "model_id": model_id,
        "data_version": digest(loads.fetchall(), cutoff),
        "seed": seed if brief.seed is None else brief.seed,
        "contact_cost": target.economics.contact_cost if target.economics else None,
        "offer_cost": target.economics.offer_cost if target.economics else None,
        "list_columns": list(brief.columns or config.campaigns.columns),
        "do_not_contact": list(map(desk.portable, brief.do_not_contact)),
        "created_at": now().replace(microsecond=0),
    }


def _fill_pool(desk: Desk, target: Target) -> int:
    query = render("campaigns/pool.sql", target=target, has_uplift=desk.has("marts.uplift_scores"))
    desk.db.execute(f"create temp table pool as {query}")
    [(count, named)] = desk.db.execute("select count(*), count(real_id) from pool").fetchall()
    if named < count:
        raise ProjectError(RUN_FIRST)
    return int(count)


def _sift(desk: Desk, brief: Brief, target: Target, personal: list[str], start: date) -> Sieve:
    settings, sieve = desk.project.config.campaigns, Sieve(desk, target.name, personal)
    if not target.is_dated and is_binary(desk.catalog, target) and not brief.keep_positives:
        sieve.remove(f"already has the outcome ({target.column})", "first_label = 1")
    sieve.remove_opt_outs(brief.do_not_contact)
    if settings.eligible:
        sieve.keep_only(settings.eligible, "liftmart.toml, campaigns.eligible")
    for condition in brief.where:
        sieve.keep_only(condition, "--where")
    if (rest := brief.rest or settings.rest) and rest.count:
        sieve.remove_rested(rest, start)
    if not brief.allow_overlap:
        sieve.remove_overlap(target, start)
    return sieve


def _rank(desk: Desk, brief: Brief, target: Target, pool: pd.DataFrame) -> pd.DataFrame:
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


def _assign(ranked: pd.DataFrame, brief: Brief, seed: int) -> pd.DataFrame:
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


def _detectable(desk: Desk, target: Target, members: pd.DataFrame, record: dict[str, Any]) -> float | None:
    if is_binary(desk.catalog, target):
        spread = {"rate": members["score"].mean()}
    else:
        query = render("campaigns/spread.sql", target=target)
        spread = {
            "sd": desk.db.execute(query, {"lowest": float(members["score"].min())}).fetchall()[0][0] or 0
        }
    effect = detectable_effect(
        record["treated_count"],
        record["control_count"],
        is_loss=terms.is_loss(desk.project.config, target),
        **spread,
    )
    return None if math.isnan(effect) else effect


def _notes(desk: Desk, brief: Brief, target: Target, eligible_count: int) -> list[str]:
    notes = [terms.guessed_goal(desk.project.config, target)]
    if brief.size and 0 < eligible_count < brief.size:
        notes.append(f"Only {eligible_count:,} customers are eligible, which is fewer than --size.")
    if brief.rank_by == "uplift":
        query = "from evaluation.uplift where target = ? and verdict = 'better than random'"
        if not desk.db.execute(query, [target.name]).fetchall():
            notes.append(
                "Warning: on held-out rows, this uplift model was no better than choosing at random."
            )
    return [note for note in notes if note]
