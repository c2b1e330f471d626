import io
import json
import re

import pandas as pd
import pytest
from click.testing import CliRunner

from liftmart.cli import main
from tests.public_data import public_data

ROWS = """Customer,Left,Model A,b,spend,w
1,Yes,0.95,0.1,10,1
2,yes ,0.93,0.2,20,1
3,No,0.87,0.3,0,2
4,no,0.85,0.4,0,2
5,NO,0.85,0.5,0,2
6,YES,0.85,0.6,5,1
7,No,0.76,0.7,0,2
8,Yes,0.53,0.8,10,1
9,No,0.43,0.9,0,2
9,Yes,0.25,1.0,5,1
"""


@pytest.fixture
def run(tmp_path):
    def invoke(*arguments, rows=ROWS, actual="left"):
        path = tmp_path / "scores.csv"
        path.write_text(rows)
        return CliRunner().invoke(main, ["evaluate", "--actual", actual, *arguments, str(path)])

    return invoke


def test_people_get_a_digest(run):
    output = run("--score", "Model A", "b").stdout
    assert re.search(r"Model A +AUC +0\.5600", output)
    assert "Deciles of b" in output
    assert "no detectable difference" in output


@pytest.mark.parametrize(
    "scores", [("--score", "model_a", "b"), ("--score=model_a", "b"), ("--score", "Model A", "--score", "b")]
)
def test_json_is_one_document(run, scores):
    tables = json.loads(run(*scores, "--format", "json", rows=ROWS + "11,,0.5,0.5,0,1\n").stdout)
    assert [(row["model"], row["is_champion"]) for row in tables["summary"]] == [
        ("Model A", True),
        ("b", False),
    ]
    assert tables["summary"][0]["auc"] == pytest.approx(0.56)
    assert tables["roc"][0]["threshold"] is None


def test_csv_is_one_table(run):
    result = run("--score", "b", "--format", "csv", "--table", "deciles", "--groups", "2", actual="spend")
    assert list(pd.read_csv(io.StringIO(result.stdout))["profit"]) == [20, 30]


def test_options_reach_the_figures(run):
    options = (
        "--weight",
        "w",
        "--id",
        "customer",
        "--threshold",
        "0.9",
        "--depth",
        "0.2",
        "--format",
        "json",
    )
    tables = json.loads(run("--score", "Model A", "--cost", "fp=4", "--cost", "fn=1", *options).stdout)
    assert (tables["summary"][0]["customer_count"], tables["summary"][0]["mean_actual"]) == (9, 1 / 3)
    rules = [(row["rule"], row["cost"]) for row in tables["confusion"]]
    assert rules == [("threshold", 3), ("costs", 26), ("depth", 7), ("least_cost_in_hindsight", 3)]


def test_doubtful_outcomes_are_reported(run):
    notes = run("--score", "b", "--positive", "yes", rows=ROWS + "11,,1,1,0,1\n12,Unsure,1,1,0,1\n").stderr
    assert '"Left" is blank: 1' in notes
    assert "counts as negative: the values 'no', 'unsure'" in notes


@pytest.mark.parametrize(
    ("rows", "arguments", "message"),
    [
        (ROWS.replace("0.4,", ","), (), r'"b" is missing .* line 5'),
        (re.sub("(?i)yes", "No", ROWS), (), "only one class"),
        (re.sub("(?i)yes", "gone", ROWS), (), "--positive"),
        (ROWS, ("--groups", "20"), "fewer rows"),
        (ROWS, ("--weight", "spent"), 'no column "spent".*spend'),
        (ROWS, ("--cost", "5"), "CELL=PRICE"),
    ],
)
def test_the_message_names_the_cause(run, rows, arguments, message):
    result = run("--score", "b", *arguments, rows=rows)
    assert isinstance(result.exception, SystemExit)
    assert re.search(message, result.stderr)
    assert not result.stdout


def test_proc_example_through_the_command(run):
    rows = public_data("reference/aSAH.csv").read_text()
    arguments = (
        "--score",
        "s100b",
        "wfns",
        "--positive",
        "Poor",
        "--table",
        "comparisons",
        "--format",
        "json",
    )
    delong = json.loads(run(*arguments, rows=rows, actual="outcome").stdout)[0]
    assert (delong["statistic"], delong["p_value"]) == pytest.approx((2.208984, 0.027176), abs=1e-6)


def test_columns_that_are_not_used_can_hold_anything(run):
    lines = [f"01/02/2026,{'1x2' if n == 7 else n},{n % 2},{n / 300}" for n in range(300)]
    rows = "\n".join(["Joined,Age,Left,b", *lines])
    result = run("--score", "b", "--format", "json", rows=rows)
    assert (result.stderr, json.loads(result.stdout)["summary"][0]["row_count"]) == ("", 300)
