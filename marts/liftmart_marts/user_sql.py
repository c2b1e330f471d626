"""The user's own marts and checks: each file in a project's sql/marts/ and sql/checks/."""

import re
from collections.abc import Iterator
from dataclasses import replace

from liftmart_marts.user_query import UserQuery, read_query
from liftmart_warehouse.building import Check, Plan, SqlTable, Table
from liftmart_warehouse.building.tables import PRIVATE_SCHEMAS
from liftmart_warehouse.errors import ProjectError, closest
from liftmart_warehouse.project import Project
from liftmart_warehouse.templates import read_header


class UserMart(SqlTable):
    """It may have the name of a built-in mart that the project lacks the sources for."""


def with_user_sql(project: Project, tables: list[Table]) -> list[Table]:
    """The built-in tables and then the user's, with the user's checks attached."""
    files = list(_files(project))
    tables = [*tables, *(_mart(name, query) for folder, name, query in files if folder == "marts")]
    readable = [table.name for table in tables if table.is_published and not table.is_closing]
    for _, _, query in files:
        _check_reads(query, readable)
    if checks := [_check(name, query) for folder, name, query in files if folder == "checks"]:
        plan = Plan(tables)
        for check in checks:
            _attach(check, plan)
    return tables


def _files(project: Project) -> Iterator[tuple[str, str, UserQuery]]:
    layout = project.layout
    for path in sorted(layout.user_sql.rglob("*.[sS][qQ][lL]")):
        parts = path.relative_to(layout.user_sql).parts
        # Editors and archivers leave hidden copies beside the real files.
        if not path.is_file() or any(part.startswith(".") for part in parts):
            continue
        file, folder = path.relative_to(layout.root).as_posix(), parts[0].lower()
        if folder not in ("marts", "checks"):
            raise ProjectError(
                f"{file} would never run. Move it to sql/marts/ or sql/checks/, or out of sql/."
            )
        name = re.sub(r"[ -]+", "_", path.stem.lower())
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise ProjectError(
                f"{file}: a name holds only a to z, digits and _, and starts with a letter. Rename the file."
            )
        yield folder, name, read_query(path, file)


def _mart(name: str, query: UserQuery) -> Table:
    header, name = read_header(query.sql), f"marts.{name}"
    if name in query.reads:
        raise ProjectError(
            f"{query.file} makes {name} and also reads it, which is a cycle. Rename the file, or read another table."
        )
    table = UserMart(
        name=name,
        description=header.description or f"The rows of {query.file}.",
        reads=query.reads,
        key=header.key,
        blame=query.file,
        is_view=header.is_view,
        query=lambda _: query.sql,
        outline=query.sql,
    )
    table.checks = tuple(_blamed(check, query.file) for check in table.checks)
    return table


def _check(name: str, query: UserQuery) -> Check:
    header = read_header(query.sql)
    if not query.reads:
        raise ProjectError(f"{query.file} reads no table. A check selects the rows that break its claim.")
    check = Check(name, header.description, not header.is_warning, query.reads, lambda _: query.sql)
    return _blamed(check, query.file)


def _blamed(check: Check, file: str) -> Check:
    return replace(check, description=f"{check.description} See {file}.".strip(), blame=file)


def _check_reads(query: UserQuery, readable: list[str]) -> None:
    for name in sorted(query.reads.difference(readable)):
        schema = name.partition(".")[0]
        if schema in PRIVATE_SCHEMAS:
            raise ProjectError(
                f"{query.file}: {name} is private, as it may hold personal values. Read core or marts instead."
            )
        if schema == "meta":
            raise ProjectError(
                f"{query.file}: {name} cannot be read here, as a run describes itself only after everything "
                "else is built. Query it with `liftmart sql`."
            )
        raise ProjectError(f"{query.file}: there is no table {name}. {closest(name, readable)}")


def _attach(check: Check, plan: Plan) -> None:
    """To the last table that it reads, so that it runs as early as it can and adds no cycle."""
    table = next(plan.tables[name] for name in reversed(plan.tables) if name in check.reads)
    if any(other.name == check.name for other in table.checks):
        raise ProjectError(
            f"{check.blame}: {table.name} already has a check named {check.name}. Rename the file."
        )
    table.checks = (*table.checks, check)
