"""What each target predicts."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from functools import partial

from liftmart_analytics.labels import infer_positive, normalise_label
from liftmart_marts.features.stamps import by_cutoff, population_stamps, rows_between
from liftmart_warehouse.building import Build, Catalog, Table, sql_table
from liftmart_warehouse.config import Config, Target
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import identifier
from liftmart_warehouse.reading.missing import MARKERS
from liftmart_warehouse.star.fields import Field, field_for, find_field, staged_fields
from liftmart_warehouse.star.links import Attribute, describe_customers

_BLANKS = {*MARKERS, "unknown"}


def labels_table(config: Config, target: Target) -> Table:
    name = f"marts.labels_{target.name}"
    if not target.is_dated:
        return sql_table(name, "marts/labels_of_column.sql", partial(_column_values, config, target))
    source = config.sources[target.source or ""]

    def stamps(build: Build) -> Mapping[date, object]:
        query = "select cutoff_date, known_date from marts.cutoffs where target = ? and not is_scoring"
        members, is_spell = population_stamps(build), target.kind == "cancellation"
        return {
            cutoff: (
                members.get((target.name, cutoff)),
                rows_between(build, source, date.min if is_spell else cutoff, known),
            )
            for cutoff, known in build.db.execute(query, [target.name]).fetchall()
        }

    # Spells are worked out once for all cutoffs, while a window of events is small enough to read for each.
    partitions = replace(by_cutoff(stamps, [source]), one_at_a_time=target.kind != "cancellation")
    return sql_table(
        name,
        "marts/labels_in_time.sql",
        lambda catalog: {"measure": measure_column(catalog, config, target)},
        target=target,
        partitions=partitions,
    )


def is_binary(catalog: Catalog, target: Target) -> bool:
    types = {column.name: column.type for column in catalog.columns(f"marts.labels_{target.name}")}
    return types.get("label") != "DOUBLE"


def measure_column(catalog: Catalog, config: Config, target: Target) -> str | None:
    """The column of the facts that an amount target adds up."""
    if target.measure is None:
        return None
    fields = staged_fields(catalog, config, config.sources[target.source or ""])
    field = field_for(catalog, fields, target.measure, f"{target.where}.measure")
    if not catalog.is_blank and (field.is_personal or not field.is_number):
        raise ProjectError(f'{target.where}.measure: "{field.header}" must be a number, and not personal.')
    return field.name


def customer_attribute(
    catalog: Catalog, config: Config, typed: str, where: str, source: str = ""
) -> Attribute:
    """The column of `marts.customer_360` that a setting names."""
    attributes = describe_customers(catalog, config).attributes
    if catalog.is_blank:
        return Attribute(typed, Field(typed, "", "", typed, typed), "")
    for hidden in config.with_role("customers"):
        if any(f.is_personal and f.answers_to(typed) for f in staged_fields(catalog, config, hidden)):
            raise ProjectError(
                f'{where}: "{typed}" is personal, so no model may use it. Remove it from personal.'
            )
    by_field = {a.field: a for a in attributes if source in ("", a.field.source)}
    return by_field[find_field(list(by_field), typed, where)]


def label_attribute(catalog: Catalog, config: Config, target: Target) -> Attribute:
    return customer_attribute(
        catalog, config, target.column or "", f"{target.where}.column", target.source or ""
    )


def _column_values(config: Config, target: Target, catalog: Catalog) -> Mapping[str, object]:
    column = label_attribute(catalog, config, target)
    if catalog.is_blank:
        return {"column": column, "positives": None, "unknown": []}
    value = identifier(column.name)
    query = f"select distinct {value}::varchar from marts.customer_360 where {value} is not null order by 1"
    values = [text for (text,) in catalog.rows(query) if text.strip()]
    # As R, a spreadsheet or a clerk writes a blank, unless the column needs that value as one of its classes.
    unknown = [
        text for text in values if normalise_label(text) in _BLANKS - {normalise_label(target.positive)}
    ]
    if len({normalise_label(text) for text in values if text not in unknown}) < 2:
        if len(doubtful := sorted(set(map(normalise_label, unknown)))) > 1:
            raise ProjectError(
                f'{target.where}.column: in "{column.field.header}", any of {", ".join(doubtful)} could mean no or '
                "could mean unknown. Write no as a word, and leave the unknown blank."
            )
        unknown = []
    values = [text for text in values if text not in unknown]
    classes = sorted(set(map(normalise_label, values)))
    where, shown = f"{target.where}.positive", ", ".join(classes[:8]) + (", ..." if len(classes) > 8 else "")
    if len(classes) < 2:
        held = f'only "{classes[0]}"' if classes else "no value"
        raise ProjectError(
            f'{target.where}.column: "{column.field.header}" holds {held}, and a model needs cases of both '
            "kinds. Load customers of the other class too."
        )
    positive = normalise_label(target.positive) if target.positive is not None else infer_positive(values)
    if positive is None and column.field.is_number and len(classes) > 2:
        return {"column": column, "positives": None, "unknown": []}
    if positive is None:
        raise ProjectError(
            f'{where}: say which value of "{column.field.header}" to predict. It holds {shown}.'
        )
    if positive not in classes:
        raise ProjectError(
            f'{where}: "{column.field.header}" is never "{target.positive}". It holds {shown}.'
        )
    return {
        "column": column,
        "positives": [text for text in values if normalise_label(text) == positive],
        "unknown": unknown,
    }
