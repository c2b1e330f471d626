"""`[targets.*.economics]`: what a customer is worth and what a contact costs."""

from pydantic import Field

from liftmart_warehouse.config.fields import Section


class Economics(Section):
    value: float | str
    contact_cost: float = Field(0, ge=0)
    offer_cost: float = Field(0, ge=0)
    save_rate: float = Field(ge=0, le=1)
