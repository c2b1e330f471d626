"""Executing the project's job in this process, in the history that the UI shows."""

from collections.abc import Callable, Sequence

import dagster as dg
from dagster._core.errors import DagsterExecutionInterruptedError

from liftmart.orchestration.assets import STEP
from liftmart.orchestration.definitions import REFRESH, plan_definitions
from liftmart.orchestration.events import asset_key
from liftmart.orchestration.instance import open_instance
from liftmart.orchestration.location import adopt_runs
from liftmart_marts.plan import plan_project
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.project import Project


def launch(
    project: Project, select: Sequence[str], *, full_refresh: bool, retrain: bool, say: Callable[[str], None]
) -> None:
    plan = plan_project(project)
    selection = plan.with_upstream(map(plan.find, select))
    job = plan_definitions(project, plan, say).resolve_job_def(REFRESH)
    run_config = {
        "ops": {STEP: {"config": {"full_refresh": full_refresh, "retrain": retrain}}},
        "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
    }
    with open_instance(project.layout) as instance:
        adopt_runs(instance, REFRESH)
        try:
            job.execute_in_process(
                run_config, instance, asset_selection=[asset_key(name) for name in selection] or None
            )
        except dg.Failure as failure:
            raise ProjectError(failure.description) from None
        except DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
