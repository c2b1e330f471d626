"""Features of one table of events by Featuretools, one training window at a time."""

import json
import sys
import time
import warnings
from pathlib import Path

import featuretools as ft
import pandas as pd
from featuretools.primitives import Count, Max, Mean, NumUnique, Sum

KEYS = ("customer_id", "happened_at")


def entity_set(events):
    frame = events.astype(dict.fromkeys(events.columns.difference(KEYS), float))
    frame["day"] = frame.happened_at.to_numpy().astype("datetime64[D]").astype("int64")
    frame["day_label"] = frame["day"]
    entities = ft.EntitySet().add_dataframe(
        frame,
        "events",
        index="event_id",
        make_index=True,
        time_index="happened_at",
        logical_types={"customer_id": "Categorical", "day_label": "Categorical"},
    )
    return entities.normalize_dataframe("events", "customers", "customer_id", make_time_index=False)


def window_features(entities, columns, cutoffs, months):
    """For `[cutoff - months, cutoff)`. A column named `is_...` gives a share, and any other is a measure."""
    parts = {"count": ("event_id", Count), "active_days": ("day_label", NumUnique)}
    for column in columns:
        if not column.startswith("is_"):
            parts |= {f"{column}_{primitive.name}": (column, primitive) for primitive in (Sum, Mean, Max)}
        elif months == 6:
            parts[f"{column}_mean"] = (column, Mean)
    if months == 12:
        parts["last_day_max"] = ("day", Max)
    events = entities["events"].ww
    features = [
        ft.Feature(events[column], parent_dataframe_name="customers", primitive=primitive).rename(
            f"{name}_{months}m"
        )
        for name, (column, primitive) in parts.items()
    ]
    return ft.calculate_feature_matrix(
        features,
        entities,
        cutoff_time=cutoffs.rename(columns={"cutoff_date": "time"}),
        training_window=f"{months} months",
        include_cutoff_time=False,
        cutoff_time_in_index=True,
    )


def feature_matrix(events, cutoffs, source):
    """Columns named as liftmart names them."""
    entities, columns = entity_set(events), events.columns.difference(KEYS)
    entities.add_last_time_indexes()
    cutoffs = cutoffs[cutoffs.customer_id.isin(events.customer_id)]
    windows = [window_features(entities, columns, cutoffs, months) for months in (1, 3, 6, 12)]
    matrix = pd.concat(windows, axis=1).astype(float)
    matrix = matrix.fillna({name: 0 for name in matrix if "_mean_" not in name and "_max_" not in name})
    today = matrix.index.get_level_values("time").to_numpy().astype("datetime64[D]").astype("int64")
    matrix["recency_days"] = today - matrix.pop("last_day_max_12m")
    matrix = matrix.add_prefix(f"{source}_").rename_axis(["customer_id", "cutoff_date"]).reset_index()
    return matrix.astype({"customer_id": str})


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folder = Path(sys.argv[1])
    orders = pd.read_parquet(folder / "orders.parquet", columns=["customer_id", "ordered_at", "amount"])
    cutoffs = pd.read_parquet(folder / "cutoffs.parquet").astype({"cutoff_date": "datetime64[ns]"})
    started = time.perf_counter()
    matrix = feature_matrix(orders.rename(columns={"ordered_at": "happened_at"}), cutoffs, "orders")
    seconds = time.perf_counter() - started
    matrix.to_parquet(folder / "featuretools.parquet")
    print(json.dumps({"seconds": seconds}))
