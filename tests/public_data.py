"""Where the public data sets lie. They are not part of the project, so tests skip without them."""

import os
from pathlib import Path

import pytest

ROOT = Path(os.environ.get("LIFTMART_DATA", Path(__file__).parents[2] / "shared" / "data"))


def public_data(relative):
    path = ROOT / relative
    if not path.exists():
        pytest.skip(f"needs the public data set {relative}; set LIFTMART_DATA to its folder")
    return path
