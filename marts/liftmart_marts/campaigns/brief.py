"""What the user asks of a campaign, and whether the project can give it."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal

from liftmart_marts.campaigns.desk import Desk
from liftmart_warehouse.config import Period, Target
from liftmart_warehouse.errors import ProjectError, closest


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
    as_of_last_run: bool = False
    """Accept the opt-outs as they were published, even if a source has changed since."""
    rest: Period | None = None
    allow_overlap: bool = False
    keep_positives: bool = False
    start: date | None = None
    seed: int | None = None
    columns: tuple[str, ...] = ()


def check_name(desk: Desk, name: str) -> None:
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


def find_target(desk: Desk, brief: Brief) -> Target:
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
