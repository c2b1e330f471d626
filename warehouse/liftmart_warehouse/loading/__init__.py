"""From sources to `raw`: incremental, idempotent, and whole after any fault."""

from liftmart_warehouse.loading.erasure import erase_customers, normal_id
from liftmart_warehouse.loading.files import source_stamp
from liftmart_warehouse.loading.history import prepare_history, source_columns
from liftmart_warehouse.loading.loader import Loaded, load_source

__all__ = [
    "Loaded",
    "erase_customers",
    "load_source",
    "normal_id",
    "prepare_history",
    "source_columns",
    "source_stamp",
]
