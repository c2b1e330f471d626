"""A small subscription business whose future the tests write, and commands that run in this process."""

import io
from functools import partial

import numpy as np
import pandas as pd
from click.testing import CliRunner

from liftmart.cli import main
from tests.projects import write_project

COUNT = 1500
CONFIG = """
as_of = 2026-01-01

[sources.crm]
role = "customers"
path = "raw/crm.csv"
customer = "Customer ID"
personal = ["Name", "Phone"]
stable = ["Risk", "Fee"]

[sources.contracts]
role = "subscriptions"
path = "raw/contracts.csv"
customer = "Customer ID"
start = "Start"
end = "End"

[targets.churn]
kind = "cancellation"
source = "contracts"
horizon = "1 month"
max_cutoffs = 6
models = ["logistic"]

[targets.churn.economics]
value = "Fee"
value_factor = 10
contact_cost = 2
offer_cost = 10
save_rate = 0.5
"""
NAMES = ["=HYPERLINK(1)", "@SUM(A1)", "-2+3", "Zoë Ünal, Jr."]


def write_company(folder):
    generator = np.random.default_rng(0)
    ids = [f"00{731000 + 7 * number}" for number in range(COUNT)]
    risk = generator.random(COUNT).round(3)
    crm = pd.DataFrame(
        {
            "Customer ID": ids,
            "Name": [f"{NAMES[number % 4]} Planted{number:04}q" for number in range(COUNT)],
            "Phone": [f"+44 7700 9{number:05}" for number in range(COUNT)],
            "Risk": risk,
            "Fee": generator.choice([10, 30, 90], COUNT),
            "Do Not Contact": np.where(np.arange(COUNT) % 10 == 3, "Yes", "No"),
        }
    )
    months = generator.geometric(0.01 + 0.25 * risk**3)
    ends = [f"2025-{3 + month:02}-15" if month <= 9 else None for month in months]
    contracts = pd.DataFrame({"Customer ID": ids, "Start": "2025-01-10", "End": ends})
    return write_project(folder, CONFIG, {"raw/crm.csv": crm, "raw/contracts.csv": contracts})


def read(path):
    reader = partial(pd.read_excel, engine="openpyxl") if path.suffix == ".xlsx" else pd.read_csv
    return reader(
        path, dtype={"customer_id": str, "Customer ID": str, "phone": str, "Phone": str, "End": str}
    )


def edit(folder, old, new):
    path = folder / "liftmart.toml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def configure(folder, text):
    with (folder / "liftmart.toml").open("a") as file:
        file.write(f"\n{text}\n")


def invoke(folder, *arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "-p", str(folder)], catch_exceptions=False)


def succeed(folder, *arguments):
    result = invoke(folder, *arguments)
    assert result.exit_code == 0, result.output
    return result


def refuse(folder, *arguments):
    result = invoke(folder, *arguments)
    assert result.exit_code == 1, result.output
    return result.output


def table(folder, *arguments):
    return pd.read_csv(io.StringIO(succeed(folder, *arguments, "--format", "csv").stdout))


def removed(folder, *arguments):
    """How many customers each rule takes out of a campaign that is not kept."""
    rules = table(folder, "campaign", "create", "trial", "--size", 100, "--dry-run", *arguments)
    return dict(zip(rules["rule"], rules["removed"], strict=True))
