"""Planning a campaign, and measuring what it changed. The uplift model is in `campaigns.uplift`."""

from liftmart_analytics.campaigns.design import ArmSizes, assign_control, detectable_effect, sample_size
from liftmart_analytics.campaigns.drift import drift_table, population_stability
from liftmart_analytics.campaigns.profit import (
    Assumptions,
    buying_chance,
    expected_profit,
    profit_curve,
    profit_sensitivity,
)
from liftmart_analytics.campaigns.qini import qini_area, qini_curve, uplift_deciles
from liftmart_analytics.campaigns.readout import campaign_readout, check_arm_sizes

__all__ = [
    "ArmSizes",
    "Assumptions",
    "assign_control",
    "buying_chance",
    "campaign_readout",
    "check_arm_sizes",
    "detectable_effect",
    "drift_table",
    "expected_profit",
    "population_stability",
    "profit_curve",
    "profit_sensitivity",
    "qini_area",
    "qini_curve",
    "sample_size",
    "uplift_deciles",
]
