"""The user's own marts, checks and features."""

import re

import numpy as np
import pandas as pd
import pytest

from liftmart.summary import print_summary
from liftmart_marts.plan import plan_project
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.project import Project
from tests.projects import build, rows, write_project

SOURCES = """
    [sources.crm]
    role = "customers"
    path = "crm.csv"
    customer = "id"
    personal = ["name"]
"""
TARGET = """
    [targets.churn]
    kind = "column"
    column = "left"
    models = ["logistic"]
"""
CUSTOMERS = "select customer_id from marts.customer_360"


def project(folder, files, config=SOURCES):
    random = np.random.default_rng(0)
    age = random.integers(18, 80, 300)
    left = (random.random(300) < age / 150).astype(int)
    crm = pd.DataFrame({"id": [f"c{n}" for n in range(300)], "name": "Secret", "age": age, "left": left})
    return write_project(
        folder, config, {"crm.csv": crm, **{f"sql/{name}": sql for name, sql in files.items()}}
    )


def plan(folder, files, config=SOURCES):
    return plan_project(Project.load(project(folder, files, config)))


def test_a_file_as_people_save_it_becomes_a_described_table(tmp_path):
    project(
        tmp_path, {"marts/a_count.sql": "-- kind: view\nselect count(*) as n from marts.old_people -- all"}
    )
    lines = [
        "-- The old; {{ not Jinja }}.",
        "-- key: customer_id",
        "SELECT CUSTOMER_ID,",
        "    'é;' as mark -- A mark.",
        "FROM MARTS.Customer_360 WHERE age >= 18; -- done",
    ]
    (tmp_path / "sql/marts/Old People.SQL").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    (tmp_path / "sql/marts/._junk.sql").write_bytes(b"\xff")
    build(tmp_path)
    assert rows(tmp_path, "select distinct mark, n from marts.old_people, marts.a_count") == [("é;", 300)]
    assert rows(tmp_path, "select comment from duckdb_tables() where table_name = 'old_people'") == [
        ("The old; {{ not Jinja }}.",)
    ]
    assert rows(tmp_path, "select comment from duckdb_columns() where column_name = 'mark'") == [("A mark.",)]
    assert "marts.old_people" not in build(tmp_path)

    (tmp_path / "sql/marts/Old People.SQL").write_text(f"{CUSTOMERS} limit 3")
    build(tmp_path)
    assert rows(tmp_path, "from marts.a_count") == [(3,)]
    (tmp_path / "sql/marts/a_count.sql").unlink()
    build(tmp_path)
    assert rows(tmp_path, "from duckdb_views() where view_name = 'a_count'") == []


@pytest.mark.parametrize(
    "sql",
    [
        "with crm as (from marts.customer_360), b as (from CRM) from b union all from crm",
        "with recursive n as (select 1 as i union all select i + 1 from n where i < 3) from n, marts.customer_360",
        "from marts.customer_360, range(3), generate_series(1, 2), lateral unnest([1]), lateral (select 1)",
        "with c as (from marts.customer_360) pivot c on age using count(*)",
        "; with c as (from marts.customer_360) select (select count(*) from c) where exists (from c);;",
    ],
)
def test_lineage_is_parsed(tmp_path, sql):
    assert plan(tmp_path, {"marts/mine.sql": sql}).needs("marts.mine") == ["marts.customer_360"]


@pytest.mark.parametrize("folder", ["marts", "checks"])
@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("from marts.customer_306", 'The closest is "marts.customer_360"'),
        ("from customer_360", "has no schema"),
        ("from raw.crm", "private"),
        (f"{CUSTOMERS} where customer_id in (select customer_id from STAGING.crm)", "private"),
        ("from history.runs", "private"),
        ("from stage.raw.crm", "no table stage.raw.crm"),
        ("from meta.tables", "after everything else"),
        ("with crm as (from crm) from crm", "has no schema"),
        ("with recursive crm as (from crm union all from crm) from crm", "has no schema"),
        ("with a as (from crm), crm as (select 1) from a", "has no schema"),
        ("from (with crm as (select 1) from crm), crm", "has no schema"),
        ("from 'crm.csv'", "has no schema"),
        ("from read_csv('crm.csv')", "read_csv()"),
        ("from marts.customer_360, lateral read_text('crm.csv')", "read_text()"),
        ("from query_table('raw.crm')", "query_table()"),
        ("select getvariable('salt')", "getvariable()"),
        ("select 'salt'.GETVARIABLE()", "getvariable()"),
        ("select $salt", "no parameters"),
        ("select 1; select 2", "2 statements"),
        ("-- to do", "0 statements"),
        (f"create table x as {CUSTOMERS}", "the select alone"),
        ("delete from marts.customer_360", "the select alone"),
        ("select 1\nfrom (marts.customer_360", "line 2"),
        ("select 'open", "never closed"),
    ],
)
def test_a_refusal_names_the_file(tmp_path, folder, sql, words):
    with pytest.raises(ProjectError, match=rf"^sql/{folder}/mine.sql.*{re.escape(words)}"):
        plan(tmp_path, {f"{folder}/mine.sql": sql})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"marts/a.sql": "from marts.b", "marts/b.sql": "from marts.a"}, r"sql/marts/[ab].sql.*cycle"),
        ({"marts/a.sql": "from marts.a"}, r"sql/marts/a.sql.*cycle"),
        ({"marts/customer_360.sql": "select 1"}, r"sql/marts/customer_360.sql: two tables"),
        ({"marts/2024.sql": "select 1"}, r"sql/marts/2024.sql.*Rename"),
        ({"mart/a.sql": "select 1"}, r"sql/mart/a.sql would never run"),
        ({"checks/a.sql": "select 1"}, r"sql/checks/a.sql reads no table"),
        ({"checks/key_is_unique.sql": CUSTOMERS}, r"sql/checks/key_is_unique.sql.*already has"),
        ({"marts/a.sql": "select agee from marts.customer_360"}, r"(?s)sql/marts/a.sql.*agee"),
        ({"marts/a.sql": "select customer_id::int from marts.customer_360"}, r"sql/marts/a.sql: Conversion"),
        ({"marts/a.sql": f"-- key: id\n{CUSTOMERS}"}, r"sql/marts/a.sql: Binder"),
        ({"marts/a.sql": "-- key: age\nfrom marts.customer_360"}, r"key_is_unique fails.*sql/marts/a.sql"),
        ({"checks/a.sql": "select agee from marts.customer_360"}, r"(?s)sql/checks/a.sql.*agee"),
    ],
)
def test_a_fault_names_the_file_and_publishes_nothing(tmp_path, files, message):
    with pytest.raises(ProjectError, match=message):
        build(project(tmp_path, files))
    assert not (tmp_path / "warehouse.duckdb").exists()


