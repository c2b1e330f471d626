"""LiftGP: genetic programming that optimises the decile table, and gives a formula that runs as SQL."""

from liftmart_analytics.gp.estimators import LiftGPClassifier, LiftGPRegressor, LiftGPTransformer

__all__ = ["LiftGPClassifier", "LiftGPRegressor", "LiftGPTransformer"]
