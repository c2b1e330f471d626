"""Small pieces of sqlglot's tree."""

from sqlglot import exp

written = exp.var
"""SQL that is ours or a definition's. It was checked when the cube was published, so it is not parsed again."""


def select_from(source: exp.Query | str, name: str, *columns: str | exp.Expr) -> exp.Select:
    select = exp.Select(expressions=[written(c) if isinstance(c, str) else c for c in columns])
    return select.from_(relation(source, name), copy=False)


def relation(source: exp.Query | str, name: str) -> exp.Expr:
    if isinstance(source, exp.Query):
        return source.subquery(exp.to_identifier(name), copy=False)
    return exp.Table(this=written(source.strip()), alias=exp.TableAlias(this=exp.to_identifier(name)))


def named(value: str | exp.Expr, name: str) -> exp.Alias:
    return exp.Alias(this=written(value) if isinstance(value, str) else value, alias=exp.to_identifier(name))
