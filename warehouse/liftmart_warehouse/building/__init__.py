"""Tables and checks as data, and the runner that brings them up to date."""

from liftmart_warehouse.building.catalog import Catalog, TableColumn
from liftmart_warehouse.building.checks import Check, CheckResult, sql_check
from liftmart_warehouse.building.context import Build, Note, digest
from liftmart_warehouse.building.plan import Plan
from liftmart_warehouse.building.runner import Built, run_plan
from liftmart_warehouse.building.sql_tables import Partitions, SqlTable, sql_table
from liftmart_warehouse.building.tables import FrameTable, Table

__all__ = [
    "Build",
    "Built",
    "Catalog",
    "Check",
    "CheckResult",
    "FrameTable",
    "Note",
    "Partitions",
    "Plan",
    "SqlTable",
    "Table",
    "TableColumn",
    "digest",
    "run_plan",
    "sql_check",
    "sql_table",
]
