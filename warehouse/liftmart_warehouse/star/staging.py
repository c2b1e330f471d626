"""The private tables that give every source its standard columns, and settle repeated keys."""

from collections.abc import Iterator, Mapping
from functools import partial

from liftmart_warehouse.building import Catalog, Table, sql_check, sql_table
from liftmart_warehouse.config import Config, Source
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import identifier, snake_case
from liftmart_warehouse.star.derive import derived_expression
from liftmart_warehouse.star.fields import field_for, own_columns, raw_fields
from liftmart_warehouse.star.links import lookup_key, primary_sources


def staging_tables(config: Config, source: Source) -> Iterator[Table]:
    name, values = f"staging.{source.name}", partial(_values, config, source)
    blame = f"{source.where}.derive" if source.derive else None
    if source.is_summed:
        yield sql_table(name, "staging/summed.sql", source=source, hides_ids=config.hides_ids)
        return
    if source.is_fact:
        if source.key:
            yield sql_table(
                f"{name}_superseded", "staging/superseded.sql", values, source=source, blame=blame
            )
        ordered = [sql_check("subscriptions_end_after_starting", source=source)] if source.end else []
        yield sql_table(name, "staging/facts.sql", values, source=source, blame=blame, checks=ordered)
        return
    if source.role == "customers" and not source.customer:
        _check_ids_are_not_needed(config, source)
    conflicts = sql_check("repeated_rows_agree", partial(_identity, config, source), source=source)
    yield sql_table(name, "staging/members.sql", values, source=source, blame=blame, checks=[conflicts])


def _values(config: Config, source: Source, catalog: Catalog) -> Mapping[str, object]:
    fields = raw_fields(catalog, config, source)

    def raw(header: str) -> str:
        return identifier(field_for(catalog, fields, header, source.where).raw_name)

    for name in source.derive:
        derived_expression(source, name)
    labels = [target.column for target in config.targets.values() if target.column]
    attributes = [
        field for field in own_columns(fields) if not (source.time and field.answers_to(source.time))
    ]
    return {
        "raw": raw,
        "hides_ids": config.hides_ids,
        "derived": {snake_case(name): expression for name, expression in source.derive.items()},
        "fields": [field for field in fields if not field.is_standard],
        "attributes": attributes,
        # A row keeps its id when its label is filled in, or when the columns change places.
        "identifying": sorted(
            (field for field in attributes if field.type and not any(map(field.answers_to, labels))),
            key=lambda field: field.name,
        ),
    }


def _identity(config: Config, source: Source, catalog: Catalog) -> Mapping[str, object]:
    if source.role == "lookup":
        return {"identity": [lookup_key(catalog, config, source).name]}
    return {"identity": ["customer_id", "_extracted_at"] if source.time else ["customer_id"]}


def _check_ids_are_not_needed(config: Config, source: Source) -> None:
    if len(primary_sources(config)) > 1 or config.facts:
        raise ProjectError(
            f'{source.where}: other sources join this one by the customer, so it needs customer = "<id column>".'
        )
