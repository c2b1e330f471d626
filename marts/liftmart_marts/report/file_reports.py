"""One section of the report, for a file with no project. Its results are laid out as a warehouse's tables."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from liftmart_marts.report.distributions import read_distributions
from liftmart_marts.report.figures import shortened
from liftmart_marts.report.models import read_models
from liftmart_marts.report.page import render_page
from liftmart_marts.report.quality import judge
from liftmart_marts.report.reader import Reader
from liftmart_warehouse import VERSION
from liftmart_warehouse.database import in_memory

if TYPE_CHECKING:
    from liftmart_analytics.evaluation import Evaluation

_MOST_PICTURES = 120


def evaluation_report(evaluation: "Evaluation", file_name: str, outcome: str, notes: Sequence[str]) -> str:
    with _reader("evaluation", "target", vars(evaluation)) as reader:
        [champion] = reader.rows("evaluation.summary", is_champion=True)
        models = read_models(reader, champion)
        quality = judge(reader, champion, "positives" if models.is_binary else None, "on this file")
    title = f"Scores in {shortened(file_name)}"
    return render_page(
        "evaluation.html",
        title=title,
        version=VERSION,
        outcome=outcome,
        notes=notes,
        models=models,
        quality=quality,
    )


def profile_report(tables: Mapping[str, object], file_name: str, notes: Sequence[str]) -> str:
    with _reader("profile", "table_name", tables) as reader:
        [table] = read_distributions(reader, _MOST_PICTURES)
        correlations = reader.query("correlations", "profile.correlations")
    title = f"Profile of {shortened(file_name)}"
    return render_page(
        "profile.html", title=title, version=VERSION, notes=notes, table=table, correlations=correlations
    )


@contextmanager
def _reader(schema: str, key: str, tables: Mapping[str, object]) -> Iterator[Reader]:
    """`key` is the column that tells targets or sources apart in a warehouse. Here it is blank."""
    with in_memory() as db:
        db.execute(f"create schema {schema}")
        for name, table in tables.items():
            db.register("given", table)
            db.execute(f"create table {schema}.{name} as select '' as {key}, * from given")
        yield Reader(db, [f"{schema}.{name}" for name in tables])
