"""The campaigns' tables."""

from collections.abc import Iterator, Mapping
from functools import partial

from liftmart_analytics.labels import normalise_label
from liftmart_marts.campaigns import terms
from liftmart_marts.campaigns.history import history_stamp
from liftmart_marts.campaigns.profit import profit_tables
from liftmart_marts.campaigns.results import deciles_table, results_table
from liftmart_marts.campaigns.uplift import uplift_tables
from liftmart_marts.monitoring.plan import monitoring_tables
from liftmart_marts.targets.labels import customer_attribute, label_attribute, measure_column
from liftmart_warehouse.building import Catalog, Table, sql_table
from liftmart_warehouse.config import Config, Source, Target
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.names import identifier


def campaign_tables(config: Config) -> Iterator[Table]:
    _check_settings(config)
    if not (config.targets or config.with_role("contacts")):
        return
    yield sql_table(
        "marts.campaign_members",
        "",
        lambda catalog: {**_stamp(catalog), "experiments": list(_experiments(catalog, config))},
        contacts=config.with_role("contacts"),
        hides_ids=config.hides_ids,
    )
    yield sql_table("marts.campaigns", "", _stamp)
    if not config.targets:
        return
    for target in filter(terms.has_value_column, config.targets.values()):
        values = partial(terms.value_column, target=target)
        yield sql_table(f"marts.value_{target.name}", "marts/value.sql", values, target=target)
    yield sql_table(
        "marts.campaign_outcomes",
        "",
        lambda catalog: {
            "targets": [
                (t, measure_column(catalog, config, t), _extracts(catalog, config, t))
                for t in config.targets.values()
            ]
        },
    )
    yield results_table(config)
    yield from monitoring_tables(config)
    yield deciles_table(config)
    yield from profit_tables(config)
    yield from uplift_tables(config)


def _stamp(catalog: Catalog) -> Mapping[str, object]:
    # Assignments never change, but they can be erased.
    return history_stamp(
        catalog, "from history.campaigns order by campaign", "select count(*) from history.assignments"
    )


def _extracts(catalog: Catalog, config: Config, target: Target) -> list[Source]:
    """The source whose extracts date a column target's label against past contacts, if there is one."""
    if target.is_dated or not config.with_role("contacts"):
        return []
    dated = [source for source in config.with_role("customers") if source.time]
    if catalog.is_blank:
        return dated
    return [
        source for source in dated if source.name == label_attribute(catalog, config, target).field.source
    ]


def _check_settings(config: Config) -> None:
    for name in config.campaigns.goals:
        if name not in config.targets:
            raise ProjectError(
                f'liftmart.toml, campaigns.goals: there is no target "{name}". {closest(name, config.targets)}'
            )
    if config.campaigns.experiments and len(config.dated_targets) == len(config.targets):
        raise ProjectError(
            'liftmart.toml, campaigns.experiments: its outcome must be a target of the kind "column". Add one, '
            'or load a campaign with dates as a source with the role "contacts".'
        )


def _experiments(catalog: Catalog, config: Config) -> Iterator[tuple[str, str, list[str]]]:
    """Each one's name, its column of arms, and the ways in which that column spells the control."""
    for name, experiment in config.campaigns.experiments.items():
        where = f"liftmart.toml, campaigns.experiments.{name}"
        column = customer_attribute(catalog, config, experiment.arm, f"{where}.arm").name
        query = f"select distinct {identifier(column)}::varchar from marts.customer_360 order by 1"
        arms = [arm for (arm,) in catalog.rows(query) if arm and arm.strip()]
        control = [arm for arm in arms if normalise_label(arm) == normalise_label(experiment.control)]
        if experiment.control is not None and not control and not catalog.is_blank:
            raise ProjectError(
                f'{where}.control: "{experiment.arm}" is never "{experiment.control}". '
                + closest(experiment.control, arms)
            )
        yield name, column, control
