"""Opt-outs that arrive after the last run."""

import pytest
import sqlalchemy as sa

from liftmart_marts.campaigns.desk import open_desk
from liftmart_marts.campaigns.freshness import require_current
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.project import Project
from tests.campaigns.company import configure, read, refuse, succeed
from tests.postgres import postgres_url  # noqa: F401
from tests.projects import build, write_project

EXPORT = ("campaign", "export", "winter")
STOPS = """
[sources.stops]
role = "events"
path = "raw/stops.csv"
customer = "who"
time = "day"
regular = false
[campaigns]
"""


def listed(folder):
    return read(folder / "campaigns/winter.xlsx").customer_id.tolist()


def test_no_list_is_written_until_a_changed_customer_file_is_published(company):
    first, *rest = listed(company)
    crm = read(company / "raw/crm.csv")
    crm.loc[crm["Customer ID"] == first, "Do Not Contact"] = "Yes"
    crm.to_csv(company / "raw/crm.csv", index=False)
    assert "crm: this may have changed" in refuse(company, *EXPORT, "-o", company / "new.csv")
    assert not (company / "new.csv").exists()
    assert "liftmart run" in refuse(company, "campaign", "create", "x", "--size", 9, "--allow-overlap")
    succeed(company, *EXPORT, "--as-of-last-run")
    assert first in listed(company)

    check = company / "sql/checks/never.sql"
    check.parent.mkdir(parents=True)
    check.write_text("select count(*) from core.dim_customer")
    with pytest.raises(ProjectError, match="never"):
        build(company)
    assert "liftmart run" in refuse(company, *EXPORT)
    check.unlink()
    build(company, may_retrain=False)
    with (company / "raw/contracts.csv").open("a") as file:
        file.write("1999,2025-02-01,\n")
    succeed(company, *EXPORT)
    assert listed(company) == rest


def test_a_source_that_the_condition_reads_must_be_current_and_read_to_its_end(company):
    first, second, *rest = listed(company)
    stops = f"who,day\n{first},2025-12-01\n"
    config = (company / "liftmart.toml").read_text() + STOPS
    write_project(company, config, {"raw/stops.csv": stops})
    configure(company, 'opted_out = "customer_id in (select customer_id from core.fct_stops)"')
    build(company, may_retrain=False)
    (company / "raw/stops.csv").write_text(f"{stops}{second},2026-01-02\n")
    assert "stops: this may have changed" in refuse(company, *EXPORT)
    build(company, may_retrain=False)
    succeed(company, *EXPORT)
    assert listed(company) == rest
    write_project(company, config + 'opted_out = "stops_count > 0"')
    assert "leaves out the newest rows" in refuse(company, *EXPORT)


def test_a_table_on_a_server_is_read_to_tell_whether_it_changed(tmp_path, postgres_url, monkeypatch):  # noqa: F811
    def execute(sql):
        with sa.create_engine(postgres_url, poolclass=sa.NullPool).begin() as connection:
            connection.exec_driver_sql(sql)

    execute("create table crm as select 'c' || n as id, false as dnc from generate_series(1, 9) as n")
    monkeypatch.setenv("CRM_URL", postgres_url)
    config = '[sources.crm]\nrole = "customers"\nurl = "${CRM_URL}"\ntable = "crm"\ncustomer = "id"'
    build(write_project(tmp_path, config), "marts.customer_360")
    with open_desk(Project.load(tmp_path), print) as desk:
        require_current(desk, ["marts.customer_360"])
        execute("update crm set dnc = true where id = 'c3'")
        with pytest.raises(ProjectError, match="crm: this may have changed"):
            require_current(desk, ["marts.customer_360"])
