"""Our DuckDB SQL as Spark SQL."""

import sqlglot
from sqlglot import exp

from liftmart_warehouse.errors import ProjectError

# sqlglot translates much more, but some of it (date arithmetic, casts to an integer) silently gives other values.
_SAME_ON_BOTH = (
    *(exp.Column, exp.Identifier, exp.Literal, exp.Null, exp.Boolean, exp.Paren),
    *(
        exp.Add,
        exp.Sub,
        exp.Mul,
        exp.Div,
        exp.Neg,
        exp.Abs,
        exp.Coalesce,
        exp.Nullif,
        exp.Greatest,
        exp.Least,
    ),
    *(
        exp.EQ,
        exp.NEQ,
        exp.GT,
        exp.GTE,
        exp.LT,
        exp.LTE,
        exp.Between,
        exp.In,
        exp.Is,
        exp.And,
        exp.Or,
        exp.Not,
    ),
    *(exp.Case, exp.If, exp.Lower, exp.Upper),
)


def to_spark(sql: str) -> str:
    """Each `schema.table` becomes the temporary view `schema_table`."""
    query = sqlglot.parse_one(sql, dialect="duckdb")
    for table in query.find_all(exp.Table):
        if table.db:
            table.set("this", exp.to_identifier(view_name(f"{table.db}.{table.name}")))
            table.set("db", None)
    return query.sql(dialect="spark", comments=False)


def view_name(table: str) -> str:
    return table.replace(".", "_")


def portable(expression: exp.Expr, where: str) -> str:
    """A derived column as DuckDB SQL that gives the same values once it is translated."""
    for node in expression.walk():
        if not isinstance(node, _SAME_ON_BOTH):
            raise ProjectError(
                f"{where}: {node.sql(dialect='duckdb')} may give other values on Spark. Use arithmetic, comparisons, "
                "case, coalesce, nullif, abs, greatest, least, lower and upper."
            )
    expression = expression.copy()
    # DuckDB divides in doubles, where Spark would round a decimal and fail on zero.
    for division in list(expression.find_all(exp.Div)):
        division.set("this", exp.cast(division.this, "double", copy=False))
        division.set("expression", exp.Nullif(this=division.expression, expression=exp.Literal.number(0)))
    return expression.sql(dialect="duckdb")
