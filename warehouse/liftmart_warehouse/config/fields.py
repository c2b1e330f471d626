"""The kinds of value that several sections of liftmart.toml share."""

import re
import zoneinfo
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal

from dateutil.relativedelta import relativedelta
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, PlainValidator

from liftmart_warehouse.errors import closest


class Section(BaseModel):
    """A table of liftmart.toml. Unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


@dataclass(frozen=True)
class Period:
    """A length of time on the calendar."""

    count: int
    unit: Literal["days", "months"]

    def after(self, day: date) -> date:
        return day + self._delta

    def before(self, day: date) -> date:
        return day - self._delta

    @property
    def _delta(self) -> relativedelta:
        return relativedelta(days=self.count) if self.unit == "days" else relativedelta(months=self.count)

    @property
    def sql(self) -> str:
        return f"interval {self.count} {self.unit}"

    def __str__(self) -> str:
        return f"{self.count} {self.unit[:-1] if self.count == 1 else self.unit}"


def parse_period(text: object) -> Period:
    if isinstance(text, Period):
        return text
    match = re.fullmatch(r"\s*(\d{1,3})\s*(day|week|month|year)s?\s*", str(text), re.IGNORECASE)
    if not match:
        raise ValueError(f'"{text}" is not a length of time. Write one such as "30 days" or "2 months".')
    count, unit = int(match[1]), match[2].lower()
    if unit in ("day", "week"):
        return Period(count * (7 if unit == "week" else 1), "days")
    return Period(count * (12 if unit == "year" else 1), "months")


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_text(value: Any) -> Any:
    return str(value).lower() if isinstance(value, bool | int | float) else value


def _known_zone(name: str) -> str:
    if name != "UTC" and name not in (zones := zoneinfo.available_timezones()):
        raise ValueError(f'"{name}" is not a time zone. {closest(name, zones)}')
    return name


TimeZone = Annotated[str, AfterValidator(_known_zone)]
Duration = Annotated[Period, PlainValidator(parse_period)]
Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
"""One name, or a list of them."""
Label = Annotated[str, BeforeValidator(_as_text)]
"""A value in the data, which TOML may hold as text, a number or a boolean."""
