"""Each table of the plan as a Dagster asset.

All the assets are one step, as dbt's are in Dagster: one process holds the lock and the database, and the
cost of a step is paid once instead of once a table.
"""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

import dagster as dg

from liftmart.orchestration.events import EventWriter, asset_key
from liftmart.orchestration.failures import call_webhook, close_killed_runs
from liftmart_analytics.errors import InputError
from liftmart_marts.pipeline import Request, run_project
from liftmart_warehouse.building import Plan, SqlTable, Table
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.project import Project

STEP = "liftmart"


class RunConfig(dg.Config):
    full_refresh: bool = False
    retrain: bool = True


def project_assets(project: Project, plan: Plan, say: Callable[[str], None]) -> dg.AssetsDefinition:
    groups = _groups(plan)

    @dg.multi_asset(
        name=STEP,
        specs=[_spec(plan, table, groups[table.name]) for table in plan],
        check_specs=[
            dg.AssetCheckSpec(
                check.name,
                asset=asset_key(table.name),
                description=check.description,
                blocking=check.is_blocking,
            )
            for table in plan
            for check in table.checks
        ],
        can_subset=True,
    )
    def tables(context: dg.AssetExecutionContext, config: RunConfig) -> Iterator[Any]:
        try:
            yield from _run(context, config, project, plan, say)
        except (ProjectError, InputError) as error:
            problem = str(error)
        except Exception as error:
            call_webhook(
                context, project, f"An unexpected {type(error).__name__}. The run's log has the rest."
            )
            raise
        else:
            return
        call_webhook(context, project, problem)
        # Raised out here, so that Dagster stores no chain of causes, which could quote a row.
        raise dg.Failure(problem, allow_retries=False)

    return tables


def _run(
    context: dg.AssetExecutionContext,
    config: RunConfig,
    project: Project,
    plan: Plan,
    say: Callable[[str], None],
) -> Iterator[Any]:
    chosen = context.selected_asset_keys | {key.asset_key for key in context.selected_asset_check_keys}
    names = {".".join(key.path) for key in chosen}
    request = Request(None if names == plan.tables.keys() else names, config.full_refresh, config.retrain)

    def report(message: str) -> None:
        say(message)
        # Dagster already shows each table as it is built.
        if not message.startswith("Building "):
            context.log.info(message)

    writer = EventWriter(context)
    with closing(run_project(project, plan, request, context.run.run_id, report)) as steps:
        for built in steps:
            yield from writer.events(built)
            if built.table.name == "meta.runs":
                close_killed_runs(context.instance, built.build)


def _spec(plan: Plan, table: Table, group: str) -> dg.AssetSpec:
    origin = {table.origin} if table.origin and table.schema == "raw" else set()
    return dg.AssetSpec(
        asset_key(table.name),
        deps=[asset_key(name) for name in plan.needs(table.name)],
        description=table.description,
        group_name=group,
        kinds={"duckdb" if isinstance(table, SqlTable) else "python", *origin},
        tags={"origin": table.origin} if table.origin else {},
        skippable=True,
    )


def _groups(plan: Plan) -> dict[str, str]:
    """By layer. The marts lie before and after the models, so they are split to keep the graph one-way."""
    training = plan.with_upstream(name for name in plan.tables if name.startswith("marts.training_"))
    groups: dict[str, str] = {}
    for table in plan:
        group, above = table.schema, {groups[name] for name in plan.needs(table.name)}
        if group == "raw":
            group = "sources"
        elif group == "marts" and above & {"models", "evaluation", "scores"}:
            group = "scores"
        elif group == "marts" and table.name != "marts.customer_360" and table.name in training:
            group = "training"
        elif group == "marts" and above & {"training", "analysis"}:
            group = "analysis"
        groups[table.name] = group
    return groups
