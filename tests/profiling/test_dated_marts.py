import pytest

from liftmart_marts.profiling import plan
from tests.features.test_point_in_time import random_events, run
from tests.projects import build, frame


def test_a_sampled_profile_of_a_dated_mart_still_counts_every_row(tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "_MOST_JOINED_ROWS", 20)
    run(tmp_path, {"orders.csv": random_events(1, is_versioned=False)}, "2025-03-01", False)
    build(tmp_path, "profile.columns")
    mart = frame(tmp_path, "from marts.training_spend")
    found = frame(
        tmp_path, "from profile.columns where table_name = 'marts.training_spend' and kind = 'number'"
    )
    assert len(found) > 20
    assert found.is_sampled.all()
    for column in found.itertuples():
        values = mart[column.column_name].astype(float)
        assert (column.row_count, column.count, column.distinct_count) == (
            len(mart),
            values.count(),
            values.nunique(),
        )
        expected = values.agg(["min", "max", "mean", "var"]).tolist()
        assert [column.min, column.max, column.mean, column.variance] == pytest.approx(expected, nan_ok=True)
