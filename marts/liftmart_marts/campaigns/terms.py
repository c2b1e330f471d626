"""What a campaign for a target sets out to do, and what that is worth."""

import re
from typing import TYPE_CHECKING

from liftmart_analytics.labels import normalise_label
from liftmart_warehouse.building import Catalog
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.names import match_key, snake_case

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from liftmart_analytics.campaigns import Assumptions

OWN = "liftmart campaign"
"""The `source` of a campaign that liftmart drew, as in macros/campaigns.sql."""
IN_FILE = "customer file"
"""That of one whose arm is a column of the customer file."""

_LOSS = re.compile(
    r"churn|cancel|attrit|lapse|defect|unsubscr|terminat|inactiv|dormant|default|abandon"
    r"|(^|_)(exit(ed)?|left|leave[rs]?|leaving|lost|quit|closed)(_|$)"
)
_STAYING = re.compile(r"retain|retention|renew|stay")
_NEGATIVES = ("no", "n", "false", "f", "0", "-1")


def is_loss(config: Config, target: Target) -> bool:
    """Whether less of the outcome is better. For a column that no goal is set for, its name decides."""
    if goal := config.campaigns.goals.get(target.name):
        return goal == "lower"
    if target.is_dated:
        return target.kind in ("cancellation", "inactivity")
    positive = normalise_label(target.positive)
    for words in (positive, target.column or "", target.name):
        if _LOSS.search(snake_case(words)):
            return positive not in _NEGATIVES
        if _STAYING.search(snake_case(words)):
            return positive in _NEGATIVES
    return False


def goal(config: Config, target: Target) -> str:
    return "lower" if is_loss(config, target) else "raise"


def guessed_goal(config: Config, target: Target) -> str | None:
    """What to tell the user, if the goal rests on a name."""
    if target.is_dated or target.name in config.campaigns.goals:
        return None
    other = "raise" if is_loss(config, target) else "lower"
    return (
        f"The goal is taken to be to {goal(config, target)} {target.name}. If that is wrong, "
        f'set goals = {{ {target.name} = "{other}" }} under [campaigns].'
    )


def definition(target: Target) -> str:
    """What the label means. Scores and campaigns from under another definition answer another question."""
    if not target.is_dated:
        return f"{target.column}" + (f" is {target.positive}" if target.positive is not None else "")
    grace = f", with {target.grace} of grace" if target.kind == "cancellation" else ""
    return f"{target.measure or target.kind} in {target.source} within {target.horizon}{grace}"


def has_value_column(target: Target) -> bool:
    return target.economics is not None and isinstance(target.economics.value, str)


def value_column(catalog: Catalog, target: Target) -> dict[str, str]:
    """The `table` and `column` that give a customer's value. A feature comes first, as it has a past."""
    assert target.economics
    typed, where = str(target.economics.value), f"{target.where}.economics.value"
    tables = {
        "candidates": catalog.columns(f"marts.candidates_{target.name}"),
        "customer_360": catalog.columns("marts.customer_360"),
    }
    if catalog.is_blank:
        return {"table": "customer_360", "column": typed}
    for table, columns in tables.items():
        for column in columns:
            if match_key(column.name) == match_key(typed):
                if not column.is_number:
                    raise ProjectError(f'{where}: "{typed}" is not a number.')
                return {"table": table, "column": column.name}
    numbers = [column.name for columns in tables.values() for column in columns if column.is_number]
    raise ProjectError(f'{where}: there is no column "{typed}". {closest(typed, numbers)}')


def assumptions(config: Config, target: Target, value: "ArrayLike", *, is_binary: bool) -> "Assumptions":
    from liftmart_analytics.campaigns import Assumptions

    assert target.economics
    return Assumptions(
        value=value,
        save_rate=target.economics.save_rate,
        contact_cost=target.economics.contact_cost,
        offer_cost=target.economics.offer_cost,
        is_loss=is_loss(config, target),
        is_binary=is_binary,
    )
