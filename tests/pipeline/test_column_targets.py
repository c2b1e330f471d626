import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from liftmart_warehouse.errors import ProjectError
from tests.projects import build, frame, rows, write_project

CONFIG = """
[sources.crm]
role = "customers"
path = "crm.csv"
customer = "Id"

[targets.churn]
kind = "column"
column = "Left"
models = ["baseline", "logistic"]
"""


def customers(count=600, seed=0, first=0):
    random = np.random.default_rng(seed)
    calls = random.poisson(3, count)
    left = random.random(count) < 1 / (1 + np.exp(2.5 - 0.4 * calls))
    return pd.DataFrame(
        {
            "Id": [f"c{number}" for number in range(first, first + count)],
            "Calls": calls,
            "Plan": random.choice(["gold", "tin"], count),
            "Left": np.where(left, random.choice(["Yes", "yes ", "YES"], count), "No"),
        }
    )


def has_left(table):
    return table.Left.str.strip().str.lower() == "yes"


@pytest.fixture(scope="module")
def table():
    table, random = customers(), np.random.default_rng(1)
    left = has_left(table)
    return table.assign(
        Reason=np.where(left, "price", None),
        Mood=left * 1.45 + random.normal(size=len(table)),
        Country="UK",
        Ticket=[f"T-{number * 7919 % 10007}" for number in range(len(table))],
        Seq=range(len(table)),
        Left=table.Left.where(table.index >= 25, random.choice(["", " ", "NA", "?"], len(table))),
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory, table):
    folder = write_project(tmp_path_factory.mktemp("column"), CONFIG, {"crm.csv": table})
    build(folder)
    return folder


def test_leaks_ids_and_constants_are_no_features(project):
    assert dict(rows(project, "select header, status from meta.features")) == {
        "Calls": "used",
        "Plan": "used",
        "Mood": "suspect",
        "Reason": "leak",
        **dict.fromkeys(["Left", "Country", "Ticket", "Seq"], "left_out"),
    }
    columns = list(frame(project, "from marts.training_churn"))
    assert columns == ["customer_id", "cutoff_date", "label", "calls", "plan", "mood"]
    warnings = " ".join(
        note for (note,) in rows(project, "select note from meta.notes where level = 'warning'")
    )
    assert '"Reason" is left out as a leak' in warnings
    assert "Was it known before the outcome?" in warnings


def test_include_brings_a_leak_back(tmp_path, table):
    build(write_project(tmp_path, CONFIG + 'include = "Reason"', {"crm.csv": table}), "marts.training_churn")
    assert "reason" in frame(tmp_path, "from marts.training_churn")


def test_blank_labels_are_scored_and_never_trained_on(project, table):
    assert rows(project, "select count(*), sum(label) from marts.training_churn") == [
        (575, has_left(table).sum())
    ]
    assert rows(project, "select count(distinct customer_id) from evaluation.predictions") == [(575,)]
    assert rows(project, "select count(*) from marts.scores") == [(600,)]


def test_the_summary_holds_the_figures_of_the_pooled_predictions(project):
    held_out = frame(project, "from evaluation.predictions where model = 'logistic'")
    assert dict(rows(project, "select model, auc from evaluation.summary")) == pytest.approx(
        {"baseline": 0.5, "logistic": roc_auc_score(held_out.actual, held_out.score)}
    )
    assert rows(project, "select model, is_champion from evaluation.leaderboard") == [
        ("logistic", True),
        ("baseline", False),
    ]


def test_ranks_deciles_and_percentiles_follow_the_scores(project):
    scores = frame(project, "from marts.scores order by rank")
    assert scores.score.is_monotonic_decreasing
    assert scores["rank"].tolist() == list(range(1, 601))
    assert scores.decile.tolist() == np.repeat(range(1, 11), 60).tolist()
    assert scores.percentile.tolist() == np.repeat(range(100, 0, -1), 6).tolist()
    assert scores.reason_1.notna().all()


