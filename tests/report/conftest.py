import numpy as np
import pandas as pd
import pytest
import tomlkit

from tests.browser import browser, tab  # noqa: F401
from tests.projects import build, command, write_project
from tests.report.pages import HOSTILE


@pytest.fixture(scope="session")
def company(tmp_path_factory):
    """A small demo, with a priced churn target and an amount."""
    folder = tmp_path_factory.mktemp("report") / "company"
    assert command("demo", folder, "--customers", 900, "--months", 14, "--no-run").returncode == 0
    path = folder / "liftmart.toml"
    config = tomlkit.parse(path.read_text(encoding="utf-8")).unwrap()
    config["targets"] = {name: config["targets"][name] for name in ("churn", "profit")}
    for target in config["targets"].values():
        target |= {"models": ["baseline", "logistic"], "max_cutoffs": 8}
    for name in ("visits", "calls", "survey"):
        del config["sources"][name]
    config["cubes"] = {"shop": {"source": "orders", "hierarchies": {"range": ["category", "product"]}}}
    path.write_text(tomlkit.dumps(config), encoding="utf-8")
    build(folder)
    return folder


@pytest.fixture(scope="session")
def oddities(tmp_path_factory):
    """One undated file with awkward text, and a target of each awkward sort."""
    random, count = np.random.default_rng(0), 400
    signal, kind = random.normal(size=count), random.integers(len(HOSTILE), size=count)
    outcomes = {
        "left": (signal + (kind == 0) + random.normal(size=count) > 0.7).astype(int),
        "coin": random.integers(2, size=count),
        "net": (20 * signal + random.normal(-15, 20, count)).round(2),
        "few": np.where(
            np.arange(count) < 30, (signal + random.normal(size=count) > 0).astype(int).astype(str), ""
        ),
    }
    people = {
        "id": [f"K{number:05}x" for number in range(count)],
        "name": [f"Secret {number % 7}" for number in range(count)],
        "signal": signal.round(3),
        "<i>kind</i>": np.array(HOSTILE)[kind],
    }
    targets = {
        name: {
            "kind": "column",
            "column": name,
            "models": ["logistic"],
            "exclude": sorted({*outcomes} - {name}),
        }
        for name in outcomes
    }
    targets["left"] |= {"description": HOSTILE[0], "models": ["logistic", "liftgp"], "validation": "holdout"}
    targets["coin"] |= {"base_rate": 0.1}
    targets["few"] |= {"validation": "leave_one_out"}
    config = {
        "title": HOSTILE[0],
        "sources": {
            "people": {"role": "customers", "path": "people.csv", "customer": "id", "personal": ["name"]}
        },
        "targets": targets,
    }
    folder = tmp_path_factory.mktemp("oddities")
    build(write_project(folder, tomlkit.dumps(config), {"people.csv": pd.DataFrame(people | outcomes)}))
    return folder
