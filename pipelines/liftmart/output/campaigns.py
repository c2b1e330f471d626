"""Campaigns in a terminal: a draw before anything is sent, and a readout afterwards."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import click

from liftmart.printing import print_rows, printable
from liftmart_marts.records import Record

if TYPE_CHECKING:
    from liftmart_marts.campaigns.drawing import Draw


_DECILE_COLUMNS = [
    "decile",
    "arm",
    "treated_count",
    "control_count",
    "mean",
    "control_mean",
    "effect",
    "low",
    "high",
]


def say(text: str, output_format: str = "table") -> None:
    """Beside CSV or JSON, sentences go to standard error."""
    click.echo(printable(text), err=output_format != "table")


def print_rules(first: str, count: int, removed: Sequence[tuple[str, int]], output_format: str) -> None:
    rows: list[tuple[str, int | None, int]] = [(first, None, count)]
    for rule, taken in removed:
        rows.append((rule, taken, rows[-1][2] - taken))
    print_rows(["rule", "removed", "remaining"], rows, output_format)
    say("", output_format)


def describe_draw(drawn: "Draw", *, is_loss: bool) -> Iterator[str]:
    yield from drawn.notes
    record, members = drawn.record, drawn.members
    if members.empty:
        yield "Contact nobody: no eligible customer is expected to be worth it. No campaign was created."
        return
    yield (
        f"{record['campaign']} starts on {record['start_date']} with the top {len(members):,} by "
        f"{record['ranked_by']}: {record['treated_count']:,} to contact, and {record['control_count']:,} "
        "held out as the control group."
    )
    if drawn.target.economics:
        contacted = members[~members["is_control"]]
        yield (
            f"On the stated economics it costs {contacted['cost'].sum():,.0f}, for a projected profit of "
            f"{contacted['expected_profit'].sum():,.0f}."
        )
    yield from _describe_design(drawn, is_loss)
    yield "Model {model} ({model_id}), data version {data_version}, seed {seed}.".format_map(record)


def _describe_design(drawn: "Draw", is_loss: bool) -> Iterator[str]:
    binary, expected = drawn.is_binary, drawn.members["score"].mean()
    smallest = drawn.record["detectable_effect"]
    if not drawn.record["control_count"]:
        yield "Warning: with no control group, no readout can detect what this campaign changed."
        return
    if smallest is None:
        yield (
            "Warning: this design is too small to detect any effect, however large, on an expected "
            f"{_level(expected, binary)}. Raise --size or --control."
        )
        return
    changed = expected - smallest if is_loss else expected + smallest
    yield (
        f"The smallest effect that this design can detect is {_change(smallest, binary)}: from an expected "
        f"{_level(expected, binary)} to {_level(changed, binary)} (95% confidence, 80% power)."
    )
    if drawn.target.economics and (assumed := expected * drawn.target.economics.save_rate) < smallest:
        yield (
            f"Warning: the assumed save rate would give {_change(assumed, binary)}, which the readout may "
            "well miss. Raise --size or --control."
        )


def print_readout(records: list[Record], output_format: str) -> None:
    if output_format != "table":
        print_rows(list(records[0]), [list(record.values()) for record in records], output_format)
        return
    is_drawn = any(record["is_primary"] for record in records)
    for _, group in groupby(records, key=lambda record: (record["source"], record["target"])):
        rows = list(group)
        first, deciles = rows[0], [row for row in rows if row["decile"]]
        is_aside = is_drawn and not first["is_primary"]
        heading = f"{first['campaign']} ({first['source']}): {first['target']}" + (
            ", a side effect" * is_aside
        )
        click.secho(printable(heading), bold=True)
        for row in rows[: len(rows) - len(deciles)]:
            for line in _describe_arm(row):
                say(line)
        if first["is_as_designed"]:
            say("The arms' sizes fit the design.")
        if first["note"]:
            say(first["note"])
        if deciles and not is_aside:
            say("")
            columns = [*_DECILE_COLUMNS, "saved", *_margins(first), "verdict"]
            print_rows(columns, [[row[name] for name in columns] for row in deciles])
        say("")


def _margins(row: Record) -> list[str]:
    return [name for name in ("observed_margin", "projected_margin") if row[name] is not None]


def _describe_arm(row: Record) -> Iterator[str]:
    if row["mean"] is None:
        return
    binary = row["is_binary"]
    yield f"{row['arm']}: {row['verdict'] or 'so far'}"
    yield (
        f"  {'Rate' if binary else 'Mean'}: {_level(row['mean'], binary)} of {row['treated_count']:,} customers "
        + _between(
            *(None if row[end] is None else _level(row[end], binary) for end in ("mean_low", "mean_high"))
        )
    )
    if row["effect"] is None:
        return
    yield f"  Control: {_level(row['control_mean'], binary)} of {row['control_count']:,} customers"
    ends = (None if row[end] is None else _change(row[end], binary, "+") for end in ("low", "high"))
    p_value = "" if row["p_value"] is None else f", p = {row['p_value']:.2g}"
    yield f"  Effect: {_change(row['effect'], binary, '+')} {_between(*ends)}{p_value}"
    lower = row["goal"] == "lower"
    labels = {
        "saved": ("Customers saved" if lower else "Extra responses") if binary else "Amount gained, observed",
        "observed_margin": "Observed margin, net of costs",
        "projected_margin": "Projected margin, from the stated value, net of costs",
    }
    for name in ("saved", *_margins(row)):
        totals = (None if row[end] is None else f"{row[end]:,.0f}" for end in (f"{name}_low", f"{name}_high"))
        yield f"  {labels[name]}: {row[name]:,.0f} {_between(*totals)}"


def _between(low: str | None, high: str | None) -> str:
    return "(no interval)" if low is None else f"(95% interval {low.removesuffix(' points')} to {high})"


def _level(value: float, is_binary: bool) -> str:
    return f"{value:.2%}" if is_binary else f"{value:,.{2 if abs(value) >= 100 else 4}f}"


def _change(value: float, is_binary: bool, sign: str = "") -> str:
    return (
        f"{100 * value:{sign}.2f} points"
        if is_binary
        else f"{value:{sign},.{2 if abs(value) >= 100 else 4}f}"
    )
