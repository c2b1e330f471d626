"""`[sources.*]`: where an extract lies, how to read it, and how it enters the star schema."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, model_validator

from liftmart_warehouse.config.fields import Duration, Label, Names, Section
from liftmart_warehouse.names import match_key

Role = Literal["customers", "lookup", "events", "subscriptions", "contacts"]
Origin = Literal["back_office", "front_office", "web", "external", "personal"]
ColumnType = Literal["text", "integer", "decimal", "number", "boolean", "date", "timestamp"]

_REQUIRED: dict[Role, tuple[str, ...]] = {
    "customers": (),
    "lookup": ("key",),
    "events": ("customer", "time"),
    "subscriptions": ("customer", "start", "end"),
    "contacts": ("customer", "time", "campaign"),
}
_OPTIONAL: dict[Role, tuple[str, ...]] = {
    "customers": ("customer", "time", "stable"),
    "lookup": ("joins", "stable"),
    "events": ("key", "arrived", "measures", "categories", "regular", "engine", "master"),
    "subscriptions": ("key", "arrived", "amount", "measures", "categories", "regular", "end_is_last_day"),
    "contacts": ("key", "arrived", "arm", "control", "measures", "categories"),
}
_FROM_THE_FILE = ("customer", "time", "start", "end", "arrived", "campaign", "arm")
_ROLE_KEYS = {key for keys in (*_REQUIRED.values(), *_OPTIONAL.values()) for key in keys}


@dataclass(frozen=True)
class Join:
    """A lookup, and the column of another source that holds its key."""

    lookup: str
    source: str
    header: str


class Source(Section):
    """Columns are named as the file spells them."""

    name: str
    role: Role
    origin: Origin = "back_office"
    description: str = ""

    path: Names = ()
    url: str | None = Field(None, repr=False)
    table: str | None = None
    overwritten: Literal["append", "replace"] | None = None
    freshness: Duration | None = None

    encoding: str | None = None
    delimiter: str | None = Field(None, min_length=1, max_length=1)
    sheet: str | None = None
    header_row: int | None = Field(None, ge=1)
    date_format: str | dict[str, str] | None = None
    decimal: Literal[".", ","] | None = None
    types: dict[str, ColumnType] = {}
    optional: Names = ()
    max_rejected_share: float = Field(0.01, ge=0, le=1)

    customer: str | None = None
    time: str | None = None
    key: Names = ()
    arrived: str | None = None
    start: str | None = None
    end: str | None = None
    end_is_last_day: bool = False
    amount: str | None = None
    campaign: str | None = None
    arm: str | None = None
    control: Label | None = None
    joins: Names = ()

    derive: dict[str, str] = {}
    measures: Names | None = None
    categories: Names | None = None
    personal: Names = ()
    stable: Names = ()
    regular: bool = True
    engine: Literal["duckdb", "spark"] = "duckdb"
    master: str = Field(default="local[*]", repr=False)

    @property
    def where(self) -> str:
        """The start of an error message about this source."""
        return f"liftmart.toml, sources.{self.name}"

    @property
    def is_fact(self) -> bool:
        return self.role in ("events", "subscriptions", "contacts")

    @property
    def published_headers(self) -> list[tuple[str, str]]:
        """The settings that put a column's values in the warehouse, each with its column."""
        single = [(key, getattr(self, key)) for key in (*_FROM_THE_FILE[1:], "amount")]
        listed = [(key, header) for key in ("measures", "categories") for header in getattr(self, key) or ()]
        keys = [("key", header) for header in self.key if self.role == "lookup"]
        return [(key, header) for key, header in (*single, *listed, *keys) if header]

    @property
    def is_summed(self) -> bool:
        """Its rows stay on Spark, and the warehouse holds their totals by customer and day."""
        return self.engine == "spark"

    @property
    def can_be_revised(self) -> bool:
        """Its rows may arrive late or be replaced, so what a past month held depends on when one asks."""
        return bool(self.key or self.arrived)

    @model_validator(mode="after")
    def _suits_its_engine(self) -> Self:
        if not self.is_summed and "master" in self.model_fields_set:
            raise ValueError('master goes with engine = "spark".')
        unread = self.model_fields_set & {"url", "sheet", "header_row", "decimal", "overwritten"}
        if self.is_summed and unread:
            raise ValueError(
                f"{min(unread)} does not apply on Spark, which reads plain Parquet or CSV files."
            )
        if self.is_summed and (self.measures is None or self.categories is None):
            raise ValueError(
                "Spark returns only the columns that you list. Give measures and categories, or []."
            )
        return self

    @model_validator(mode="after")
    def _has_one_location(self) -> Self:
        if bool(self.path) == bool(self.url):
            raise ValueError('give either path = "..." or url = "..." with table = "...".')
        if bool(self.url) != bool(self.table):
            raise ValueError("url and table go together. Add the missing one.")
        return self

    @model_validator(mode="after")
    def _suits_its_role(self) -> Self:
        if missing := [key for key in _REQUIRED[self.role] if not getattr(self, key)]:
            raise ValueError(f'the role "{self.role}" needs {missing[0]} = "<column>".')
        allowed = {*_REQUIRED[self.role], *_OPTIONAL[self.role]}
        if stray := sorted(self.model_fields_set & _ROLE_KEYS - allowed):
            raise ValueError(f'{stray[0]} does not apply to the role "{self.role}". Remove it.')
        if self.role == "lookup" and len(self.key) != 1:
            raise ValueError("a lookup has one key column.")
        if self.role == "customers" and self.time and not self.customer:
            raise ValueError('dated extracts need customer = "<id column>" to follow a customer in time.')
        for key in _FROM_THE_FILE:
            if (header := getattr(self, key)) and match_key(header) in map(match_key, self.derive):
                raise ValueError(f'{key} must be a column of the file, and "{header}" is derived.')
        if self.control is not None and not self.arm:
            raise ValueError('control is a value of the arm column. Add arm = "<column>".')
        return self