def test_shuffled_labels_give_an_auc_near_a_half(tmp_path):
    table = customers(3000)
    table["Left"] = np.random.default_rng(2).permutation(table.Left)
    build(write_project(tmp_path, CONFIG, {"crm.csv": table}), "evaluation.summary")
    assert rows(tmp_path, "select auc from evaluation.summary where is_champion")[0][0] == pytest.approx(
        0.5, abs=0.04
    )


def test_new_customers_are_scored_without_training_again(tmp_path):
    def run(table, **request):
        build(
            write_project(tmp_path, CONFIG, {"crm.csv": table}),
            "marts.scores",
            "evaluation.models",
            **request,
        )
        model = rows(tmp_path, "select model_id, trained_at from evaluation.models")
        return model, dict(rows(tmp_path, "select customer_id, score from marts.scores"))

    old, new = customers(), customers(50, seed=3, first=600)
    model, scores = run(old)
    same_model, more_scores = run(pd.concat([old, new.assign(Left=None)]))
    assert same_model == model
    assert len(more_scores) == 650
    assert scores.items() <= more_scores.items()
    assert run(pd.concat([old, new]), may_retrain=False)[0] == model
    retrained, retrained_scores = run(pd.concat([old, new]))
    assert retrained != model
    assert run(pd.concat([new, old]), full_refresh=True)[1] == retrained_scores


def test_a_test_file_is_the_holdout(tmp_path):
    config = CONFIG + 'validation = { test_source = "later" }\n'
    config += '[sources.later]\nrole = "customers"\npath = "later.csv"\ncustomer = "Id"\n'
    later = customers(200, seed=4, first=600)
    build(write_project(tmp_path, config, {"crm.csv": customers(), "later.csv": later}), "evaluation.summary")
    assert set(frame(tmp_path, "from evaluation.predictions").customer_id) == set(later.Id)
    with pytest.raises(ProjectError, match="later_customers_are_new"):
        build(write_project(tmp_path, config, {"later.csv": customers(200, first=590)}), "evaluation.summary")


def test_sampling_and_an_oversampled_file_keep_the_true_rate(tmp_path):
    table = customers(4000)
    query = "select mean_actual, row_count from evaluation.summary where is_champion"
    build(
        write_project(tmp_path, CONFIG + "max_training_rows = 1500", {"crm.csv": table}), "evaluation.summary"
    )
    [(rate, count)] = rows(tmp_path, query)
    assert (rate, count) == pytest.approx((has_left(table).mean(), 1500), rel=0.08)
    build(write_project(tmp_path, CONFIG + "base_rate = 0.02"), "evaluation.summary", "marts.scores")
    assert rows(tmp_path, query)[0][0] == pytest.approx(0.02)
    assert rows(tmp_path, "select avg(score) from marts.scores")[0][0] < 0.04


def test_the_formula_view_scores_as_liftgp_does(tmp_path):
    config = CONFIG.replace('["baseline", "logistic"]', '["liftgp"]\nvalidation = "holdout"')
    build(write_project(tmp_path, config, {"crm.csv": customers()}))
    gap = "select count(*), max(abs(a.score - b.score)) from marts.scores a"
    gap += " join marts.liftgp_scores_churn b using (customer_id)"
    assert rows(tmp_path, gap) == [(600, pytest.approx(0, abs=1e-9))]
    assert ("calls",) in rows(tmp_path, "select variable from evaluation.liftgp_variables")
    assert rows(tmp_path, "select count(liftgp_1) from marts.synthetic_churn") == [(600,)]


def test_a_dash_is_no_until_another_mark_could_be(tmp_path):
    table, config = customers(90).assign(Left=["Yes", "-", "-"] * 30), CONFIG + 'positive = "Yes"'
    build(write_project(tmp_path, config, {"crm.csv": table}), "marts.labels_churn")
    assert rows(tmp_path, "select count(*), sum(label) from marts.labels_churn") == [(90, 30)]
    write_project(tmp_path, config, {"crm.csv": table.assign(Left=["Yes", "-", "N/A"] * 30)})
    with pytest.raises(ProjectError, match="could mean no or could mean unknown"):
        build(tmp_path, "marts.labels_churn")
