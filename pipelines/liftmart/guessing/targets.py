"""What to predict."""

import re
from collections.abc import Mapping, Sequence

from liftmart.guessing.proposal import Hints, Section
from liftmart.guessing.tables import Column, Table, words
from liftmart_analytics.labels import infer_positive, normalise_label
from liftmart_warehouse.errors import ProjectError

_OUTCOMES = (
    "churn(ed|er)?|attrition|attrited|exited|abandono|abwanderung",
    "target|label|y",
    "cancell?ed|lapsed|left|defected|gekundigt|resilie|baja",
    "response|responded|responder|converted|conversion|outcome|class",
)
"""The likeliest first."""
_ANY_AMOUNT = ("target", "y")
_PURCHASES = words("orders? purchases? transactions? sales invoices? retail")
_MOST_CLASSES = 10


def guess_label(tables: Sequence[Table], excluded: Sequence[Column]) -> tuple[Table, Column] | None:
    for outcome in _OUTCOMES:
        header = re.compile(
            rf"(is|has|did|will|customer)?({outcome})(flag|value|label|status|ind|yn|\d+[dm]?)?"
        )
        found = [
            (table, column)
            for table in tables
            for column in table.columns
            if header.fullmatch(column.plain.replace("_", ""))
            and column not in excluded
            and not column.is_time
            and (len(_classes(column)) == 2 or (column.plain in _ANY_AMOUNT and _is_amount(column)))
        ]
        if found:
            return max(found, key=lambda pair: (pair[1].is_flag, pair[1].is_number))
    return None


def column_target(table: Table, column: Column, hints: Hints) -> Section:
    where = f'"{column.header}" in {table.label}'
    if column in table.personal:
        raise ProjectError(f"{where} looks personal, so it cannot be the target. Name another with --target.")
    classes = _classes(column)
    if len(classes) < 2:
        held = f'only "{next(iter(classes.values()))}"' if classes else "no value"
        raise ProjectError(f"{where} holds {held}, so there is nothing to learn. Name another with --target.")
    name = "_".join(re.findall("[a-z][a-z0-9]*", column.plain)) or "target"
    section = Section(name, {"kind": "column", "column": column.header})
    if not hints.target:
        section.remarks.append("Guessed from the column's name. --target names another.")
    if hints.positive is None and _is_amount(column):
        section.remarks.append("It holds many different numbers, so it is predicted as an amount.")
        return section
    section.settings["positive"] = _positive(classes, where, hints)
    if len(classes) > 2:
        section.remarks.append("Every other value counts as negative, and a blank as unknown.")
    return section


def _classes(column: Column) -> dict[str, str]:
    """Each label in its normal form, with a spelling that the file uses."""
    labels = {normalise_label(value): value for value in sorted(column.values.sample, reverse=True)}
    return {label: label if column.is_number else labels[label] for label in sorted(labels)}


def _is_amount(column: Column) -> bool:
    return column.is_number and column.values.distinct > _MOST_CLASSES


def _positive(classes: Mapping[str, str], where: str, hints: Hints) -> str:
    spellings = list(classes.values())
    listed = ", ".join(f'"{value}"' for value in spellings[:12]) + (", ..." if spellings[12:] else "")
    positive = infer_positive(classes) if hints.positive is None else hints.positive
    if positive is None and hints.ask and len(classes) <= _MOST_CLASSES:
        positive = hints.ask(f"Which value of {where} do you want to predict?", spellings)
    if positive is None:
        raise ProjectError(f"{where} holds {listed}. Say which to predict with --positive VALUE.")
    if normalise_label(positive) not in classes:
        raise ProjectError(f'--positive: {where} is never "{positive}". It holds {listed}.')
    return classes[normalise_label(positive)]


def dated_target(sources: Mapping[Table, Section]) -> Section | None:
    """Cancellation if there are subscriptions, and otherwise the lapse of purchases or other events."""
    remark = "No column looks like an outcome, so this is proposed. Set the periods to suit your business."
    for source in sources.values():
        if source.settings["role"] == "subscriptions":
            return Section(
                "churn", {"kind": "cancellation", "source": source.name, "horizon": "2 months"}, [remark]
            )
    events = [table for table, source in sources.items() if source.settings["role"] == "events"]
    if not events:
        return None
    table = max(events, key=lambda table: (table.is_called(_PURCHASES), table.row_count))
    time = table.find(str(sources[table].settings["time"]))
    assert time
    # A backtest needs the look-back, one horizon to learn from and one to be judged on.
    for horizon, lookback in ((3, 6), (2, 4), (1, 2), (1, 1)):
        if time.months >= lookback + 2 * horizon:
            periods = {"horizon": _months(horizon), "active_within": _months(lookback)}
            return Section("lapse", {"kind": "inactivity", "source": table.name, **periods}, [remark])
    return None


def _months(count: int) -> str:
    return f"{count} month{'s' * (count > 1)}"
