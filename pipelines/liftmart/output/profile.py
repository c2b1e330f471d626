"""A profile as a person reads it in a terminal."""

import math
from collections.abc import Mapping, Sequence

import click

from liftmart.printing import print_rows, printable
from liftmart_marts.records import Record, grouped

_BAR_WIDTH = 30
_VALUES_SHOWN = 10
_LONGEST_VALUE = 40
_PAIRS_SHOWN = 10


def print_profile(tables: Mapping[str, Sequence[Record]]) -> None:
    columns = tables["columns"]
    click.echo(f"{columns[0]['row_count']:,} rows, {len(columns):,} columns")
    if sampled := next((column for column in columns if column["is_sampled"]), None):
        click.echo(f"Shapes come from a sample of {sampled['studied_row_count']:,} rows.")
    histograms, frequencies = (grouped(tables[part], "column_name") for part in ("histograms", "frequencies"))
    for column in columns:
        name = column["column_name"]
        click.echo(f"\n{click.style(printable(name), bold=True)}  ({column['kind']})")
        click.echo("\n".join(f"  {line}" for line in _summary(column)))
        if name in frequencies and (column["kind"] != "number" or column["distinct_count"] <= _VALUES_SHOWN):
            _print_values(column, frequencies[name])
        elif name in histograms:
            _print_bars("class", [(_span(row), row) for row in histograms[name]])
    pairs = [pair for pair in tables["correlations"] if pair["correlation"] is not None]
    if pairs:
        click.echo("\nStrongest correlations")
        strongest = sorted(pairs, key=lambda pair: -abs(pair["correlation"]))[:_PAIRS_SHOWN]
        names = ["column_name", "other_column_name", "correlation", "count"]
        print_rows(names, [[pair[name] for name in names] for pair in strongest])


def _summary(column: Record) -> list[str]:
    def figures(*names: str) -> str:
        known = [name for name in names if column[name] is not None]
        return "  ".join(f"{name.replace('_', ' ')} {_number(column[name])}" for name in known)

    counts = f"{column['count']:,} values  {column['missing_count']:,} missing  {column['distinct_count']:,} distinct"
    lines = [counts + (f"  {column['infinite_count']:,} infinite" if column["infinite_count"] else "")]
    if column["kind"] == "number":
        lines.append(figures("mean", "variance", "sd", "skewness", "kurtosis"))
        lines.append(figures("min", "p05", "p25", "median", "p75", "p95", "max"))
    if column["within_1sd"] is not None and column["sd"]:
        observed, normal, least = (
            " ".join(f"{column[f'{name}_{r}sd']:.1%}" for r in (1, 2, 3))
            for name in ("within", "normal", "chebyshev")
        )
        lines.append(f"within 1, 2, 3 sd {observed}  (normal {normal}; at least {least})")
    if column["outlier_count"]:
        lines.append(f"possible outliers, beyond 3 sd: {column['outlier_count']:,}")
    if column["earliest"]:
        lines.append(f"from {column['earliest']} to {column['latest']}".replace(" 00:00:00", ""))
    lines.append(figures("gini", "relative_gini", "entropy", "relative_entropy"))
    lines.append(figures("target_correlation", "target_association"))
    return [line for line in lines if line]


def _print_values(column: Record, rows: Sequence[Record]) -> None:
    shown, rest = list(rows[:_VALUES_SHOWN]), rows[_VALUES_SHOWN:]
    if column["kind"] == "number":
        shown.sort(key=lambda row: float(row["value"]))
    bars = [(_shortened(row["value"]), row) for row in shown]
    if rest:
        total = {name: sum(row[name] for row in rest) for name in ("count", "relative_frequency")}
        bars.append(("(all others)", {**total, "target_mean": None, "is_other": True}))
    _print_bars("value", bars)


def _print_bars(title: str, bars: Sequence[tuple[str, Record]]) -> None:
    # All the others together would dwarf every bar.
    heights = [0 if row.get("is_other") else row["count"] for _, row in bars]
    has_target = any(row["target_mean"] is not None for _, row in bars)
    rows = [
        [
            f"  {label}",
            row["count"],
            f"{row['relative_frequency']:6.1%}",
            *[row["target_mean"]] * has_target,
            "#" * math.ceil(_BAR_WIDTH * height / max(heights)),
        ]
        for (label, row), height in zip(bars, heights, strict=True)
    ]
    print_rows([f"  {title}", "count", " share", *["target"] * has_target, ""], rows)


def _span(row: Record) -> str:
    if row["low_at"]:
        return f"{row['low_at'].date()} to {row['high_at'].date()}"
    return f"{row['low']:.15g} to {row['high']:.15g}"


def _shortened(value: str) -> str:
    return value if len(value) <= _LONGEST_VALUE else f"{value[: _LONGEST_VALUE - 3]}..."


def _number(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".") if 0.01 <= abs(value) < 1e15 else f"{value:.4g}"
