"""Which value of a two-class column is the event. Loads no heavy library."""

import re
from collections.abc import Iterable

_CONVENTIONS = (("yes", "no"), ("true", "false"), ("1", "0"), ("1", "-1"), ("y", "n"), ("t", "f"))
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


def normalise_label(value: object) -> str:
    """The trimmed lower-case text of a label, with 1.0 as "1". A missing value gives ""."""
    text = str(value).strip().lower()
    if not isinstance(value, str) and text in ("none", "nan", "<na>", "nat"):
        return ""
    whole = _WHOLE_NUMBER.fullmatch(text)
    return str(int(whole[1])) if whole else text


def infer_positive(values: Iterable[object]) -> str | None:
    """The normalised positive label of yes/no, y/n, true/false, t/f, 1/0 or 1/-1 values, else None.

    Blanks are ignored. One class is enough to tell the convention: "No" alone gives "yes".
    """
    labels: set[str] = set()
    for value in values:
        if label := normalise_label(value):
            labels.add(label)
        if len(labels) > 2:
            return None
    return next((pair[0] for pair in _CONVENTIONS if labels and labels <= set(pair)), None)
