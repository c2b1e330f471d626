"""Each table of the plan as a Dagster asset.

All the assets are one step, as dbt's are in Dagster: one process holds the lock and the database, and the
cost of a step is paid once instead of once a table.
"""

from collections.abc import Callable, Iterator
from typing import Any

import dagster as dg

from liftmart_analytics.errors import InputError
from liftmart_marts.pipeline import Request, run_project
from liftmart_warehouse.building import Built, CheckResult, Plan, SqlTable, Table
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.project import Project

STEP = "liftmart"


class RunConfig(dg.Config):
    full_refresh: bool = False
    retrain: bool = True


def asset_key(name: str) -> dg.AssetKey:
    return dg.AssetKey(name.split("."))


def project_assets(project: Project, plan: Plan, say: Callable[[str], None]) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=STEP,
        specs=[_spec(plan, table) for table in plan],
        check_specs=[
            dg.AssetCheckSpec(check.name, asset=asset_key(table.name), description=check.description)
            for table in plan
            for check in table.checks
        ],
        can_subset=True,
    )
    def tables(context: dg.AssetExecutionContext, config: RunConfig) -> Iterator[Any]:
        chosen = context.selected_asset_keys | {key.asset_key for key in context.selected_asset_check_keys}
        names = {".".join(key.path) for key in chosen}
        request = Request(None if names == plan.tables.keys() else names, config.full_refresh, config.retrain)

        def report(message: str) -> None:
            say(message)
            if not message.startswith("Building "):
                context.log.info(message)

        try:
            for built in run_project(project, plan, request, context.run.run_id, report):
                yield from _events(context, built)
        except (ProjectError, InputError) as error:
            problem = str(error)
        else:
            return
        # Raised out here, so that Dagster stores no chain of causes, which could quote a row.
        raise dg.Failure(problem, allow_retries=False)

    return tables


def _spec(plan: Plan, table: Table) -> dg.AssetSpec:
    is_sql = isinstance(table, SqlTable)
    return dg.AssetSpec(
        asset_key(table.name),
        deps=[asset_key(name) for name in plan.needs(table.name)],
        description=table.description,
        group_name=table.schema,
        kinds={"duckdb" if is_sql else "python"},
        tags={"origin": table.origin} if table.origin else {},
        skippable=True,
    )


def _events(context: dg.AssetExecutionContext, built: Built) -> Iterator[Any]:
    """A step may yield only what was selected. What else the run had to build is logged instead."""
    key = asset_key(built.table.name)
    if not built.is_skipped:
        if key in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=key, metadata=_metadata(built))
        else:
            context.log_event(dg.AssetMaterialization(key, metadata=_metadata(built)))
    for result in built.checks:
        if dg.AssetCheckKey(key, result.check.name) in context.selected_asset_check_keys:
            yield _check_result(key, result)


def _metadata(built: Built) -> dict[str, Any]:
    metadata: dict[str, Any] = {"seconds": round(built.record.seconds, 3), **built.details}
    if built.table.is_relation:
        columns = [dg.TableColumn(column.name, column.type) for column in built.columns]
        metadata |= {
            "dagster/row_count": built.record.row_count,
            "dagster/column_schema": dg.TableSchema(columns),
        }
    if isinstance(built.table, SqlTable):
        metadata["sql"] = dg.MetadataValue.md("\n".join(f"    {line}" for line in built.recipe.splitlines()))
    if built.record.notes:
        metadata["notes"] = dg.MetadataValue.text("\n".join(note.text for note in built.record.notes))
    return metadata


def _check_result(key: dg.AssetKey, result: CheckResult) -> dg.AssetCheckResult:
    examples = {"examples": dg.MetadataValue.text("\n".join(result.examples))} if result.examples else {}
    return dg.AssetCheckResult(
        asset_key=key,
        check_name=result.check.name,
        passed=not result.failing_count,
        severity=dg.AssetCheckSeverity.ERROR if result.check.is_blocking else dg.AssetCheckSeverity.WARN,
        metadata={"failing_rows": result.failing_count, **examples},
    )
