"""Creating, exporting and cancelling a campaign, without a terminal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from liftmart_marts.campaigns import exporting
from liftmart_marts.campaigns.brief import Brief
from liftmart_marts.campaigns.desk import gather_people, open_desk
from liftmart_marts.campaigns.drawing import Draw, draw, freeze
from liftmart_marts.campaigns.exporting import Output
from liftmart_marts.pipeline import Request, run_project
from liftmart_marts.plan import plan_project
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.project import Project

Say = Callable[[str], None]


@dataclass(frozen=True)
class Exported:
    path: Path
    assigned_count: int
    removed: list[tuple[str, int]]
    row_count: int
    notes: list[str]


def create_campaign(
    project: Project, brief: Brief, output: Output | None, say: Say
) -> tuple[Draw, Path | None]:
    """Draw a campaign and, given an output and anybody to contact, freeze it and write its list."""
    with open_desk(project, say) as desk:
        gather_people(desk)
        drawn = draw(desk, brief)
        columns = exporting.list_columns(desk, drawn.record["list_columns"])
        if output is None or drawn.members.empty:
            return drawn, None
        to = exporting.destination(desk, brief.name, output)
        # Closing the connection rolls back, so a list that cannot be made leaves no campaign.
        desk.db.begin()
        freeze(desk, drawn)
        draft, _ = exporting.draft_list(desk, drawn.record, columns, to)
        desk.db.commit()
        exporting.deliver(desk, draft, to)
        return drawn, to.path


def export_campaign(
    project: Project,
    name: str,
    output: Output,
    say: Say,
    columns: Sequence[str] = (),
    lists: Sequence[Path] = (),
    *,
    as_of_last_run: bool = False,
) -> Exported:
    with open_desk(project, say) as desk:
        campaign = desk.campaign(name)
        if campaign["is_cancelled"]:
            raise ProjectError(f'The campaign "{name}" was cancelled. Create another.')
        to = exporting.destination(desk, campaign["campaign"], output)
        gather_people(desk)
        found = exporting.list_columns(desk, columns or campaign["list_columns"])
        sieve = exporting.sift_again(desk, campaign, lists, as_of_last_run=as_of_last_run)
        draft, count = exporting.draft_list(desk, campaign, found, to)
        exporting.deliver(desk, draft, to)
        return Exported(to.path, campaign["treated_count"], sieve.removed, count, sieve.notes)


def set_cancelled(project: Project, name: str, say: Say, *, is_cancelled: bool) -> None:
    with open_desk(project, say) as desk:
        desk.db.execute(
            "update store.history.campaigns set is_cancelled = ? where campaign = ?",
            [is_cancelled, desk.campaign(name)["campaign"]],
        )


def publish_campaigns(project: Project, say: Say) -> None:
    """Publish again, with no new load and no new model, so that the warehouse shows the history as it now is."""
    with open_desk(project, say) as desk:
        [(last_status,)] = desk.db.execute("select arg_max(status, started_at) from history.runs").fetchall()
        # Asked as the last run was, a model is left just as it is. One that was kept back has a note.
        was_kept = desk.db.execute("from meta.notes where starts_with(table_name, 'models.')").fetchall()
    if last_status != "published":
        raise ProjectError("The last run did not finish.")
    request = Request(selection=(), may_retrain=not was_kept)
    for _ in run_project(project, plan_project(project), request, uuid4().hex):
        pass