def test_a_check_blocks_unless_it_only_warns(tmp_path):
    check = "-- Nobody is listed.\nfrom core.dim_customer semi join marts.listed using (customer_id);"
    files = {"marts/listed.sql": f"{CUSTOMERS} limit 2", "checks/nobody_is_listed.sql": check}
    with pytest.raises(
        ProjectError, match=r"marts.listed: the check nobody_is_listed fails for 2 rows. Nobody"
    ):
        build(project(tmp_path, files))
    build(project(tmp_path, {"checks/nobody_is_listed.sql": f"-- severity: warn\n{check}"}))
    assert rows(tmp_path, "select failing_count from meta.checks where check_name = 'nobody_is_listed'") == [
        (2,)
    ]


def test_one_mart_feeds_the_model_and_another_reads_its_scores(tmp_path):
    files = {
        "marts/extra.sql": "select customer_id, age * age as age_squared from marts.customer_360",
        "marts/call_list.sql": "select customer_id from marts.scores where decile = 1",
    }
    build(project(tmp_path, files, SOURCES + TARGET + '    features = ["marts.extra"]\n'))
    assert rows(tmp_path, "select count(*) from marts.training_churn where age_squared = age * age") == [
        (300,)
    ]
    assert rows(tmp_path, "select count(*) from marts.call_list") == [(30,)]


@pytest.mark.parametrize("table", ["labels_churn", "labels_other", "training_other", "scores"])
def test_features_may_not_descend_from_labels_or_scores(tmp_path, table):
    other = '    features = ["marts.extra"]\n' + TARGET.replace("churn", "other")
    files = {"marts/step.sql": f"from marts.{table}", "marts/extra.sql": "from marts.step"}
    with pytest.raises(ProjectError, match=r"marts.extra descends from marts.labels_|marts.extra.*cycle"):
        plan(tmp_path, files, SOURCES + TARGET + other)


def test_a_dated_target_takes_features_by_cutoff(tmp_path):
    config = """
        [sources.orders]
        role = "events"
        path = "orders.csv"
        customer = "customer"
        time = "day"
        [targets.lapse]
        kind = "inactivity"
        source = "orders"
        horizon = "1 month"
        active_within = "2 months"
        features = ["marts.habits"]
    """
    random = np.random.default_rng(0)
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 200, 500), "D")
    orders = pd.DataFrame({"customer": [f"c{n}" for n in random.integers(0, 80, 500)], "day": days})
    undated = "select customer_id, count(*) as sundays from core.fct_orders group by all"
    with pytest.raises(ProjectError, match=r"marts.habits needs a column named cutoff_date"):
        build(write_project(tmp_path, config, {"orders.csv": orders, "sql/marts/habits.sql": undated}))
    dated = """
        select population.customer_id, cutoff_date, count(*) filter (where isodow(event_date) = 7) as sundays
        from marts.population
        left join core.fct_orders as orders on orders.customer_id = population.customer_id and event_date < cutoff_date
        where target = 'lapse'
        group by all
    """
    build(write_project(tmp_path, config, {"sql/marts/habits.sql": dated}), "marts.training_lapse")
    found = rows(tmp_path, "select customer_id, cutoff_date::timestamp, sundays from marts.training_lapse")
    sundays = orders[orders.day.dt.day_of_week == 6]
    assert len(found) > 100
    for customer, cutoff, count in found:
        assert count == ((sundays.customer == customer) & (sundays.day < cutoff)).sum()


def test_the_users_own_scores_are_not_offered_as_the_list(tmp_path, capsys):
    build(project(tmp_path, {"marts/scores.sql": CUSTOMERS}))
    print_summary(Project.load(tmp_path).layout)
    said = capsys.readouterr().out
    assert "Warehouse:" in said
    assert "The list:" not in said
