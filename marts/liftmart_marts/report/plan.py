"""The report as an asset."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from liftmart_marts.report.vega import start_bundling
from liftmart_marts.user_sql import UserMart
from liftmart_warehouse.building import Build, Table
from liftmart_warehouse.config import Config


@dataclass(kw_only=True)
class Report(Table):
    name: str = "published.report"
    description: str = (
        "reports/index.html: the findings in one file, which opens offline and can be e-mailed."
    )
    reads: frozenset[str] = frozenset(
        f"meta.{name}" for name in ("loads", "rejects", "checks", "notes", "warehouse", "columns")
    )
    is_closing: bool = True
    is_relation: bool = False

    def recipe(self, build: Build) -> str:
        return ""

    def prepare(self, build: Build) -> None:
        start_bundling(build.project.layout)

    def make(self, build: Build, recipe: str, logic: str) -> None:
        from liftmart_marts.report.project_report import project_report

        layout = build.project.layout
        draft = layout.scratch / layout.report.name
        user_marts = [table.name for table in build.plan if isinstance(table, UserMart)]
        draft.write_text(project_report(build.db, build.project, user_marts), encoding="utf-8")
        # Only once the warehouse is out, so that a failed run leaves the last report with the last warehouse.
        build.after_publishing.append(partial(_publish, draft, layout.report))


def _publish(draft: Path, report: Path) -> None:
    """A run's files are private to their owner, but the report is for others to read."""
    if not report.parent.exists():
        report.parent.mkdir()
        report.parent.chmod(0o755)
    draft.chmod(0o644)
    draft.replace(report)


def report_tables(config: Config) -> Iterator[Table]:
    yield Report()
