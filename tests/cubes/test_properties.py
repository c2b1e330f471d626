"""Random questions, answered again by pandas and plain loops."""

from datetime import date, timedelta

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import liftmart

quick = settings(derandomize=True, deadline=None, max_examples=50, database=None)

MEASURES = {
    "count": len,
    "customers": lambda rows: rows["customer"].nunique(),
    "net_amount": lambda rows: rows["net_amount"].sum(),
    "avg_quantity": lambda rows: rows["quantity"].mean(),
    "price": lambda rows: rows["net_amount"].sum() / (rows["quantity"].sum() or float("nan")),
    "per_customer": lambda rows: len(rows) / (rows["customer"].nunique() or float("nan")),
    "web_count": lambda rows: (rows["channel"] == "web").sum(),
}
LEVELS = ["year", "quarter", "month", "channel", "kind", "region", "current_town", "size", "quantity"]
TIME_SLICES = {
    "year=2025": lambda rows: rows["year"] == 2025,
    "month=2025-03..2025-08": lambda rows: rows["month"].between("2025-03", "2025-08"),
    "quarter>2025-Q1": lambda rows: rows["quarter"] > "2025-Q1",
    "day<=2025-12-17": lambda rows: rows["day"] <= date(2025, 12, 17),
    "month!=2025-07": lambda rows: rows["month"] != "2025-07",
}
SLICES = TIME_SLICES | {
    "channel=o'shop": lambda rows: rows["channel"] == "o'shop",
    "region=Unknown": lambda rows: rows["region"] == "Unknown",
    "kind!=food": lambda rows: rows["kind"] != "food",
    "quantity!=2": lambda rows: rows["quantity"].fillna(0) != 2,
    "net_amount=0..45.5": lambda rows: rows["net_amount"].between(0, 45.5),
    "town>=Oak": lambda rows: rows["town"] >= "Oak",
}


def some(choices, least=0, most=2):
    return st.lists(st.sampled_from(list(choices)), min_size=least, max_size=most, unique=True)


def sliced(rows, where):
    for text in where:
        rows = rows[SLICES[text](rows)]
    return rows


def groups(rows, by):
    if not by:
        return {(): rows}
    return {plain(key): part for key, part in rows.groupby(by, dropna=False)}


def plain(values):
    return tuple(None if pd.isna(value) else value for value in values)


def numbers(values):
    return [None if pd.isna(value) else float(value) for value in values]


def cells(frame, depth):
    """By the members that are not added up."""
    found = {}
    for row in frame.to_dict("split")["data"]:
        added = row.pop() if "subtotal" in frame else 0
        found[plain(row[: depth - added])] = numbers(row[depth:])
    assert len(found) == len(frame)
    return found


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for key, values in expected.items():
        assert found[key] == pytest.approx(numbers(values), abs=1e-8), key


@quick
@given(measures=some(MEASURES, 1), by=some(LEVELS), where=some(SLICES), totals=st.booleans())
def test_cells_and_totals_are_worked_out_from_their_own_rows(shop, measures, by, where, totals):
    rows = sliced(shop.orders, where)
    expected = {
        key: [MEASURES[name](part) for name in measures]
        for depth in (range(len(by) + 1) if totals else [len(by)])
        for key, part in groups(rows, by[:depth]).items()
    }
    found = liftmart.cube("sales", shop.db).query(measures, by, where, totals=totals)
    assert_same(cells(found, len(by)), expected)


@settings(quick, max_examples=20)
@given(measure=st.sampled_from(list(MEASURES)), levels=some(LEVELS[:3] + LEVELS[4:8], 2), where=some(SLICES))
def test_a_pivot_holds_the_cells_and_both_margins(shop, measure, levels, where):
    rows, (down, across) = sliced(shop.orders, where), levels
    found = liftmart.cube("sales", shop.db).query(measure, down, where, pivot=across, totals=True)
    members = sorted(rows[across].unique())
    assert list(found.columns) == [down, *map(str, members), "Total", "subtotal"]
    expected = {}
    for key, part in (groups(rows, [down]) | {(): rows}).items():
        parts = [part[part[across] == member] for member in members]
        expected[key] = [
            *(MEASURES[measure](one) if len(one) else None for one in parts),
            MEASURES[measure](part),
        ]
    assert_same(cells(found, 1), expected)


