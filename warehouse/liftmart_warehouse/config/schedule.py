"""`[schedule]`: when the project runs by itself, and whom it tells when it fails."""

from pydantic import Field

from liftmart_warehouse.config.fields import Section, TimeZone


class Schedule(Section):
    refresh: str | None = None
    retrain: str | None = None
    timezone: TimeZone | None = None
    watch: bool = True
    settle_seconds: int = Field(default=30, ge=1)
    webhook: str | None = Field(default=None, pattern=r"^(https?://|\$\{)", repr=False)
