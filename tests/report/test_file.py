"""What the file holds, how large it is, and when it is written."""

import re
import stat

import altair
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from liftmart.cli import main
from liftmart_marts.report.thumbnails import model_charts
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.publishing import Publication
from tests.projects import build, frame, rows, write_project
from tests.report.pages import charts_of, report_of, sections_of, source_of, text_of

PEOPLE = """
    [sources.people]
    role = "customers"
    path = "people.csv"
    customer = "id"
"""


def people(count):
    return pd.DataFrame({"id": range(count), "plan": np.resize(["basic", "plus"], count)})


def test_a_full_project_has_every_section(company):
    assert sections_of(company) == ["answer", "business", "explorer", "models", "campaigns", "data"]
    assert stat.S_IMODE(report_of(company).stat().st_mode) == 0o644
    text = text_of(source_of(company))
    assert not re.search(r"\b(nan|inf|None\b(?! of))\b", text)


def test_charts_hold_the_tables_figures(company):
    charts = charts_of(source_of(company))
    drawn = {(row["x"], row["name"]): row["y"] for row in charts["Subscriber bridge"]["data"]["values"]}
    for month, new, churned in rows(
        company, "select month::varchar, new, churned from marts.subscriber_bridge order by 1"
    )[-12:]:
        assert (drawn[month, "New"], drawn[month, "Churned"]) == (new, -churned)
    curve = pd.DataFrame(charts["ROC curves"]["data"]["values"])
    [(auc,)] = rows(company, "select auc from evaluation.summary where target = 'churn' and is_champion")
    assert np.trapezoid(curve["y"], curve["x"]) == pytest.approx(auc, abs=0.003)


def test_each_kind_of_chart_is_valid_vega_lite(company):
    charts = charts_of(source_of(company))
    kinds = [
        "Projected profit by depth",
        "Revenue bridge",
        "Retention by cohort",
        "Outcome by decile",
        "birth_year",
    ]
    for title in [*kinds, "Cumulative lift"]:
        altair.LayerChart.validate(charts[title])


def test_it_names_no_customer_and_no_folder(company, oddities):
    for folder in (company, oddities):
        found = {*re.findall(r"\w+", source_of(folder))}
        assert not found & {name for (name,) in rows(folder, "select customer_id from marts.customer_360")}
        assert str(folder) not in source_of(folder)
    assert "Secret" not in source_of(oddities)


def test_sections_without_data_are_absent(tmp_path):
    build(write_project(tmp_path, PEOPLE, {"people.csv": people(30)}), "raw.people")
    assert sections_of(tmp_path) == ["data"]
    build(tmp_path)
    assert sections_of(tmp_path) == ["explorer", "data"]
    assert "Simulated" not in source_of(tmp_path)


def test_a_run_that_publishes_nothing_leaves_the_last_report(tmp_path, monkeypatch):
    build(write_project(tmp_path, PEOPLE, {"people.csv": people(30)}), "raw.people")
    before = source_of(tmp_path)

    def fail(*_):
        raise ProjectError("The disk is full.")

    monkeypatch.setattr(Publication, "make", fail)
    with pytest.raises(ProjectError):
        build(tmp_path)
    assert source_of(tmp_path) == before


def test_a_failing_measure_costs_only_the_explorer(tmp_path):
    cube = '[cubes.customers]\nmeasures = { broken = "sum(plan::integer)" }'
    build(write_project(tmp_path, PEOPLE + cube, {"people.csv": people(30)}))
    assert "fails on some of its rows" in source_of(tmp_path)


def test_many_targets_and_categories_stay_small(tmp_path):
    random, count = np.random.default_rng(1), 2000
    outcomes = {f"y{number}": random.integers(2, size=count) for number in range(9)}
    wide = people(count).assign(shop=[f"shop {number // 2}" for number in range(count)], **outcomes)
    targets = "".join(
        f'[targets.{name}]\nkind = "column"\ncolumn = "{name}"\nmodels = ["baseline"]\nvalidation = "holdout"\n'
        for name in outcomes
    )
    build(write_project(tmp_path, PEOPLE + targets, {"people.csv": wide}))
    page = source_of(tmp_path)
    assert len(page.encode()) < 2_000_000
    assert page.count("<article") == 8
    assert "Y8 The list is no better than chance" in text_of(page)


def test_profile_writes_its_section_for_hundreds_of_columns(tmp_path):
    table = pd.DataFrame(np.random.default_rng(2).normal(size=(200, 200))).add_prefix("x")
    table.loc[0, "x0"] = 1e6
    table.to_csv(tmp_path / "wide.csv", index=False)
    path = tmp_path / "new" / "wide.html"
    result = CliRunner().invoke(
        main, ["profile", str(tmp_path / "wide.csv"), "--format", "csv", "--report", str(path)]
    )
    assert result.exit_code == 0, result.output
    page = path.read_text(encoding="utf-8")
    assert len(page.encode()) < 2_000_000
    assert "200 rows and 200 columns" in text_of(page)
    assert "x199" in page
    # The outlier is counted in the caption, and does not stretch the axis.
    classes = charts_of(page)["x0"]["data"]["values"]
    beyond = int(re.search(r"(\d+) values? beyond the axis", page)[1])
    assert sum(row["y"] for row in classes) + beyond == 200
    assert classes[-1]["to"] < 10


def test_the_report_never_overwrites_data(tmp_path):
    path = tmp_path / "people.csv"
    path.write_text("a\n1\n")
    result = CliRunner().invoke(main, ["profile", str(path), "--report", str(path)])
    assert result.exit_code == 2
    assert "would overwrite" in result.output
    assert path.read_text() == "a\n1\n"


def test_thumbnails_suit_the_target(oddities):
    def titles(target, is_binary):
        held_out = frame(
            oddities,
            f"from evaluation.predictions where target = '{target}' and model in ('logistic', 'linear')",
        )
        pictures = model_charts(held_out, is_binary)
        assert all(picture.startswith(b"\x89PNG") for picture in pictures.values())
        return list(pictures)

    assert titles("left", True) == ["ROC curve", "Outcome by decile"]
    assert titles("net", False) == ["Outcome by decile"]
    assert titles("few", True) == []


def test_a_users_mart_is_not_taken_for_ours(tmp_path):
    query = "select plan, count(*) as size from marts.customer_360 group by plan"
    marts = {f"sql/marts/{name}.sql": query for name in ("regions", "cohorts", "survival", "drivers")}
    build(write_project(tmp_path, PEOPLE, {"people.csv": people(30), **marts}))
    assert sections_of(tmp_path) == ["explorer", "data"]


def test_the_explorer_does_not_list_a_few_customers_with_many_rows(tmp_path):
    orders = '[sources.orders]\nrole = "events"\npath = "orders.csv"\ncustomer = "id"\ntime = "day"'
    files = {
        "people.csv": people(30).assign(account=[f"ACC-{number}" for number in range(30)]),
        "orders.csv": pd.DataFrame({"id": np.arange(300) % 30, "day": pd.date_range("2024", periods=300)}),
    }
    build(write_project(tmp_path, PEOPLE + orders, files))
    assert '"members":["basic","plus"]' in source_of(tmp_path)
    assert "ACC-" not in source_of(tmp_path)


def test_drivers_say_when_they_lack_a_targets_weights(oddities):
    parts = text_of(source_of(oddities)).split("Drivers of ")
    assert [part.split()[0] for part in parts if "without the weights" in part] == ["coin"]
