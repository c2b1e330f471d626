"""Deciding from the data which candidates become features: no ids, no constants and no leaks."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from liftmart_marts.targets.candidates import Candidate, candidates, with_features
from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.building import Build, Catalog, FrameTable, Note
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.templates import render

if TYPE_CHECKING:
    import pandas as pd

Verdict = tuple[str, str | None, float | None]
"""A status, its reason and a strength."""

_COLUMNS = ["feature", "source", "header", "status", "reason", "strength"]
_ROWS_THAT_SHOW_AN_ID = 50
_MOST_SCREENED_ROWS = 100_000


def screen_table(config: Config, target: Target) -> FrameTable:
    blank = Catalog()
    candidates(blank, config, target)
    return FrameTable(
        name=f"marts.screen_{target.name}",
        description=f"One row per column considered for {target.name}: whether the models get it and, if not, why.",
        reads=frozenset([f"marts.candidates_{target.name}", f"marts.labels_{target.name}", *blank.asked]),
        settings=(target.include, target.exclude, target.seed),
        compute=partial(_screen, target),
        types={"strength": "double"},
        column_descriptions={
            "header": "The column that the feature is, or is made from, as its file spells it.",
            "status": "used, suspect (used, but it predicts suspiciously well), leak or left_out.",
            "strength": "How well it alone predicts the target: a held-out AUC, or a rank correlation.",
        },
    )


def used_features(catalog: Catalog, target: Target) -> list[str]:
    query = f"select feature from marts.screen_{target.name} where status in ('used', 'suspect')"
    return [name for (name,) in catalog.rows(query)]


def read_features(
    build: Build, target: Target, rows: str, names: Sequence[str], order: str
) -> "pd.DataFrame":
    """Some rows with their features. As a table, their number is known, and each join is built on their side."""
    db = build.db
    db.execute(f"create or replace temp table chosen_rows as\n{rows}")
    frame = db.execute(
        f"from ({with_features(build, target, 'from chosen_rows', names)}) order by {order}"
    ).df()
    assert db.execute("select count(*) from chosen_rows").fetchall() == [(len(frame),)], (
        "a join changed the rows"
    )
    db.execute("drop table chosen_rows")
    return frame


def read_sample(
    build: Build, target: Target, features: Sequence[str], most: int, extras: Mapping[str, str] | None = None
) -> "pd.DataFrame":
    rows = render("features/sample.sql", target=target, most=most, extras=extras or {})
    return read_features(build, target, rows, features, "cutoff_date, customer_id")


def _screen(target: Target, build: Build) -> "pd.DataFrame":
    import pandas as pd

    found = candidates(build.catalog, build.project.config, target)
    examined = [candidate for candidate in found if not (candidate.ruled_out or candidate.is_generated)]
    verdicts = _examine(build, target, examined)
    verdicts |= {c.name: ("left_out", c.ruled_out, None) for c in found if c.ruled_out}
    rows = [(c.name, c.source, c.header or None, *verdicts.get(c.name, ("used", None, None))) for c in found]
    table = pd.DataFrame(rows, columns=_COLUMNS)
    build.notes.extend(_notes(target, table))
    return table


def _examine(build: Build, target: Target, examined: list[Candidate]) -> dict[str, Verdict]:
    if not examined:
        return {}
    from liftmart_analytics.leaks import screen_leaks

    sample = read_sample(build, target, [candidate.name for candidate in examined], _MOST_SCREENED_ROWS)
    verdicts: dict[str, Verdict] = {}
    if sample.empty:
        return verdicts
    customers = sample.drop_duplicates("customer_id")
    for candidate in examined:
        if sample[candidate.name].nunique(dropna=False) == 1:
            verdicts[candidate.name] = ("left_out", "constant", None)
    doubtful = {c.name: c for c in examined if c.may_leak and c.name not in verdicts}
    label = sample["label"].to_numpy(float)
    findings = screen_leaks(sample[list(doubtful)], label, is_binary(build.catalog, target), target.seed)
    for name, strength, evidence, verdict in findings[
        ["column", "strength", "evidence", "verdict"]
    ].to_numpy():
        if verdict == "ok":
            verdicts[name] = ("used", None, strength)
        elif doubtful[name].is_included:
            verdicts[name] = ("used", f"listed in include; {evidence}", strength)
        else:
            verdicts[name] = (verdict, evidence, strength)
    for candidate in examined:
        if not candidate.is_included and _numbers_rows(customers[candidate.name], customers["_weight"].sum()):
            verdicts[candidate.name] = ("left_out", "an id", None)
    return verdicts


def _numbers_rows(column: "pd.Series", customer_count: float) -> bool:
    """Whether a column only tells customers apart: text that hardly repeats, or a running number."""
    values = column.dropna()
    if len(values) < max(_ROWS_THAT_SHOW_AN_ID, len(column) / 2):
        return False
    if values.dtype.kind in "iu":
        return bool(values.is_unique and int(values.max()) - int(values.min()) < 1.5 * customer_count)
    return bool(values.dtype.kind == "O" and values.nunique() > 0.95 * len(values))


def _notes(target: Target, table: "pd.DataFrame") -> list[Note]:
    notes = []
    table = table.assign(header=table.header.fillna(table.feature))
    for row in table[table.status == "leak"].itertuples():
        notes.append(
            Note(
                f'{target.name}: "{row.header}" is left out as a leak: {row.reason}. '
                "If it was known before the outcome, list it in include.",
                "warning",
            )
        )
    for row in table[table.status == "suspect"].itertuples():
        notes.append(
            Note(
                f'{target.name}: "{row.header}" is a suspect: {row.reason}. '
                "Was it known before the outcome? If not, list it in exclude.",
                "warning",
            )
        )
    others = table[(table.status == "left_out") & (table.reason != f"it is the label of {target.name}")]
    for reason, pairs in groupby(
        sorted(zip(others.reason, others.header, strict=True)), key=lambda pair: pair[0]
    ):
        headers = list(dict.fromkeys(header for _, header in pairs))
        more = f" and {len(headers) - 20} more" if len(headers) > 20 else ""
        notes.append(Note(f"{target.name}: left out {', '.join(headers[:20])}{more} ({reason})."))
    return notes
