"""The one reader: from a file as people save it to typed columns, rejected rows and notes."""

from liftmart_warehouse.reading.columns import Column, find_column, find_header
from liftmart_warehouse.reading.extract import Reject
from liftmart_warehouse.reading.options import ReadOptions
from liftmart_warehouse.reading.tables import Reading, read_frame, read_series, read_table

__all__ = [
    "Column",
    "ReadOptions",
    "Reading",
    "Reject",
    "find_column",
    "find_header",
    "read_frame",
    "read_series",
    "read_table",
]
