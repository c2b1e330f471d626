"""The profile in a run, and as a command."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import liftmart
from liftmart.cli import main
from liftmart_marts.profiling import analysis
from tests.projects import build, frame, rows, write_project

TABLES = [f"profile.{name}" for name in ("columns", "histograms", "frequencies", "correlations")]
CONFIG = """
    [sources.people]
    role = "customers"
    path = "people.csv"
    customer = "Person"
    personal = ["Surname", "Salary"]

    [sources.bills]
    role = "events"
    path = "bills/*.csv"
    customer = "Person"
    time = "Day"
    key = "Bill"

    [targets.churn]
    kind = "column"
    column = "Left"
"""


@pytest.fixture
def people():
    generator = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "Person": [f"p{number}" for number in range(200)],
            "Surname": generator.choice(["Zyxwvut", "Qponmlk", None], 200),
            "Salary": generator.choice([987654321, 876543219], 200),
            "Age": generator.integers(18, 90, 200),
            "Plan": generator.choice(["basic", "plus"], 200),
            "Left": generator.choice(["yes", "no"], 200),
        }
    )


def test_a_run_profiles_each_source_and_training_mart_once(tmp_path, people, monkeypatch):
    bills = "Bill,Person,Day,Total\n1,p1,2025-01-01,10\n2,,2025-01-02,20\n3,p1,2025-01-03,90\n"
    build(write_project(tmp_path, CONFIG, {"people.csv": people, "bills/1.csv": bills}), *TABLES)
    found = frame(tmp_path, "from profile.columns").set_index(["table_name", "column_name"])
    assert found.loc[("staging.people", "age"), "sd"] == pytest.approx(people["Age"].std())
    assert found.loc[("staging.bills", "customer_id"), "missing_count"] == 1
    assert found.loc[("marts.training_churn", "age"), "target_correlation"] == pytest.approx(
        people["Age"].corr(people["Left"] == "yes")
    )

    counts = {"position", "kind", "row_count", "count", "missing_count", "missing_rate", "distinct_count"}
    for name in ("surname", "salary"):
        assert set(found.loc["staging.people", name].dropna().index) == {*counts, "is_sampled"}
    assert found.loc[("staging.people", "surname"), "count"] == people["Surname"].count()
    for table in TABLES[1:]:
        listed = {name for (name,) in rows(tmp_path, f"select column_name from {table}")}
        assert listed
        assert not listed & {"surname", "salary", "customer_id", "bill"}
    for path in (tmp_path / "warehouse.duckdb", tmp_path / ".liftmart" / "work.duckdb"):
        assert not any(secret in path.read_bytes() for secret in (b"Zyxwvut", b"Qponmlk", b"987654321"))

    analysed, analyse = [], analysis.analyse
    monkeypatch.setattr(
        analysis, "analyse", lambda db, it, most: analysed.append(it.rows) or analyse(db, it, most)
    )
    (tmp_path / "bills" / "2.csv").write_text("Bill,Person,Day,Total\n3,p1,2025-01-03,30\n")
    build(tmp_path, *TABLES)
    assert any("staging.bills" in subject for subject in analysed)
    assert not any("staging.people" in subject for subject in analysed)
    again = frame(tmp_path, "from profile.columns").set_index(["table_name", "column_name"])
    assert list(again.index) == list(found.index)
    # The corrected bill counts once.
    assert again.loc[("staging.bills", "total"), ["count", "mean"]].tolist() == [3, 20]


def test_the_command_reads_a_file_as_people_save_it(tmp_path, people):
    path = tmp_path / "people.csv"
    people["Age"] += 0.25
    people.to_csv(path, sep=";", decimal=",", index=False)

    def run(*words):
        result = CliRunner().invoke(main, ["profile", str(path), *words])
        assert result.exit_code == 0, result.output
        return result.stdout

    found = pd.DataFrame(json.loads(run("--format", "json")))
    shared = ["column_name", "kind", "count", "mean", "sd", "median", "gini"]
    pd.testing.assert_frame_equal(found[shared], liftmart.profile(people).columns[shared])
    shown = run("--target", "left", "--personal", "surname")
    assert "200 rows, 6 columns" in shown
    assert "#" * 30 in shown
    assert "target association" in shown
    assert "Zyxwvut" not in shown
    assert run("--table", "histograms", "--format", "csv").startswith("column_name,bin,low,high")
