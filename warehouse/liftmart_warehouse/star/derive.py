"""The expressions of `derive`."""

import sqlglot
from sqlglot import exp

from liftmart_warehouse.config import Source
from liftmart_warehouse.errors import ProjectError


def derived_expression(source: Source, name: str) -> exp.Expr:
    where = f"{source.where}.derive.{name}"
    try:
        statements = sqlglot.parse(source.derive[name], dialect="duckdb")
    except sqlglot.errors.SqlglotError as error:
        raise ProjectError(f"{where}: this is not a SQL expression. {str(error).splitlines()[0]}") from None
    expression = statements[0] if len(statements) == 1 else None
    # An aggregate or a window would let one row see later ones.
    if not isinstance(expression, exp.Condition | exp.Interval) or expression.find(
        exp.Query, exp.Window, exp.AggFunc
    ):
        raise ProjectError(
            f'{where}: write one expression over the row\'s own columns, such as "quantity * price".'
        )
    return expression


def inputs_of(expression: exp.Expr) -> set[str]:
    return {column.name.lower() for column in expression.find_all(exp.Column)}
