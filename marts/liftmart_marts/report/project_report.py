"""A project's whole report, from its published tables."""

from collections.abc import Collection
from datetime import date, timedelta

from liftmart_marts.report.business import read_business
from liftmart_marts.report.campaigns import read_campaigns
from liftmart_marts.report.distributions import read_distributions
from liftmart_marts.report.explorer import read_explorer
from liftmart_marts.report.figures import words
from liftmart_marts.report.models import read_models
from liftmart_marts.report.opening import needs_attention, read_answer
from liftmart_marts.report.page import render_page
from liftmart_marts.report.reader import Reader
from liftmart_warehouse.config import Config
from liftmart_warehouse.database import Database
from liftmart_warehouse.project import Project

_MOST_TARGETS = 8
"""In full. The rest get a line each, which bounds the file's size."""
_MOST_PICTURES = 60


def project_report(db: Database, project: Project, user_marts: Collection[str] = ()) -> str:
    reader = Reader.of_warehouse(db, user_marts)
    [warehouse] = reader.rows("meta.warehouse")
    champions = reader.rows("evaluation.summary", is_champion=True)
    answers = [read_answer(reader, champion) for champion in champions]
    targets = [answer.target for answer in answers[:_MOST_TARGETS]]
    customers = reader.first("meta.tables", table_name="marts.customer_360")
    return render_page(
        "project.html",
        layout=project.layout,
        title=warehouse["title"] or words(project.layout.root.name),
        warehouse=warehouse,
        last_days=_last_days(reader, project.config),
        customer_count=customers and customers["row_count"],
        answers=answers[:_MOST_TARGETS],
        further_answers=answers[_MOST_TARGETS:],
        attention=list(dict.fromkeys(needs_attention(reader, answers))),
        business=read_business(reader, targets),
        explorer=read_explorer(reader, project.config),
        models=[read_models(reader, champion) for champion in champions[:_MOST_TARGETS]],
        campaigns=read_campaigns(reader, targets),
        sources=reader.query("sources", "meta.loads"),
        descriptions={name: source.description for name, source in project.config.sources.items()},
        rejects=reader.query("rejects", "meta.rejects"),
        left_out=reader.query("left_out", "meta.features"),
        checks=reader.rows("meta.checks"),
        distributions=read_distributions(reader, _MOST_PICTURES),
    )


def _last_days(reader: Reader, config: Config) -> list[date]:
    """The days on which the sources end, earliest first. Campaigns come and go, so they count only alone."""
    ends = {row["source"]: row["as_of_date"] for row in reader.rows("core.coverage") if row["as_of_date"]}
    feeds = [end for name, end in ends.items() if config.sources[name].role != "contacts"]
    return sorted({end - timedelta(days=1) for end in feeds or ends.values()})
