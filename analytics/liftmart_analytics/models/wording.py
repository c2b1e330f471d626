"""Values as a person would write them."""

import numpy as np


def number_text(value: float, kind: str) -> str:
    """`value` is what `as_numbers` gives for a column of this kind."""
    if kind == "date":
        return str(np.datetime64(int(np.floor(value)), "D"))
    if kind == "boolean":
        return "yes" if value else "no"
    text = f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) >= 1 else f"{value + 0:.3g}"
    # Years and short codes read badly with a separator.
    text = text if abs(value) >= 10_000 else text.replace(",", "")
    return f"{text} days" if kind == "duration" else text


def plain_name(feature: str) -> str:
    return feature.replace("_", " ")
