"""`[targets.*.economics]`: what a customer is worth and what a contact costs."""

import math

from pydantic import Field, field_validator

from liftmart_warehouse.config.fields import Section


class Economics(Section):
    value: float | str
    """A number, or a column that gives each customer's."""
    value_factor: float = Field(1, gt=0, allow_inf_nan=False)
    """Turns a column such as a monthly fee into what the customer is worth."""
    contact_cost: float = Field(0, ge=0, allow_inf_nan=False)
    offer_cost: float = Field(0, ge=0, allow_inf_nan=False)
    save_rate: float = Field(ge=0, le=1)

    @field_validator("value")
    @classmethod
    def _is_worth_something(cls, value: float | str) -> float | str:
        if not isinstance(value, str) and not 0 < value < math.inf:
            raise ValueError("give a number above 0, or the name of a column.")
        return value
