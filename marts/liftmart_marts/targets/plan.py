"""The tables that lead from features to a target's training mart."""

from collections.abc import Iterator

from liftmart_marts.targets.candidates import KEYS, feature_tables, members_of, view_values
from liftmart_marts.targets.labels import labels_table
from liftmart_marts.targets.screen import screen_table, used_features
from liftmart_warehouse.building import Plan, Table, sql_check, sql_table
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.errors import ProjectError


def target_tables(config: Config, target: Target) -> Iterator[Table]:
    own = feature_tables(target)
    key = KEYS[: 1 + target.is_dated]
    yield labels_table(config, target)
    allowed = sql_table(
        f"marts.candidates_{target.name}",
        "marts/candidates.sql",
        lambda catalog: view_values(catalog, config, target),
        blame=f"{target.where}.features" if own else None,
        checks=[
            sql_check("key_is_unique", name=f"{table.partition('.')[2]}_key_is_unique", table=table, key=key)
            for table in own
        ],
    )
    allowed.counted_from = members_of(target)
    yield allowed
    yield screen_table(config, target)
    training = sql_table(
        f"marts.training_{target.name}",
        "marts/training.sql",
        lambda catalog: {"features": used_features(catalog, target)},
        target=target,
    )
    # Labels are grouped by the key, so an equal count proves the key too, without grouping the view again.
    training.checks = (sql_check("every_label_is_kept_once", target=target),)
    if target.is_dated:
        training.counted_from = f"marts.labels_{target.name}"
    yield training


def check_feature_lineage(config: Config, plan: Plan) -> None:
    """No feature may descend from a label, and so from a score."""
    labels = {f"marts.labels_{name}" for name in config.targets}
    for target in config.targets.values():
        for table in feature_tables(target):
            if tainted := sorted(plan.ancestors(table) & labels):
                raise ProjectError(
                    f"{target.where}.features: {table} descends from {tainted[0]}, so it could give the "
                    "answer away. Build it from tables that hold no label or score."
                )
