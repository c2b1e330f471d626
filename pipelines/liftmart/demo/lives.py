"""What really happens to each customer, month by month. The feeds show only its traces.

Customers leave for two hidden reasons that drift over time, discontent and money trouble, and for plain
ones: no minimum term, a term that runs out, a price rise, a strong rival in the region. Much is chance.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from liftmart.demo import market
from liftmart.demo.market import Market
from liftmart.demo.timeline import Days, Timeline

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

NOT_CHOSEN, OFFER, HOLDOUT = range(3)
HOLDOUT_SHARE = 0.3
OFFER_MONTHS = 3
PRICE_RISE, PRICE_RISE_MONTH = 0.05, 4


@dataclass(frozen=True)
class People:
    """What never changes, with one entry per customer."""

    number: Integers
    joined: Integers
    billing_day: Integers
    birth_year: Integers
    term: Integers
    pays_by_debit: Flags
    appetite: Floats
    thrift: Floats
    """How much prices matter to them. Offers keep the thrifty, and remind the rest that they could go."""


@dataclass(frozen=True)
class Lives:
    """Arrays of months by customers. A customer's month runs from one billing day to the next."""

    timeline: Timeline
    people: People
    place: Integers
    discontent: Floats
    hardship: Floats
    is_active: Flags
    plan: Integers
    fee: Floats
    arm: Integers
    has_offer: Flags
    begins: Days
    ends: Days


def live(
    numbers: range, timeline: Timeline, country: Market, reach: float, rng: np.random.Generator
) -> Lives:
    """Play the lives of these customers. Each campaign chooses the share `reach` of the subscribers."""
    people = _draw_people(numbers, timeline, rng)
    shape = (timeline.length, len(numbers))
    place, has_moved = _homes(shape, country, rng)
    billing_days = timeline.first_days[:, None] + people.billing_day
    # A move cuts the service off for some days, which is a gap between contracts but no churn.
    days_cut_off = np.where(has_moved, rng.integers(3, 20, shape), 0)
    lives = Lives(
        timeline=timeline,
        people=people,
        place=place,
        discontent=_drift(shape, 0.93, rng) + market.NETWORK_TROUBLE[place // market.POSTCODES_PER_REGION],
        hardship=_drift(shape, 0.95, rng),
        is_active=np.zeros(shape, bool),
        plan=np.zeros(shape, np.int64),
        fee=np.zeros(shape),
        arm=np.zeros(shape, np.int64),
        has_offer=np.zeros(shape, bool),
        begins=billing_days[:-1] + days_cut_off,
        ends=billing_days[1:],
    )
    _play(lives, reach, rng)
    return lives


def _draw_people(numbers: range, timeline: Timeline, rng: np.random.Generator) -> People:
    count, months = len(numbers), timeline.recorded.stop
    # Sales are brisk after the launch, settle, and peak every autumn.
    sales = (1 + 3 * np.exp(-np.arange(months) / 9)) * np.where(timeline.month_of_year[:months] >= 9, 1.25, 1)
    age = np.clip(rng.normal(42, 14, count), 20, 85)
    return People(
        number=np.asarray(numbers),
        joined=rng.choice(months, count, p=sales / sales.sum()),
        billing_day=rng.integers(1, 28, count),
        birth_year=(2024 - age).astype(np.int64),
        term=rng.choice(len(market.TERMS), count, p=[0.45, 0.33, 0.22]),
        pays_by_debit=rng.random(count) < 0.62,
        appetite=rng.normal(0, 0.4, count) - (age - 42) / 70,
        thrift=rng.normal(0, 0.8, count) - (age - 42) / 25,
    )


def _homes(shape: tuple[int, int], country: Market, rng: np.random.Generator) -> tuple[Integers, Flags]:
    has_moved = rng.random(shape) < 0.004
    homes = rng.choice(len(country.demand), (3, shape[1]), p=country.demand)
    return np.take_along_axis(homes, has_moved.cumsum(axis=0) % 3, axis=0), has_moved


def _drift(shape: tuple[int, int], memory: float, rng: np.random.Generator) -> Floats:
    """A standard normal state that keeps the share `memory` of itself each month."""
    state = rng.normal(size=shape)
    for month in range(1, shape[0]):
        state[month] = memory * state[month - 1] + np.sqrt(1 - memory**2) * state[month]
    return state


def _play(lives: Lives, reach: float, rng: np.random.Generator) -> None:
    people, count = lives.people, len(lives.people.number)
    is_active = np.zeros(count, bool)
    started, price_level = people.joined.copy(), np.ones(count)
    plan = np.digitize(people.appetite + rng.normal(0, 0.35, count), [-0.3, 0.25, 0.65])
    for month in range(lives.timeline.length):
        if month in lives.timeline.campaigns:
            arm = np.where(rng.random(count) < HOLDOUT_SHARE, HOLDOUT, OFFER)
            lives.arm[month] = np.where(is_active & (rng.random(count) < reach), arm, NOT_CHOSEN)
            lives.has_offer[month : month + OFFER_MONTHS] = lives.arm[month] == OFFER
        term_left = market.TERM_MONTHS[people.term] - (month - started)
        leaves = rng.random(count) < _chance_of_leaving(lives, month, month - started, term_left)
        returns = ~is_active & (people.joined < month) & (rng.random(count) < 0.008)
        starts = returns | (people.joined == month)
        is_active = (is_active & ~leaves) | starts
        started[starts], price_level[starts] = month, 1
        if lives.timeline.month_of_year[month] == PRICE_RISE_MONTH:
            price_level[(term_left <= 0) & ~starts] *= 1 + PRICE_RISE
        goes_up = rng.random(count) < 0.009 * np.exp(people.appetite)
        goes_down = rng.random(count) < 0.004 * np.exp(0.7 * lives.hardship[month])
        plan = np.clip(plan + (goes_up & is_active) - (goes_down & is_active), 0, len(market.PLANS) - 1)
        lives.is_active[month], lives.plan[month] = is_active, plan
        lives.fee[month] = (
            market.PLAN_FEES[plan] * (1 - market.TERM_DISCOUNTS[people.term]) * price_level
        ).round(2)


def _chance_of_leaving(lives: Lives, month: int, tenure: Integers, term_left: Integers) -> Floats:
    """On this month's billing day, given how the month before it went."""
    people, before = lives.people, max(month - 1, 0)
    prices_just_rose = 0 <= lives.timeline.month_of_year[month] - PRICE_RISE_MONTH - 1 < 2
    log_odds = (
        -5.45
        + 1.6 * lives.discontent[before]
        + 0.6 * lives.hardship[before]
        + 0.2 * people.thrift
        + 0.6 * np.exp(-np.maximum(tenure, 0) / 6)
        + np.select([term_left > 0, (term_left > -2) & (people.term > 0)], [-1.1, 0.9], 0.2)
        + 0.3 * ~people.pays_by_debit
        + 1.5 * (market.RIVAL_SHARE[lives.place[before] // market.POSTCODES_PER_REGION] - 0.3)
        + 0.35 * prices_just_rose * (term_left <= 0)
        + lives.has_offer[month] * np.where(people.thrift > -0.8, -1.1, 0.25)
    )
    chance: Floats = 1 / (1 + np.exp(-log_odds))
    return chance
