"""The examples in the marts' pages run as they are written."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from tests.projects import build, rows, write_project

DOCS = Path(__file__).parents[2] / "docs"
SOURCES = """
as_of = 2024-09-01
[sources.crm]
role = "customers"
path = "crm.csv"
customer = "id"
[sources.contracts]
role = "subscriptions"
path = "contracts.csv"
customer = "id"
start = "start"
end = "end"
[sources.orders]
role = "events"
path = "orders.csv"
customer = "id"
time = "day"
regular = false
"""


def test_the_examples_run(tmp_path):
    random, ids = np.random.default_rng(0), [f"c{number}" for number in range(400)]
    start = pd.Timestamp("2023-06-01") + pd.to_timedelta(random.integers(0, 300, 400), "D")
    end = start + pd.to_timedelta(random.integers(1, 700, 400), "D")
    page = (DOCS / "own-sql.md").read_text(encoding="utf-8")
    files = {
        "crm.csv": pd.DataFrame({"id": ids, "postcode": ["AB1", None] * 200}),
        "contracts.csv": pd.DataFrame({"id": ids, "start": start, "end": end}),
        "orders.csv": pd.DataFrame({"id": ids, "day": start}),
        **dict(re.findall(r"`(sql/\S+)`[^\n]*:\n\n```sql\n(.*?)```", page, re.DOTALL)),
    }
    [target] = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    build(write_project(tmp_path, f'{SOURCES}{target}models = ["logistic"]', files))

    assert rows(tmp_path, "select max(weekend_order_count) from marts.training_churn") == [(1,)]
    assert rows(
        tmp_path, "from meta.checks where check_name = 'call_list_is_reachable' and failing_count > 0"
    )
    queries = re.findall(r"```sql\n(.*?)```", (DOCS / "marts.md").read_text(encoding="utf-8"), re.DOTALL)
    assert [bool(rows(tmp_path, query)) for query in queries] == [True] * 3
