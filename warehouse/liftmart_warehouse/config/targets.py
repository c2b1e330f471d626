"""`[targets.*]`: what to predict, and how to judge the models."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from liftmart_warehouse.config.economics import Economics
from liftmart_warehouse.config.fields import Duration, Label, Names, Period, Section

Kind = Literal["column", "cancellation", "inactivity", "response", "amount"]
Scheme = Literal["holdout", "kfold", "repeated_kfold", "leave_one_out", "grouped", "backtest"]

_DATED = ("source", "horizon")
_REQUIRED: dict[Kind, tuple[str, ...]] = {
    "column": ("column",),
    "cancellation": _DATED,
    "inactivity": _DATED,
    "response": _DATED,
    "amount": (*_DATED, "measure"),
}
_OPTIONAL: dict[Kind, tuple[str, ...]] = {
    "column": ("source", "positive", "weight", "base_rate"),
    "cancellation": ("grace", "active_within", "max_cutoffs"),
    "inactivity": ("active_within", "max_cutoffs"),
    "response": ("active_within", "active_in", "max_cutoffs"),
    "amount": ("active_within", "active_in", "max_cutoffs"),
}
_KIND_KEYS = {key for keys in (*_REQUIRED.values(), *_OPTIONAL.values()) for key in keys}


class Validation(Section):
    scheme: Scheme | None = None
    folds: int | None = Field(default=None, ge=1, le=100)
    repeats: int = Field(default=3, ge=1, le=100)
    test_share: float = Field(default=0.3, gt=0, lt=1)
    group: str | None = None
    test_source: str | None = None

    @model_validator(mode="after")
    def _is_one_scheme(self) -> Self:
        if self.test_source and self.scheme:
            raise ValueError("give a scheme or a test_source, not both.")
        if self.group and self.scheme != "grouped":
            raise ValueError('group goes with scheme = "grouped".')
        return self


def _scheme_alone(value: Any) -> Any:
    return {"scheme": value} if isinstance(value, str) else value


class Target(Section):
    name: str
    kind: Kind
    description: str = ""

    column: str | None = None
    positive: Label | None = None
    weight: str | None = None
    base_rate: float | None = Field(default=None, gt=0, lt=1)

    source: str | None = None
    horizon: Duration | None = None
    grace: Duration = Period(30, "days")
    active_within: Duration | None = None
    active_in: str | None = None
    measure: str | None = None
    max_cutoffs: int = Field(default=36, ge=2)

    exclude: Names = ()
    include: Names = ()
    features: Names = ()
    models: Names | None = Field(default=None, min_length=1)
    synthetic: bool = False
    validation: Annotated[Validation, BeforeValidator(_scheme_alone)] = Validation()
    max_training_rows: int = Field(default=200_000, ge=100)
    seed: int = Field(default=0, ge=0, lt=2**31)
    threshold: float | None = None
    depth: float | None = Field(default=None, gt=0, le=1)
    # Left out of a model's stored settings, so that new prices do not train it again.
    costs: dict[Literal["tp", "fp", "tn", "fn"], float] | None = Field(default=None, exclude=True)
    economics: Economics | None = None

    @property
    def where(self) -> str:
        """The start of an error message about this target."""
        return f"liftmart.toml, targets.{self.name}"

    @property
    def is_dated(self) -> bool:
        return self.kind != "column"

    @property
    def lookback(self) -> Period:
        """The history that a cutoff needs, and how recent an event makes a customer active."""
        return self.active_within or Period(0 if self.kind == "cancellation" else 6, "months")

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Self:
        if missing := [key for key in _REQUIRED[self.kind] if not getattr(self, key)]:
            raise ValueError(f'the kind "{self.kind}" needs {missing[0]} = "...".')
        allowed = {*_REQUIRED[self.kind], *_OPTIONAL[self.kind]}
        if stray := sorted(self.model_fields_set & _KIND_KEYS - allowed):
            raise ValueError(f'{stray[0]} does not apply to the kind "{self.kind}". Remove it.')
        if any(period and not period.count for period in (self.horizon, self.active_within)):
            raise ValueError("horizon and active_within must be longer than nothing.")
        if self.is_dated and (
            self.validation.test_source or self.validation.scheme not in (None, "backtest")
        ):
            raise ValueError('a target with cutoffs is judged out of time. Use validation = "backtest".')
        if not self.is_dated and self.validation.scheme == "backtest":
            raise ValueError('a backtest needs cutoffs, and the kind "column" has none. Use "kfold".')
        return self
