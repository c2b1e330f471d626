"""The 21 features of benchmarks/features.py by Featuretools, one training window at a time."""

import json
import sys
import time
import warnings
from pathlib import Path

import featuretools as ft
import pandas as pd
from featuretools.primitives import Count, Max, Mean, NumUnique, Sum

NULL_WHEN_EMPTY = ("amount_mean", "amount_max")


def entity_set(orders):
    frame = orders[["customer_id", "ordered_at", "amount"]].astype({"amount": float})
    frame["day"] = frame.ordered_at.to_numpy().astype("datetime64[D]").astype("int64")
    frame["day_label"] = frame["day"]
    entities = ft.EntitySet().add_dataframe(
        frame,
        "orders",
        index="order_id",
        make_index=True,
        time_index="ordered_at",
        logical_types={"customer_id": "Categorical", "day_label": "Categorical"},
    )
    return entities.normalize_dataframe("orders", "customers", "customer_id", make_time_index=False)


def window_features(entities, cutoffs, months):
    """Columns named as liftmart names them, for `[cutoff - months, cutoff)`."""
    orders = entities["orders"].ww
    parts = {
        "count": ("order_id", Count),
        "active_days": ("day_label", NumUnique),
        "amount_sum": ("amount", Sum),
        "amount_mean": ("amount", Mean),
        "amount_max": ("amount", Max),
    } | ({"last_day": ("day", Max)} if months == 12 else {})
    features = [
        ft.Feature(orders[column], parent_dataframe_name="customers", primitive=primitive).rename(
            f"orders_{name}_{months}m"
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


def feature_matrix(orders, cutoffs):
    entities = entity_set(orders)
    entities.add_last_time_indexes()
    matrix = pd.concat([window_features(entities, cutoffs, months) for months in (1, 3, 6, 12)], axis=1)
    matrix = matrix.astype(float).rename_axis(["customer_id", "cutoff_date"]).reset_index()
    today = matrix.cutoff_date.to_numpy().astype("datetime64[D]").astype("int64")
    matrix["orders_recency_days"] = today - matrix.pop("orders_last_day_12m")
    counts = [
        name
        for name in matrix
        if name.startswith("orders_") and name[7:].rpartition("_")[0] not in NULL_WHEN_EMPTY
    ]
    return matrix.fillna(dict.fromkeys(counts, 0)).astype({"customer_id": str})


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    folder = Path(sys.argv[1])
    orders = pd.read_parquet(folder / "orders.parquet")
    cutoffs = pd.read_parquet(folder / "cutoffs.parquet").astype({"cutoff_date": "datetime64[ns]"})
    started = time.perf_counter()
    matrix = feature_matrix(orders, cutoffs)
    seconds = time.perf_counter() - started
    matrix.to_parquet(folder / "featuretools.parquet")
    print(json.dumps({"seconds": seconds}))
