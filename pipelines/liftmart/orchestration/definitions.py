"""A project's Dagster definitions."""

from collections.abc import Callable
from pathlib import Path

import dagster as dg

from liftmart.orchestration.assets import STEP, project_assets
from liftmart.orchestration.triggers import file_sensor, schedules
from liftmart_marts.plan import plan_project
from liftmart_warehouse.building import Plan
from liftmart_warehouse.project import Project

REFRESH, RETRAIN = "refresh", "retrain"


def definitions(project: Path | str = ".") -> dg.Definitions:
    """The assets, checks, jobs, schedules and sensor of the project in a folder, as a code location."""
    loaded = Project.load(project)
    return plan_definitions(loaded, plan_project(loaded))


def plan_definitions(
    project: Project, plan: Plan, say: Callable[[str], None] = lambda _: None
) -> dg.Definitions:
    assets, times = project_assets(project, plan, say), project.config.schedule
    # Where retraining has its own time, a refresh keeps the stored models.
    jobs = {
        REFRESH: (
            times.retrain is None,
            "Load what is new, bring every table up to date, score and publish.",
        ),
        RETRAIN: (True, "Refresh, and train again each model whose training rows have changed."),
    }
    return dg.Definitions(
        assets=[assets],
        jobs=[
            dg.define_asset_job(
                name,
                [assets],
                config={"ops": {STEP: {"config": {"retrain": retrain}}}},
                description=description,
                executor_def=dg.in_process_executor,
            )
            for name, (retrain, description) in jobs.items()
        ],
        schedules=schedules(project, {REFRESH: times.refresh, RETRAIN: times.retrain}),
        sensors=[file_sensor(project, REFRESH)],
    )
