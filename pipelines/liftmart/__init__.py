"""A customer warehouse that ends in a ranked list.

Each name is imported when it is first used, so that `import liftmart` loads no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from liftmart_analytics.errors import InputError
from liftmart_warehouse import VERSION as __version__
from liftmart_warehouse.errors import ProjectError

if TYPE_CHECKING:
    from liftmart.orchestration.definitions import definitions as definitions
    from liftmart_analytics.campaigns import campaign_readout as campaign_readout
    from liftmart_analytics.evaluation import auc as auc
    from liftmart_analytics.evaluation import compare_auc as compare_auc
    from liftmart_analytics.evaluation import compare_proportions as compare_proportions
    from liftmart_analytics.evaluation import confusion_matrix as confusion_matrix
    from liftmart_analytics.evaluation import decile_table as decile_table
    from liftmart_analytics.evaluation import evaluate as evaluate
    from liftmart_analytics.evaluation import proportion_interval as proportion_interval
    from liftmart_analytics.evaluation import roc_curve as roc_curve
    from liftmart_analytics.gp import LiftGPClassifier as LiftGPClassifier
    from liftmart_analytics.gp import LiftGPRegressor as LiftGPRegressor
    from liftmart_analytics.gp import LiftGPTransformer as LiftGPTransformer
    from liftmart_marts.cubes.frames import cube as cube
    from liftmart_marts.cubes.frames import cubes as cubes
    from liftmart_marts.profiling.frames import profile as profile
    from liftmart_warehouse.engine import connect as connect

_HOMES = {
    "liftmart.orchestration.definitions": ["definitions"],
    "liftmart_analytics.campaigns": ["campaign_readout"],
    "liftmart_analytics.evaluation": [
        "auc",
        "compare_auc",
        "compare_proportions",
        "confusion_matrix",
        "decile_table",
        "evaluate",
        "proportion_interval",
        "roc_curve",
    ],
    "liftmart_analytics.gp": ["LiftGPClassifier", "LiftGPRegressor", "LiftGPTransformer"],
    "liftmart_marts.cubes.frames": ["cube", "cubes"],
    "liftmart_marts.profiling.frames": ["profile"],
    "liftmart_warehouse.engine": ["connect"],
}
_HOME_OF = {name: module for module, names in _HOMES.items() for name in names}

__all__ = ["InputError", "ProjectError", "__version__", *_HOME_OF]


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module 'liftmart' has no attribute {name!r}")
    return getattr(import_module(_HOME_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
