import numpy as np
import pandas as pd
import pytest

from tests.features.slow_features import features_of, known_before
from tests.projects import build, frame, write_project

CONFIG = """
as_of = {as_of}

[sources.orders]
role = "events"
path = "orders*.csv"
customer = "id"
time = "day"
measures = ["total"]
categories = ["shop"]
regular = false
overwritten = "replace"
{versions}

[targets.spend]
kind = "amount"
source = "orders"
measure = "total"
horizon = "2 months"
active_within = "3 months"
"""
VERSIONS = 'key = "no"\narrived = "posted"'
FIRST_DAY = pd.Timestamp("2024-01-01")
EVERYTHING = "from marts.candidates_spend order by cutoff_date, customer_id"


def random_events(seed, *, is_versioned, start=FIRST_DAY, days=440, count=260, first_number=0):
    random = np.random.default_rng(seed)
    events = pd.DataFrame(
        {
            "id": random.choice(list("abcdefgh"), count),
            "day": start + pd.to_timedelta([0, *random.integers(0, days, count - 1)], "D"),
            "no": np.arange(count) + first_number,
            "total": np.where(random.random(count) < 0.1, np.nan, random.integers(-500, 9000, count) / 100),
            "shop": random.choice(["web", "till"], count),
        }
    )
    if not is_versioned:
        return events.assign(posted=events.day)
    events["posted"] = events.day + pd.to_timedelta(random.choice([0, 2, 45], count), "D")
    fixes = events.sample(count // 5, random_state=seed)
    fixes = fixes.assign(total=fixes.total + 1, posted=fixes.posted + pd.Timedelta(days=33))
    return pd.concat([events, fixes], ignore_index=True)


def run(folder, files, as_of, is_versioned, **request):
    config = CONFIG.format(as_of=as_of, versions=VERSIONS * is_versioned)
    build(write_project(folder, config, files), "marts.training_spend", **request)
    return frame(folder, EVERYTHING)


@pytest.mark.parametrize(
    ("as_of", "is_versioned"), [("2025-03-01", False), ("2025-03-31", False), ("2025-03-10", True)]
)
def test_features_and_labels_match_their_definitions(tmp_path, as_of, is_versioned):
    events = random_events(1, is_versioned=is_versioned)
    found = run(tmp_path, {"orders.csv": events}, as_of, is_versioned)
    cutoffs = [*pd.date_range("2024-04-01", "2025-01-01", freq="MS"), pd.Timestamp(as_of)]
    members = [
        (cutoff, customer)
        for cutoff in cutoffs
        for known in [known_before(events, cutoff)]
        for customer in sorted(set(known.id[known.day >= cutoff - pd.DateOffset(months=3)]))
    ]
    assert list(zip(found.cutoff_date, found.customer_id, strict=True)) == members
    expected = pd.DataFrame(
        [features_of(events, customer, cutoff, FIRST_DAY, is_versioned) for cutoff, customer in members]
    )
    pd.testing.assert_frame_equal(found[expected.columns].astype(float), expected.astype(float), atol=1e-6)

    final = known_before(events, pd.Timestamp("2100-01-01"))
    training = frame(tmp_path, "select customer_id, cutoff_date, label from marts.training_spend")
    assert set(training.cutoff_date) == set(cutoffs[:-1])
    for customer, cutoff, label in training.itertuples(index=False):
        window = final[
            (final.id == customer) & (final.day >= cutoff) & (final.day < cutoff + pd.DateOffset(months=2))
        ]
        assert label == pytest.approx(window.total.sum())


@pytest.mark.parametrize(("seed", "is_versioned"), [(2, False), (3, True), (4, True)])
def test_adding_changing_or_deleting_later_rows_changes_no_earlier_feature(tmp_path, seed, is_versioned):
    random, events = np.random.default_rng(seed), random_events(seed, is_versioned=is_versioned)
    turn = pd.Timestamp("2024-08-01") + pd.DateOffset(months=int(random.integers(4)))
    before = run(tmp_path / "before", {"orders.csv": events}, "2025-03-01", is_versioned)

    is_later = events.posted >= turn
    changed = events[is_later].sample(frac=0.6, random_state=seed).assign(total=7.77, shop="phone")
    added = random_events(seed + 10, is_versioned=is_versioned, start=turn, days=90, first_number=1000)
    altered = pd.concat(
        [events[~is_later], changed, added.assign(shop="kiosk", id=added.id.replace("a", "new"))]
    )
    after = run(tmp_path / "after", {"orders.csv": altered}, "2025-03-01", is_versioned)

    pd.testing.assert_frame_equal(before[before.cutoff_date <= turn], after[after.cutoff_date <= turn])
    assert not before[before.cutoff_date > turn].equals(after[after.cutoff_date > turn])


@pytest.mark.parametrize(("seed", "is_versioned"), [(5, False), (6, True)])
def test_loading_piece_by_piece_in_any_order_equals_a_full_refresh(tmp_path, seed, is_versioned):
    events = random_events(seed, is_versioned=is_versioned)
    pieces = [
        (f"orders_{quarter}.csv", part) for quarter, part in events.groupby(events.posted.dt.to_period("Q"))
    ]
    order = np.random.default_rng(seed).permutation(len(pieces))
    for batch in np.array_split(order, 3):
        run(tmp_path, dict(pieces[index] for index in batch), "2025-03-01", is_versioned)
    name, part = pieces[2]
    run(tmp_path, {name: part.assign(total=part.total * 2).iloc[3:]}, "2025-03-01", is_versioned)

    queries = [EVERYTHING, "from marts.training_spend order by all", "from core.fct_orders order by all"]
    piecewise = [frame(tmp_path, query) for query in queries]
    run(tmp_path, {}, "2025-03-01", is_versioned, full_refresh=True)
    for query, table in zip(queries, piecewise, strict=True):
        pd.testing.assert_frame_equal(table, frame(tmp_path, query))
