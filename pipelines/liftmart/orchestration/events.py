"""What Dagster is told about each table that a run finishes."""

import base64
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import dagster as dg

from liftmart_marts.modelling.training import Model
from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.building import Built, CheckResult, SqlTable

_VERSION_TAG = "dagster/data_version"


def asset_key(name: str) -> dg.AssetKey:
    return dg.AssetKey(name.split("."))


class EventWriter:
    def __init__(self, context: dg.AssetExecutionContext) -> None:
        self._context = context
        self._assets = context.selected_asset_keys
        self._checks = context.selected_asset_check_keys

    def events(self, built: Built) -> Iterator[Any]:
        key, version = asset_key(built.table.name), built.record.version
        # A skipped table is still reported if this Dagster has never heard of its version.
        if not built.is_skipped or self._known_versions.get(key) != version:
            if key in self._assets:
                yield dg.MaterializeResult(
                    asset_key=key, metadata=_metadata(built), data_version=dg.DataVersion(version)
                )
            elif not built.is_skipped:
                # A step may yield only what was selected.
                self._context.log_event(
                    dg.AssetMaterialization(key, metadata=_metadata(built), tags={_VERSION_TAG: version})
                )
        for result in built.checks:
            if dg.AssetCheckKey(key, result.check.name) in self._checks:
                yield _check_result(key, result)

    @cached_property
    def _known_versions(self) -> dict[dg.AssetKey, str | None]:
        latest = self._context.instance.get_latest_materialization_events(self._assets)
        return {
            key: (event.asset_materialization.tags or {}).get(_VERSION_TAG)
            for key, event in latest.items()
            if event and event.asset_materialization
        }


def _metadata(built: Built) -> dict[str, Any]:
    table, build, record = built.table, built.build, built.record
    metadata: dict[str, Any] = {"seconds": round(record.seconds, 3), **table.details(build)}
    if table.is_relation:
        meanings = table.describe_columns(built.recipe)
        columns = [
            dg.TableColumn(c.name, c.type, meanings.get(c.name)) for c in build.catalog.columns(table.name)
        ]
        metadata |= {"dagster/row_count": record.row_count, "dagster/column_schema": dg.TableSchema(columns)}
    if isinstance(table, SqlTable):
        # Indented, since a fence could be closed by a name in the query.
        metadata["sql"] = dg.MetadataValue.md("\n".join(f"    {line}" for line in built.recipe.splitlines()))
    if isinstance(table, Model):
        metadata |= _charts(built, table)
    if record.notes:
        metadata["notes"] = dg.MetadataValue.text("\n".join(note.text for note in record.notes))
    return metadata


def _charts(built: Built, model: Model) -> dict[str, Any]:
    from liftmart_marts.report.thumbnails import model_charts

    charts = model_charts(model.held_out(built.build), is_binary(built.build.catalog, model.target))
    return {
        title: dg.MetadataValue.md(f"![{title}](data:image/png;base64,{base64.b64encode(png).decode()})")
        for title, png in charts.items()
    }


def _check_result(key: dg.AssetKey, result: CheckResult) -> dg.AssetCheckResult:
    # One entry a row, since a check's page runs the lines of a text together.
    examples = {f"example {number}": row for number, row in enumerate(result.examples, 1)}
    return dg.AssetCheckResult(
        asset_key=key,
        check_name=result.check.name,
        passed=not result.failing_count,
        severity=dg.AssetCheckSeverity.ERROR if result.check.is_blocking else dg.AssetCheckSeverity.WARN,
        metadata={"failing_rows": result.failing_count, **examples},
    )