@settings(quick, max_examples=20)
@given(by=some(LEVELS[:-1], 1), top=st.integers(1, 3))
def test_top_keeps_the_highest_members_within_each_parent(shop, by, top):
    counts = shop.orders.groupby(by).size().rename("count").reset_index()
    ranked = counts.sort_values([*by[:-1], "count", by[-1]], ascending=[*[True] * len(by[:-1]), False, True])
    expected = ranked.groupby(by[:-1]).head(top) if by[:-1] else ranked.head(top)
    found = liftmart.cube("sales", shop.db).query("count", by, top=top)
    assert found.to_numpy().tolist() == expected.to_numpy().tolist()


def calendar(shop, first):
    days = pd.Series([first + timedelta(step) for step in range((shop.as_of - first).days)])
    return shop.with_time_levels(pd.DataFrame(index=days.index), days)


def moved_on(shop, rows, grain):
    step = pd.DateOffset(**{"months": 3} if grain == "quarter" else {f"{grain}s": 1})
    return shop.with_time_levels(rows, (pd.to_datetime(rows["day"]) + step).dt.date)


@settings(quick, max_examples=30)
@given(
    grain=st.sampled_from(["year", "quarter", "month", "week"]),
    other=some(["kind", "region"], 0, 1),
    where=some(SLICES),
)
def test_change_is_against_the_previous_calendar_period(shop, grain, other, where):
    by, dated = [grain, *other], [text for text in where if text in TIME_SLICES]
    days = calendar(shop, shop.first)
    now, before = (
        sliced(rows, where).groupby(by).size().to_frame().reset_index()
        for rows in (shop.orders, moved_on(shop, shop.orders, grain))
    )
    now, before = ({tuple(row[:-1]): row[-1] for row in side.to_numpy().tolist()} for side in (now, before))
    covered, covered_before = (
        set(sliced(rows, dated)[grain]) for rows in (days, moved_on(shop, days, grain))
    )
    expected = {}
    for key in {*now, *(key for key in before if key[0] in covered)}:
        count, previous = now.get(key, 0), before.get(key, 0 if key[0] in covered_before else None)
        change = None if previous is None else count - previous
        expected[key] = [count, previous, change, change / previous if previous else None]
    assert_same(
        cells(liftmart.cube("sales", shop.db).query("count", by, where, change=True), len(by)), expected
    )


def subscription_figures(contracts, days):
    last = max(days)
    real = [row for row in contracts if pd.isna(row["until"]) or row["until"] > row["from"]]
    running = [row for row in real if row["from"] <= last and (pd.isna(row["until"]) or row["until"] > last)]
    subscribers = len({row["customer"] for row in running})
    return [
        subscribers,
        len(running),
        sum(row["from"] in days for row in real),
        sum(row["until"] in days for row in real),
        sum(row["fee"] for row in running),
        sum(row["fee"] for row in running) / subscribers if subscribers else None,
        max((row["fee"] for row in running), default=None),
    ]


@settings(quick, max_examples=25)
@given(by=some(["year", "quarter", "month", "week", "plan"], 0, 3), where=some(TIME_SLICES))
def test_subscriptions_are_counted_on_the_last_day_of_every_cell_and_total(shop, by, where):
    days = sliced(calendar(shop, min(shop.contracts["from"])), where)
    grid = pd.concat([days.assign(plan="basic"), days.assign(plan="plus")])
    contracts, expected = shop.contracts.to_dict("records"), {}
    for depth in range(len(by) + 1):
        for key, part in groups(grid, by[:depth]).items():
            plans = set(part["plan"])
            figures = subscription_figures(
                [row for row in contracts if row["plan"] in plans], set(part["day"])
            )
            if any(figures) or not key:
                expected[key] = figures
    measures = ["subscribers", "subscriptions", "started", "ended", "fee", "arpu", "dearest"]
    found = liftmart.cube("contracts", shop.db).query(measures, by, where, totals=True)
    assert_same(cells(found, len(by)), expected)
