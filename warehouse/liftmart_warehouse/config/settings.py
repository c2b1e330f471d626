"""The whole of liftmart.toml: its top-level settings, the links between its sections, and its errors."""

import difflib
import re
import tomllib
from datetime import date
from pathlib import Path
from typing import Any, get_args

from pydantic import Field, ValidationError

from liftmart_warehouse.config.campaigns import Campaigns
from liftmart_warehouse.config.cubes import Cube
from liftmart_warehouse.config.fields import Section, TimeZone
from liftmart_warehouse.config.schedule import Schedule
from liftmart_warehouse.config.sources import Join, Role, Source
from liftmart_warehouse.config.targets import Target
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.names import match_key, snake_case


class Config(Section):
    title: str | None = None
    simulated: bool = False
    as_of: date | None = None
    timezone: TimeZone = "UTC"
    memory_limit: str = Field("4GB", pattern=r"(?i)^\d+(\.\d+)? ?[MGT]i?B$")
    threads: int | None = Field(None, ge=1)
    sources: dict[str, Source] = Field(min_length=1)
    targets: dict[str, Target] = {}
    cubes: dict[str, Cube] = {}
    campaigns: Campaigns = Campaigns()
    schedule: Schedule = Schedule()

    def with_role(self, *roles: Role) -> list[Source]:
        return [source for source in self.sources.values() if source.role in roles]

    @property
    def facts(self) -> list[Source]:
        return [source for source in self.sources.values() if source.is_fact]

    @property
    def dated_targets(self) -> list[Target]:
        return [target for target in self.targets.values() if target.is_dated]

    @property
    def joins(self) -> list[Join]:
        return [
            Join(lookup.name, *joined.partition(".")[::2])
            for lookup in self.with_role("lookup")
            for joined in lookup.joins
        ]

    def joins_of(self, source: str) -> list[Join]:
        """The lookups that describe a source's rows: its own, then those of these lookups."""
        direct = [join for join in self.joins if join.source == source]
        return direct + [further for join in direct for further in self.joins_of(join.lookup)]

    def personal_in(self, source: Source) -> list[str]:
        """A column that is personal in one source about customers is personal in the others too, unless
        they give it a part that publishes it. A lookup's "Name" is a product's, so it stands apart."""
        if source.role == "lookup":
            return list(source.personal)
        published = {match_key(header) for _, header in source.published_headers}
        others = [
            header for other in self.sources.values() if other.role != "lookup" for header in other.personal
        ]
        return [*source.personal, *(header for header in others if match_key(header) not in published)]

    @property
    def hides_ids(self) -> bool:
        """Whether the customer id is itself personal, so that a salted hash stands in for it."""
        return any(
            source.customer and match_key(source.customer) in map(match_key, source.personal)
            for source in self.sources.values()
        )


def read_config(path: Path) -> Config:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        raise ProjectError(
            f"{path.parent} has no liftmart.toml. Create one with `liftmart init`, or name the folder with -p."
        ) from None
    except UnicodeDecodeError:
        raise ProjectError("liftmart.toml is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ProjectError(f"liftmart.toml is not valid TOML: {error}.") from None
    try:
        config = Config.model_validate(_with_names(document))
    except ValidationError as error:
        raise ProjectError(_explain(error)) from None
    _check_joins(config)
    for target in config.targets.values():
        _check_target(config, target)
    return config


def _with_names(document: dict[str, Any]) -> dict[str, Any]:
    """Hand each source, target and cube its name, which becomes part of table names."""
    for group in ("sources", "targets", "cubes"):
        sections = document.get(group)
        for name, section in sections.items() if isinstance(sections, dict) else ():
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                raise ProjectError(
                    f"liftmart.toml, {group}.{name}: a name holds only a to z, digits and _, and starts "
                    f'with a letter. Try "{snake_case(name)}".'
                )
            if isinstance(section, dict):
                if "name" in section:
                    raise ProjectError(f'liftmart.toml, {group}.{name}: unknown key "name". Remove it.')
                section["name"] = name
    return document


def _explain(error: ValidationError) -> str:
    # A misspelt key also makes the right one go missing, so it is the cause to report.
    first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    path = [str(part) for part in first["loc"]]
    if first["type"] == "extra_forbidden":
        key = path.pop()
        keys = _keys_at(path)
        # A far match misleads: the nearest key to "date" is "master".
        is_misspelt = difflib.get_close_matches(key.casefold(), keys, cutoff=0.7)
        hint = closest(key, keys) if is_misspelt else f"The keys are {', '.join(keys)}."
        what = f'unknown key "{key}". {hint}'
    elif first["type"] == "missing":
        what = f"{path.pop()} is missing. Add it."
    elif first["type"] == "value_error":
        what = str(first["ctx"]["error"])
    else:
        what = f"{first['msg'].replace('Input', 'this')}."
    return f"liftmart.toml{', ' if path else ''}{'.'.join(path)}: {what}"


def _keys_at(path: list[str]) -> list[str]:
    section: type[Section] = Config
    for part in path:
        if field := section.model_fields.get(part):
            kinds = (field.annotation, *get_args(field.annotation))
            section = next((k for k in kinds if isinstance(k, type) and issubclass(k, Section)), section)
    return [key for key in section.model_fields if key != "name"]


def _check_joins(config: Config) -> None:
    for join in config.joins:
        where = f"{config.sources[join.lookup].where}.joins"
        if not join.header:
            raise ProjectError(f'{where}: write it as "<source>.<column>", such as "crm.Zip Code".')
        if join.source not in config.sources:
            raise ProjectError(
                f'{where}: there is no source "{join.source}". {closest(join.source, config.sources)}'
            )
        joined = config.sources[join.source]
        hidden = config.personal_in(joined) + (
            [joined.customer] if config.hides_ids and joined.customer else []
        )
        if match_key(join.header) in map(match_key, hidden):
            raise ProjectError(
                f'{where}: "{join.header}" is personal, and a lookup publishes its keys. '
                "Take it out of personal, or remove the join."
            )
    for lookup in config.with_role("lookup"):
        try:
            config.joins_of(lookup.name)
        except RecursionError:
            raise ProjectError(f"{lookup.where}.joins: lookups join one another in a circle.") from None


def _check_target(config: Config, target: Target) -> None:
    role_by_kind: dict[str, Role] = {"column": "customers", "cancellation": "subscriptions"}
    links: list[tuple[str, str | None, Role]] = [
        ("source", target.source, role_by_kind.get(target.kind, "events")),
        ("active_in", target.active_in, "events"),
        ("validation.test_source", target.validation.test_source, "customers"),
    ]
    for key, name, role in links:
        names = [source.name for source in config.with_role(role)]
        if name is not None and name not in names:
            raise ProjectError(
                f'{target.where}.{key}: there is no source "{name}" with the role "{role}". '
                + closest(name, names)
            )
    if target.kind == "column" and not config.with_role("customers"):
        raise ProjectError(f'{target.where}: the kind "column" needs a source with the role "customers".')
