from datetime import date, timedelta

import pytest

from liftmart_warehouse.star.coverage import first_steady_day, last_steady_day

START = date(2025, 1, 1)


def daily(offsets, count):
    return [(START + timedelta(days=offset), count) for offset in offsets]


@pytest.mark.parametrize(
    ("days", "last"),
    [
        (daily(range(200), 50), 199),
        (daily(range(200), 50) + daily([203], 1), 199),
        (daily(range(200), 50) + daily([30_000], 5_000), 199),
        (daily(range(200), 5) + daily(range(205, 260, 6), 1), 199),
        (daily(range(200), 50) + daily(range(230, 260), 50), 259),
        (daily(range(200), 50) + daily(range(200, 230), 12), 229),
        (daily(range(0, 720, 30), 900) + daily([760], 1), 690),
        (daily([day + month * 30 for month in range(12) for day in range(3)], 300), 332),
        (daily([0, 40, 41, 130], 1), 130),
    ],
    ids=["steady", "stray", "sentinel", "booked ahead", "pause", "drop", "monthly", "billing days", "sparse"],
)
def test_the_last_steady_day(days, last):
    assert last_steady_day(days) == START + timedelta(days=last)


def test_a_few_ancient_dates_do_not_start_the_data():
    assert first_steady_day([(date(1900, 1, 1), 2), (date(1970, 1, 1), 1), *daily(range(100), 20)]) == START


def test_sparse_early_data_does():
    assert first_steady_day(daily([0, 200, 201, 202], 1)) == START
