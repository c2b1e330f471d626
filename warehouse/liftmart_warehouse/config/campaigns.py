"""`[campaigns]`: the rules that every campaign follows, and experiments that a customer file records."""

from typing import Literal

from liftmart_warehouse.config.fields import Duration, Label, Names, Section


class Experiment(Section):
    """A past campaign whose arm is a column of the customer file."""

    arm: str
    control: Label | None = None


class Campaigns(Section):
    eligible: str | None = None
    opted_out: str | None = None
    do_not_contact: Names = ()
    rest: Duration | None = None
    columns: Names = ()
    goals: dict[str, Literal["lower", "raise"]] = {}
    experiments: dict[str, Experiment] = {}
