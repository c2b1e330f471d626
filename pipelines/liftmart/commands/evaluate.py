"""`liftmart evaluate`: judge anyone's scores, with no project."""

from pathlib import Path
from typing import Any

import click

from liftmart import options
from liftmart.output.report_file import write_report
from liftmart.reading_options import reading_options

_TABLES = (
    "summary",
    "deciles",
    "confusion",
    "comparisons",
    "roc",
    "precision_recall",
    "calibration",
    "roc_leads",
)
_SHARE = click.FloatRange(0, 1, min_open=True)


def _read_costs(
    ctx: click.Context, param: click.Parameter, prices: tuple[str, ...]
) -> dict[str, float] | None:
    try:
        return {cell.lower(): float(price) for cell, price in (text.split("=") for text in prices)} or None
    except ValueError:
        raise click.BadParameter("write CELL=PRICE, as in --cost fp=5 --cost fn=120.") from None


class _SeveralScores(click.Command):
    """Reads `--score a b` as `--score a --score b`, since a click option takes a fixed number of values."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt: list[str] = []
        for word in args:
            follows_score = spelt[-2:-1] == ["--score"] or (spelt and spelt[-1].startswith("--score="))
            is_score = follows_score and not word.startswith("-") and not Path(word).is_file()
            spelt += ["--score", word] if is_score else [word]
        return super().parse_args(ctx, spelt)


@click.command("evaluate", cls=_SeveralScores)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--actual", metavar="COL", required=True, help="The outcome: two classes, or an amount.")
@click.option("--score", "scores", metavar="COL...", required=True, multiple=True, help="Higher is likelier.")
@click.option("--positive", metavar="VALUE", help="The positive class, unless it is yes, true or 1.")
@click.option("--amount", is_flag=True, help="The outcome is an amount, even if it has only two values.")
@click.option("--id", "customer", metavar="COL", help="The customer, where one has several rows.")
@click.option("--weight", metavar="COL", help="Sampling weights.")
@click.option("--base-rate", type=_SHARE, help="The true share of positives, for an oversampled file.")
@click.option("--champion", metavar="COL", help="The score to test the others against.  [default: the first]")
@click.option(
    "--groups", type=click.IntRange(min=1), default=10, show_default=True, help="Of the decile table."
)
@click.option("--threshold", type=float, multiple=True, help="Call positive the scores from this one up.")
@click.option("--depth", type=_SHARE, multiple=True, help="Call positive this top share of the rows.")
@click.option(
    "--cost",
    metavar="CELL=PRICE",
    multiple=True,
    callback=_read_costs,
    help="The cost of an fp, fn, tp or tn.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Of the bootstrap.")
@click.option("--table", type=click.Choice(_TABLES), help="Print this table alone, in full.")
@options.report("evaluation.html")
@options.output_format
@reading_options
def command(
    file: Path,
    actual: str,
    scores: tuple[str, ...],
    positive: str | None,
    amount: bool,
    customer: str | None,
    weight: str | None,
    base_rate: float | None,
    champion: str | None,
    groups: int,
    threshold: tuple[float, ...],
    depth: tuple[float, ...],
    cost: dict[str, float] | None,
    seed: int,
    table: str | None,
    report: Path | None,
    output_format: str,
    reading: dict[str, Any],
) -> None:
    """Judge the scores in FILE: AUC, deciles, confusion matrix, and which score is better."""
    from liftmart.output.evaluation import print_evaluation
    from liftmart.printing import printable
    from liftmart_analytics.evaluation import evaluate, stack_scores
    from liftmart_warehouse.reading import ReadOptions, find_header, read_frame

    if amount and positive is not None:
        raise click.UsageError("An amount has no positive class. Give --amount or --positive, not both.")
    used = tuple(filter(None, (actual, *scores, customer, weight, champion)))
    frame = read_frame(file, ReadOptions(only=used, customer=customer, **reading))

    def header(typed: str) -> str:
        return find_header(frame.columns, typed, str(file))

    stacked = stack_scores(
        frame,
        header(actual),
        list(dict.fromkeys(map(header, scores))),
        positive=positive,
        is_binary=False if amount else None,
        weight=weight and header(weight),
        customer=customer and header(customer),
    )
    notes = [*frame.attrs["notes"], *stacked.notes]
    for note in notes:
        click.echo(printable(note), err=True)
    evaluation = evaluate(
        stacked.predictions,
        is_binary=stacked.is_binary,
        champion=champion and header(champion),
        groups=groups,
        threshold=threshold or None,
        depth=depth or None,
        costs=cost,
        base_rate=base_rate,
        seed=seed,
    )
    if report:
        from liftmart_marts.report.file_reports import evaluation_report

        write_report(report, evaluation_report(evaluation, file.name, header(actual), notes))
    print_evaluation(evaluation, table, output_format)
