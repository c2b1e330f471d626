"""Reading one of the user's SQL files: a single query, and the tables that it names."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import sqlglot
from sqlglot import TokenType, exp

from liftmart_warehouse.errors import ProjectError

_ROW_MAKERS = ("range", "generate_series", "unnest", "json_each", "json_tree")
"""The table functions that see nothing but their arguments."""
_SESSION_READERS = ("getvariable", "getenv", "current_setting", "json_serialize_plan")


@dataclass(frozen=True)
class UserQuery:
    file: str
    """As messages name it."""
    sql: str
    """Without semicolons, so that it can stand inside another statement."""
    reads: frozenset[str]


def read_query(path: Path, file: str) -> UserQuery:
    try:
        sql = path.read_text(encoding="utf-8-sig")
        tokens = sqlglot.tokenize(sql, dialect="duckdb")
        parsed = sqlglot.parse(sql, dialect="duckdb")
    except UnicodeDecodeError:
        raise ProjectError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except sqlglot.ParseError as error:
        place = next((f', line {e["line"]}, at "{e["highlight"]}"' for e in error.errors), "")
        raise ProjectError(f"{file}{place}: this is not valid SQL. Write one plain DuckDB query.") from None
    except sqlglot.TokenError:
        raise ProjectError(f"{file}: a quote or a comment is never closed. Close it.") from None
    statements = [found for found in parsed if found and not isinstance(found, exp.Semicolon)]
    if len(statements) != 1:
        raise ProjectError(f"{file} holds {len(statements)} statements. Write exactly one query in a file.")
    [query] = statements
    if not isinstance(query, exp.Query | exp.Values | exp.Pivot) or query.find(
        exp.DML, exp.DDL, exp.Into, exp.Command
    ):
        raise ProjectError(f"{file}: write the select alone. liftmart creates whatever it needs from it.")
    _refuse_outside_values(query, file)
    for token in tokens:
        if token.token_type == TokenType.SEMICOLON:
            sql = f"{sql[: token.start]} {sql[token.end + 1 :]}"
    return UserQuery(file, sql, frozenset(_tables(query, file)))


def _refuse_outside_values(query: exp.Expr, file: str) -> None:
    """Lineage cannot follow a file or a variable, and what they hold may be personal."""
    for function in query.find_all(exp.Func):
        name = function.sql(dialect="duckdb").partition("(")[0].strip('"').lower()
        gives_rows = isinstance(function.parent, exp.Table | exp.Lateral) and function.arg_key == "this"
        if name in _SESSION_READERS or (gives_rows and name not in _ROW_MAKERS):
            raise ProjectError(
                f"{file}: {name}() reads from outside the published tables. Select from core or marts, "
                "and add any file to liftmart.toml as a source."
            )
    if query.find(exp.Placeholder, exp.Parameter):
        raise ProjectError(f"{file}: a query takes no parameters or variables. Write the value in.")


def _tables(query: exp.Expr, file: str) -> Iterator[str]:
    for table in query.find_all(exp.Table):
        if isinstance(table.this, exp.Func) and not table.db:
            continue
        if table.db:
            yield ".".join(part.name for part in table.parts).lower()
        # DuckDB would look for any other bare name among the private tables, and then among files.
        elif table.name.lower() not in _visible_ctes(table):
            raise ProjectError(
                f'{file}: "{table.name}" has no schema. Name a table in full, such as marts.customer_360.'
            )


def _visible_ctes(node: exp.Expr) -> set[str]:
    """Inside its own definition a name still means the outer table, except in a recursive step."""
    path = [node]
    while path[-1].parent:
        path.append(path[-1].parent)
    visible: list[exp.CTE] = []
    for child, parent in pairwise(path):
        if isinstance(parent, exp.With):
            visible += parent.expressions[: child.index or 0]
            step = child.this.expression if isinstance(child.this, exp.Union) else None
            if parent.recursive and any(inner is step for inner in path):
                visible.append(parent.expressions[child.index or 0])
        elif (clause := parent.args.get("with_")) and clause is not child:
            visible += clause.expressions
    return {cte.alias.lower() for cte in visible}
