"""Features and labels by their definitions, one customer at a time."""

import pandas as pd


def known_before(events, cutoff):
    """The latest version of each key among the rows that had happened and arrived."""
    seen = events[(events.day < cutoff) & (events.posted < cutoff)]
    return seen.sort_values("posted", kind="stable").drop_duplicates("no", keep="last")


def features_of(events, customer, cutoff, first_day, is_versioned):
    own = known_before(events, cutoff).query("id == @customer")
    found = {"recency_days": (cutoff - own.day.max()).days, "tenure_days": (cutoff - own.day.min()).days}
    if not is_versioned:
        found["active_day_share"] = own.day.nunique() / (cutoff - first_day).days
    for months in (1, 3, 6, 12):
        start = cutoff - pd.DateOffset(months=months)
        window = own[own.day >= start]
        values = {
            "count": len(window),
            "active_days": window.day.nunique(),
            "total_sum": window.total.sum(),
            "total_mean": window.total.mean(),
            "total_max": window.total.max(),
        }
        if months == 6:
            values["shop_web_share"] = (window.shop == "web").mean()
        found |= {
            f"{name}_{months}m": value if start >= first_day else None for name, value in values.items()
        }
    if found["count_6m"] is not None:
        recent, earlier = found["count_3m"], found["count_6m"] - found["count_3m"]
        found["count_trend_3m"] = (recent - earlier) / (recent + earlier) if found["count_6m"] else None
    return {f"orders_{name}": value for name, value in found.items()}
