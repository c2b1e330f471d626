"""The user's own marts and checks."""

from liftmart_warehouse.building import Table
from liftmart_warehouse.project import Project


def with_user_sql(project: Project, tables: list[Table]) -> list[Table]:
    return tables
