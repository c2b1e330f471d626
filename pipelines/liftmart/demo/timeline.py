"""The demo's calendar. It is fixed, so that a seed gives the same company on any day."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Days = NDArray[np.datetime64]

AS_OF = np.datetime64("2026-12-01", "D")
EARLIER_MONTHS = 24
"""Contracts go back to the company's launch, this long before the other feeds begin."""


@dataclass(frozen=True)
class Timeline:
    """Months are numbered from the launch. One month past AS_OF is played too, for notices to leave."""

    months: int

    @property
    def length(self) -> int:
        return EARLIER_MONTHS + self.months + 1

    @property
    def recorded(self) -> range:
        """The months that the feeds cover."""
        return range(EARLIER_MONTHS, EARLIER_MONTHS + self.months)

    @property
    def first_days(self) -> Days:
        """Of every month, and of the one after the last."""
        launch = AS_OF.astype("datetime64[M]") - (EARLIER_MONTHS + self.months)
        days: Days = (launch + np.arange(self.length + 1)).astype("datetime64[D]")
        return days

    @property
    def month_of_year(self) -> NDArray[np.int64]:
        return self.first_days[:-1].astype("datetime64[M]").astype(np.int64) % 12 + 1

    @property
    def campaigns(self) -> range:
        """The months that open with a retention campaign: one a quarter, the last old enough to judge."""
        return range(self.recorded.stop - 4, self.recorded.start, -3)

    def label(self, month: int) -> str:
        return str(self.first_days[month])[:7]
