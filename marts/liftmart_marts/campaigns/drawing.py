"""Drawing a campaign from the published scores: who is in it, who is held out, and what it could show."""

import hashlib
import math
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd

from liftmart_analytics.campaigns import detectable_effect
from liftmart_marts.campaigns import terms
from liftmart_marts.campaigns.brief import Brief, check_name, find_target
from liftmart_marts.campaigns.desk import RUN_FIRST, Desk
from liftmart_marts.campaigns.eligibility import Sieve
from liftmart_marts.campaigns.opt_outs import remove_opt_outs
from liftmart_marts.campaigns.ranking import assign_arms, rank_pool
from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.building import digest
from liftmart_warehouse.building.context import now
from liftmart_warehouse.config import Target
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.templates import render

_ASSIGNED = ["customer_id", "real_id", "is_control", "rank", "decile", "score", "uplift", "value"]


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


def draw(desk: Desk, brief: Brief) -> Draw:
    check_name(desk, brief.name)
    target = find_target(desk, brief)
    binary = is_binary(desk.catalog, target)
    record = _provenance(desk, brief, target)
    scored_count = _fill_pool(desk, target)
    sieve = _sift(desk, brief, target, record["start_date"])
    pool = desk.db.execute("from pool order by rank").df()
    if pool.empty:
        counts = "; ".join(f"{rule}: {count:,}" for rule, count in sieve.removed if count)
        raise ProjectError(f"The rules leave none of the {scored_count:,} customers ({counts}). Loosen one.")
    ranked = rank_pool(desk, brief, target, pool)
    if brief.rank_by != "score":
        rule = "not expected to pay" if brief.rank_by == "value" else "not expected to gain from contact"
        sieve.removed.append((rule, len(pool) - len(ranked)))
    members = assign_arms(ranked, brief, record["seed"]) if len(ranked) else ranked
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


def _sift(desk: Desk, brief: Brief, target: Target, start: date) -> Sieve:
    settings, sieve = desk.project.config.campaigns, Sieve(desk, target.name)
    if not target.is_dated and is_binary(desk.catalog, target) and not brief.keep_positives:
        sieve.remove(f"already has the outcome ({target.column})", "first_label = 1")
    remove_opt_outs(sieve, brief.do_not_contact, as_of_last_run=brief.as_of_last_run)
    if settings.eligible:
        sieve.keep_only(settings.eligible, "liftmart.toml, campaigns.eligible")
    for condition in brief.where:
        sieve.keep_only(condition, "--where")
    if (rest := brief.rest or settings.rest) and rest.count:
        sieve.remove_rested(rest, start)
    if not brief.allow_overlap:
        sieve.remove_overlap(target, start)
    return sieve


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
