"""Rendering the SQL files, and reading what their headers say."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import jinja2

from liftmart_warehouse.names import UNKNOWN, identifier, literal

_DESCRIBED_COLUMN = re.compile(r'([^\s".,()]+)"?,? +-- (.+)')


@dataclass(frozen=True)
class Header:
    """What a SQL file's comments say of its table."""

    description: str
    key: tuple[str, ...]
    columns: dict[str, str]
    is_view: bool
    is_warning: bool


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(str(files("liftmart_sql"))),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"id": identifier, "text": literal, "comment": _one_line}
    environment.filters["day"] = lambda day: f"date {literal(day)}"
    environment.globals["UNKNOWN"] = literal(UNKNOWN)
    return environment


def _one_line(text: object) -> str:
    return " ".join(str(text).split())


def render(template: str, /, **values: object) -> str:
    """A file of liftmart_sql as SQL. Users' names pass through `| id`, and their values through `| text`
    (`| day` for a date, `| comment` in a comment)."""
    return _environment().get_template(template).render(values)


def read_header(sql: str) -> Header:
    """The opening comment describes the table, apart from its lines `key: a, b`, `kind: view` and, in a
    check, `severity: warn`. A comment at the end of a column's line describes that column."""
    description: list[str] = []
    settings: dict[str, str] = {}
    for line in sql.lstrip().splitlines():
        if not line.startswith("--"):
            break
        text = line.removeprefix("--").strip()
        if setting := re.fullmatch(r"(key|kind|severity): *(.*)", text):
            settings[setting[1]] = setting[2]
        else:
            description.append(text)
    return Header(
        description=" ".join(description).strip(),
        key=tuple(name.strip() for name in settings.get("key", "").split(",") if name.strip()),
        columns=dict(_DESCRIBED_COLUMN.findall(sql)),
        is_view=settings.get("kind") == "view",
        is_warning=settings.get("severity") == "warn",
    )
