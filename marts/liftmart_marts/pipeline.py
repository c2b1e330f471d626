"""One run of a project, without Dagster or a terminal."""

from collections.abc import Callable, Collection, Generator
from dataclasses import dataclass

from liftmart_analytics.threads import thread_limit
from liftmart_marts.erasure import finish_erasure
from liftmart_warehouse.building import Built, Plan, run_plan
from liftmart_warehouse.building.session import open_build
from liftmart_warehouse.project import Project
from liftmart_warehouse.store import locked
from liftmart_warehouse.up_to_date import inputs_stamp, mark_up_to_date


@dataclass(frozen=True)
class Request:
    selection: Collection[str] | None = None
    full_refresh: bool = False
    may_retrain: bool = True


def run_project(
    project: Project, plan: Plan, request: Request, run_id: str, say: Callable[[str], None] = lambda _: None
) -> Generator[Built, None, None]:
    """Yields each table as it is finished or skipped. Waits while another run holds the project."""
    with locked(project.layout, say), thread_limit(project.config.threads):
        finish_erasure(project)
        # Taken first, so that a file that changes during the run is still new to the next.
        stamp = inputs_stamp(project, may_retrain=request.may_retrain)
        with open_build(
            project, plan, run_id, say=say, full_refresh=request.full_refresh, may_retrain=request.may_retrain
        ) as build:
            yield from run_plan(build, request.selection)
        if request.selection is None:
            mark_up_to_date(project, stamp)
