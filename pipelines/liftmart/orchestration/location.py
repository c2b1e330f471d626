"""The code location that `liftmart ui` serves."""

import os

import dagster as dg

from liftmart.orchestration.definitions import definitions

PROJECT_VARIABLE = "LIFTMART_PROJECT"


@dg.definitions
def liftmart() -> dg.Definitions:
    return definitions(os.environ[PROJECT_VARIABLE])
