"""liftmart.toml, checked."""

from liftmart_warehouse.config.fields import Period
from liftmart_warehouse.config.settings import Config, read_config
from liftmart_warehouse.config.sources import Join, Source
from liftmart_warehouse.config.targets import Target

__all__ = ["Config", "Join", "Period", "Source", "Target", "read_config"]
