"""A project's Dagster definitions."""

from collections.abc import Callable
from pathlib import Path

import dagster as dg

from liftmart.orchestration.assets import project_assets
from liftmart_marts.plan import plan_project
from liftmart_warehouse.building import Plan
from liftmart_warehouse.project import Project

JOB = "refresh"


def definitions(project: Path | str) -> dg.Definitions:
    """The assets, checks and job of the project in a folder, for a Dagster deployment of your own."""
    loaded = Project.load(project)
    return plan_definitions(loaded, plan_project(loaded))


def plan_definitions(
    project: Project, plan: Plan, say: Callable[[str], None] = lambda _: None
) -> dg.Definitions:
    assets = project_assets(project, plan, say)
    job = dg.define_asset_job(
        JOB,
        [assets],
        description="Load what is new, bring every table up to date, and publish.",
        executor_def=dg.in_process_executor,
    )
    return dg.Definitions(assets=[assets], jobs=[job])
