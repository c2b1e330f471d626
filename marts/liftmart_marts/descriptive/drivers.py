"""How each target's outcome varies with each of its features."""

from collections.abc import Iterator, Mapping
from functools import partial

from liftmart_marts.targets.candidates import KEYS
from liftmart_marts.targets.labels import is_binary
from liftmart_warehouse.building import Catalog, Table, sql_table
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.names import identifier

MOST_CUSTOMERS = 100_000
_BIN_COUNT = 10


def driver_tables(config: Config) -> Iterator[Table]:
    for target in config.targets.values():
        yield sql_table(
            f"marts.drivers_{target.name}",
            "marts/drivers_of_target.sql",
            partial(_values, target),
            target=target,
            most=MOST_CUSTOMERS,
            bin_count=_BIN_COUNT,
        )
    yield sql_table("marts.drivers", targets=config.targets)


def _values(target: Target, catalog: Catalog) -> Mapping[str, object]:
    numbers, words = {}, {}
    for column in catalog.columns(f"marts.training_{target.name}"):
        name = identifier(column.name)
        if column.name in (*KEYS, "label"):
            continue
        if column.is_number:
            numbers[column.name] = f"{name}::double"
        elif column.is_time:
            numbers[column.name] = f"year({name})::double"
        else:
            words[column.name] = f"{name}::varchar"
    # Written into the query, so that only this cutoff's features are read.
    latest = catalog.rows(f"select max(cutoff_date) from marts.labels_{target.name}")
    cutoff = latest[0][0] if latest else None
    return {"numbers": numbers, "words": words, "cutoff": cutoff, "is_binary": is_binary(catalog, target)}
