"""Every table of a project."""

from collections.abc import Iterator

from liftmart_marts.campaigns.plan import campaign_tables
from liftmart_marts.cubes.plan import cube_tables
from liftmart_marts.descriptive.plan import descriptive_tables
from liftmart_marts.features.plan import feature_tables
from liftmart_marts.modelling.evaluation import evaluation_tables
from liftmart_marts.modelling.formulas import formula_tables
from liftmart_marts.modelling.scoring import scores_table
from liftmart_marts.modelling.training import model_table
from liftmart_marts.profiling.plan import profile_tables
from liftmart_marts.report.plan import report_tables
from liftmart_marts.targets.plan import check_feature_lineage, target_tables
from liftmart_marts.user_sql import with_user_sql
from liftmart_warehouse.building import Plan, Table, sql_table
from liftmart_warehouse.config import Config
from liftmart_warehouse.meta import meta_tables
from liftmart_warehouse.project import Project
from liftmart_warehouse.publishing import Publication
from liftmart_warehouse.star.core import star_tables


def plan_project(project: Project) -> Plan:
    config = project.config
    layers = (
        star_tables,
        descriptive_tables,
        _predictive_tables,
        campaign_tables,
        cube_tables,
        profile_tables,
    )
    tables = with_user_sql(project, [table for layer in layers for table in layer(config)])
    closing = [*meta_tables(config, tables), *report_tables(config)]
    plan = Plan([*tables, *closing, Publication(reads=frozenset(table.name for table in closing))])
    check_feature_lineage(config, plan)
    return plan


def _predictive_tables(config: Config) -> Iterator[Table]:
    if not config.targets:
        return
    yield from feature_tables(config)
    for target in config.targets.values():
        yield from target_tables(config, target)
    yield sql_table("meta.features", targets=config.targets)
    yield from map(model_table, config.targets.values())
    yield from evaluation_tables(config)
    yield from formula_tables(config)
    yield scores_table(config)
