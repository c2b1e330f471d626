"""How a file's headers become names in the warehouse, and how names and text are written in SQL."""

import re
import unicodedata
from collections.abc import Container

UNKNOWN = "Unknown"
"""The member that holds facts with no customer or no lookup key, so that joins keep totals whole."""

_WORD_STARTS = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# In `CUSTOMERID` nothing shows where a word starts, and `PAID` or `VALID` must not pass for an id.
_IDENTIFIED = (
    "customer|cust|client|account|acct|member|subscriber|user|household|person|employee|contact|contract"
    "|subscription|policy|order|invoice|transaction|payment|product|item|store|campaign|session|event|record"
)
_ID_NAME = re.compile(rf"(^|_|{_IDENTIFIED})(id|uuid|guid)$|^(row_?(number|num|no|id)|index|unnamed_\d+)$")


def snake_case(header: str) -> str:
    """`Customer ID` and `customerID` give `customer_id`. Accents and other scripts are kept."""
    text = _WORD_STARTS.sub("_", unicodedata.normalize("NFKC", header)).lower()
    # Category M holds the vowel signs of Indic and Thai scripts, which `\w` would drop.
    kept = "".join(char if unicodedata.category(char)[0] in "LNM" else " " for char in text)
    return "_".join(kept.split()) or "column"


def match_key(header: str) -> str:
    """Equal for headers that differ only in case, spaces or punctuation."""
    return snake_case(header).replace("_", "")


def is_id_name(name: str) -> bool:
    """Whether a snake_case name says that its column only identifies something."""
    return bool(_ID_NAME.search(name))


def free_name(name: str, taken: Container[str], prefix: str = "") -> str:
    """The name itself if it is free, else the name behind `prefix`, else that with a number."""
    if name in taken and prefix:
        name = f"{prefix}_{name}"
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def identifier(name: str) -> str:
    """A name as SQL, whatever it holds."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    """A value as a SQL string, for the places where DuckDB takes no bound parameter."""
    return "null" if value is None else "'" + str(value).replace("'", "''") + "'"
