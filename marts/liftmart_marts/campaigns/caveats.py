"""What stands against a campaign's verdict, and what its reader must know."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from liftmart_analytics.labels import normalise_label
from liftmart_marts.campaigns import terms
from liftmart_marts.campaigns.reading import Reading


def arms_fit_design(reading: Reading) -> bool | None:
    """Where another drew the arms, the design is not known, but an uneven loss of outcomes still shows."""
    from liftmart_analytics.campaigns import check_arm_sizes

    def fits(design: dict[Any, float]) -> bool:
        sizes = check_arm_sizes(reading.known, arm="arm", design=design, are_drawn=True)
        return bool(sizes["is_as_designed"].iloc[0])

    campaign, rows = reading.campaign, reading.rows
    if not campaign["control_count"]:
        return None
    if campaign["source"] == terms.OWN:
        return fits({"contacted": campaign["treated_count"], "control": campaign["control_count"]})
    if reading.target.is_dated or len(reading.known) == len(rows):
        return None
    assigned: Counter[str] = Counter()
    for arm, count in rows["arm"].value_counts().items():
        assigned[normalise_label(arm)] += count
    return None if fits(dict(assigned)) else False


def _gap(reading: Reading, status: str) -> str | None:
    """Why outcomes are lacking, if any are."""
    target, rows = reading.target, reading.rows
    is_past_contact = reading.campaign["source"] not in (terms.OWN, terms.IN_FILE)
    if status == "waiting" and target.is_dated:
        return (
            f"Too early for a verdict: the horizon has not closed for {(~rows['is_closed']).sum():,} of "
            f"{len(rows):,} customers. The data must be complete up to {rows['known_date'].max():%Y-%m-%d}."
        )
    if status == "waiting" and is_past_contact:
        last = rows["start_date"].max()
        return f'Too early for a verdict: "{target.column}" needs an extract dated after {last:%Y-%m-%d}.'
    if status == "waiting":
        return (
            f'Too early for a verdict: nobody\'s "{target.column}" has changed since the draw. '
            "Load a later customer file."
        )
    if status == "no data" and is_past_contact and not target.is_dated:
        return (
            f'No verdict: nothing shows that "{target.column}" was recorded after the contact. Give its source '
            'the date of its extracts, with time = "<column>", or use a target with a horizon.'
        )
    if not (missing := int(rows["outcome"].isna().sum())):
        return None
    if target.is_dated:
        cause = f"they were contacted before {target.source} begins"
    else:
        cause = "it is blank or from before the contact" if is_past_contact else "it is blank"
    return f"{missing:,} customers have no outcome, as {cause}, and are left out."


def reading_notes(reading: Reading, status: str, is_as_designed: bool | None) -> Iterator[str]:
    target, campaign = reading.target, reading.campaign
    if gap := _gap(reading, status):
        yield gap
    if status == "complete" and not target.is_dated and campaign["start_date"]:
        yield f'"{target.column}" has no date or horizon: this is the difference as the latest file has it.'
    if is_as_designed is False:
        yield "No verdict: one arm has lost more customers than chance explains, which biases the effect."
    if campaign["erased_count"]:
        yield f"Erased since the draw, and left out of the figures: {campaign['erased_count']:,}."
    if reading.is_primary and campaign["definition"] != terms.definition(target):
        yield f"It was drawn for {campaign['definition']}, and is read out on {terms.definition(target)}."
    if guess := terms.guessed_goal(reading.config, target):
        yield guess
