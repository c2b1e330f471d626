"""A source's columns as the warehouse names them, and finding the one that a setting means."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from liftmart_warehouse.building import Catalog, TableColumn
from liftmart_warehouse.config import Config, Source
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.loading import source_columns
from liftmart_warehouse.names import free_name, is_id_name, match_key, snake_case
from liftmart_warehouse.reading import Column
from liftmart_warehouse.star.derive import derived_expression, inputs_of

STANDARD_COLUMNS: dict[str, dict[str, str]] = {
    "customers": {"time": "extract_date"},
    "lookup": {},
    "events": {"time": "event_date"},
    "subscriptions": {"start": "start_date", "end": "end_date", "amount": "recurring_amount"},
    "contacts": {"time": "event_date", "campaign": "campaign", "arm": "arm", "control": "is_control"},
}
"""By role: the column that each setting adds, so that no query downstream knows a company's own names."""


@dataclass(frozen=True)
class Field(TableColumn):
    """A column of `staging.<source>` that comes from the file or from `derive`."""

    source: str
    header: str
    raw_name: str
    is_personal: bool = False
    is_standard: bool = False
    """It already has the name of the standard column that it fills."""

    @property
    def is_id(self) -> bool:
        return is_id_name(self.raw_name)

    def answers_to(self, typed: str) -> bool:
        return match_key(typed) in (match_key(self.header), match_key(f"{self.source}.{self.header}"))


def raw_fields(catalog: Catalog, config: Config, source: Source) -> list[Field]:
    """The file's columns and then the derived ones, whose type is not known until they are staged."""
    catalog.asked.add(f"raw.{source.name}")
    if source.is_summed:
        returned = {column.name: column.type for column in catalog.columns(f"raw.{source.name}")}
        fields = name_fields(summed_columns(config, source), config, source) if returned else []
        return [replace(field, type=returned[field.name]) for field in fields if field.name in returned]
    loaded: list[Column] = catalog.ask(
        ("source", source.name), lambda db: source_columns(db, source.name), []
    )
    return name_fields(loaded, config, source)


def summed_columns(config: Config, source: Source) -> list[Column]:
    """The columns that a Spark source's settings name. Their types are not known before it is read."""
    joined = [join.header for join in config.joins if join.source == source.name]
    named = [source.customer, source.time, source.arrived, *source.key, *source.personal, *joined]
    named += [*(source.measures or ()), *(source.categories or ())]
    by_name = {snake_case(header): header for header in reversed(named) if header}
    derived = set(map(snake_case, source.derive))
    return [Column(name, header, "") for name, header in reversed(by_name.items()) if name not in derived]


def name_fields(loaded: Sequence[Column], config: Config, source: Source) -> list[Field]:
    """Keep a source's columns out of the way of the standard ones, and mark the personal ones."""
    fields = [Field(column.name, column.type, source.name, column.header, column.name) for column in loaded]
    for header in source.derive:
        name = snake_case(header)
        if any(field.name == name for field in fields):
            raise ProjectError(
                f'{source.where}.derive: the source already has "{header}". Choose a new name.'
            )
        fields.append(Field(name, "", source.name, header, name))
    if not loaded:
        return fields
    personal = _personal_names(fields, config, source)
    filled = {
        (find_field(fields, header, f"{source.where}.{setting}").name, name)
        for setting, name in STANDARD_COLUMNS[source.role].items()
        if setting != "control" and (header := getattr(source, setting))
    }
    customer = source.customer and find_field(fields, source.customer, f"{source.where}.customer").name
    taken = {"customer_id", "is_unknown", *STANDARD_COLUMNS[source.role].values()}
    named = []
    for field in fields:
        is_standard = (field.name, field.name) in filled and not field.type.startswith("TIMESTAMP")
        name = field.name if is_standard else free_name(field.name, taken, source.name)
        if field.name == customer and not config.hides_ids:
            name, is_standard = "customer_id", True
        taken.add(name)
        is_personal = field.name in personal or (field.name == customer and config.hides_ids)
        named.append(replace(field, name=name, is_personal=is_personal, is_standard=is_standard))
    return named


def staged_fields(catalog: Catalog, config: Config, source: Source) -> list[Field]:
    """With every type known. Personal fields are among them, and must not be selected into `core`."""
    types = {column.name: column.type for column in catalog.columns(f"staging.{source.name}")}
    if catalog.is_blank:
        return []
    fields: list[Field] = []
    for untyped in raw_fields(catalog, config, source):
        field = replace(untyped, type=types.get(untyped.name, untyped.type))
        if field.header in source.derive:
            if any(mark in field.type for mark in ("[", "STRUCT", "MAP", "BLOB")):
                raise ProjectError(
                    f"{source.where}.derive.{field.header}: give a number, text, a date or a boolean."
                )
            field = replace(field, is_personal=field.is_personal or _shows_personal(field, fields, source))
        fields.append(field)
    return fields


def _shows_personal(derived: Field, earlier: Sequence[Field], source: Source) -> bool:
    """An age or a band says little, but text or a date made from a personal column may be that column again."""
    expression = derived_expression(source, derived.header)
    if not (derived.is_text or derived.is_time) or _gives_constants(expression):
        return False
    return any(field.is_personal and field.raw_name in inputs_of(expression) for field in earlier)


def _gives_constants(expression: exp.Expr | None) -> bool:
    if isinstance(expression, exp.Case):
        return all(map(_gives_constants, [*expression.args["ifs"], expression.args.get("default")]))
    if isinstance(expression, exp.If):
        return all(_gives_constants(expression.args.get(side)) for side in ("true", "false"))
    return expression is None or isinstance(expression, exp.Literal | exp.Null)


def own_columns(fields: Sequence[Field]) -> list[Field]:
    """The fields that are published beside the standard columns."""
    return [field for field in fields if not field.is_personal and not field.is_standard]


def find_field(fields: Sequence[Field], typed: str, where: str) -> Field:
    exact = [field for field in fields if typed in (field.header, field.raw_name)]
    if matches := exact or [field for field in fields if field.answers_to(typed)]:
        return matches[0]
    raise ProjectError(f'{where}: there is no column "{typed}". {closest(typed, [f.header for f in fields])}')


def field_for(catalog: Catalog, fields: Sequence[Field], typed: str, where: str) -> Field:
    """Like `find_field`, but before the data is known any name will do."""
    name = snake_case(typed)
    return Field(name, "", "", typed, name) if catalog.is_blank else find_field(fields, typed, where)


def _personal_names(fields: Sequence[Field], config: Config, source: Source) -> set[str]:
    for header in source.personal:
        find_field(fields, header, f"{source.where}.personal")
    headers = config.personal_in(source)
    for setting, header in source.published_headers:
        if match_key(header) in map(match_key, headers):
            raise ProjectError(
                f'{source.where}.{setting}: "{header}" is listed as personal, so it cannot be published. '
                "Remove it from one of the two."
            )
    return {field.name for field in fields if any(map(field.answers_to, headers))}
