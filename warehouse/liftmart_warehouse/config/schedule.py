"""`[schedule]`: when the project runs by itself."""

from liftmart_warehouse.config.fields import Section


class Schedule(Section):
    refresh: str | None = None
    retrain: str | None = None
    timezone: str | None = None
