import duckdb
import pandas as pd
import pytest
import sqlalchemy

import liftmart
from liftmart_warehouse.errors import ProjectError
from tests.projects import build, rows, write_project

CONFIG = """
[sources.crm]
role = "customers"
origin = "front_office"
path = "crm.csv"
customer = "Id"

[sources.orders]
role = "events"
path = "orders*.csv"
customer = "Id"
time = "Day"
"""
FILES = {"crm.csv": "Id,Plan\na,gold\nb,tin\n", "orders_1.csv": "Id,Day,Total\na,2025-01-05,3.50\n"}
MORE = {"orders_2.csv": "Id,Day,Total\nc,2025-01-06,1.25\n"}


@pytest.fixture
def project(tmp_path):
    build(write_project(tmp_path, CONFIG, FILES))
    return tmp_path


def test_unchanged_tables_are_skipped(project):
    assert not [name for name in build(project) if name.startswith(("raw.", "staging.", "core.", "marts."))]
    made = build(write_project(project, CONFIG, MORE))
    assert "core.fct_orders" in made
    assert "staging.crm" not in made


def test_a_selection_leaves_no_table_out_of_step(project):
    build(write_project(project, CONFIG, MORE), "core.fct_orders")
    assert rows(project, "select customer_id from marts.customer_360 order by 1") == [("a",), ("b",), ("c",)]


def test_a_failed_run_leaves_the_publication_alone_and_the_next_recovers(project):
    published = (project / "warehouse.duckdb").read_bytes()
    write_project(project, CONFIG, {**MORE, "crm.csv": "Id,Plan\na,gold\na,tin\n"})
    with pytest.raises(ProjectError):
        build(project)
    assert (project / "warehouse.duckdb").read_bytes() == published
    build(write_project(project, CONFIG, {"crm.csv": FILES["crm.csv"]}))
    assert rows(project, "select count(*) from core.fct_orders") == [(2,)]
    assert rows(project, "select status from meta.runs") == [("published",), ("failed",), ("published",)]


def test_a_removed_source_takes_its_tables_with_it(project):
    build(write_project(project, CONFIG.partition("[sources.orders]")[0]))
    assert (
        rows(project, "select table_name from information_schema.tables where table_name like '%orders%'")
        == []
    )


def test_a_column_that_becomes_personal_leaves_the_published_bytes(project):
    write_project(project, CONFIG, {"crm.csv": "Id,Plan\na,Zanzibar-Quux\nb,tin\n"})
    build(project)
    assert b"Zanzibar-Quux" in (project / "warehouse.duckdb").read_bytes()
    build(write_project(project, CONFIG.replace('path = "crm.csv"', 'path = "crm.csv"\npersonal = "Plan"')))
    assert b"Zanzibar-Quux" not in (project / "warehouse.duckdb").read_bytes()


def test_an_analyst_stays_connected_and_new_connections_see_the_new_publication(project):
    engine, count = liftmart.connect(project), sqlalchemy.text("select count(*) from core.fct_orders")
    with (
        engine.connect() as open_all_along,
        duckdb.connect(project / "warehouse.duckdb", read_only=True) as bare,
    ):
        build(write_project(project, CONFIG, MORE))
        assert open_all_along.scalar(count) == 1
        assert bare.execute(count.text).fetchall() == [(1,)]
        assert pd.read_sql(count, engine).iloc[0, 0] == 2


def test_the_engine_reflects_and_is_read_only(project):
    engine = liftmart.connect(project)
    assert "customer_360" in sqlalchemy.inspect(engine).get_table_names(schema="marts")
    table = sqlalchemy.Table("fct_orders", sqlalchemy.MetaData(), schema="core", autoload_with=engine)
    assert pd.read_sql(sqlalchemy.select(table.c.total), engine)["total"].tolist() == [3.5]
    assert pd.read_sql_table("customer_360", engine, schema="marts")["plan"].tolist() == ["gold", "tin"]
    with engine.connect() as connection, pytest.raises(sqlalchemy.exc.DBAPIError, match="read-only"):
        connection.execute(table.delete())


def test_the_warehouse_describes_itself(project):
    described = "select origin, row_count from meta.tables where table_name = 'core.dim_customer'"
    assert rows(project, described) == [("back_office, front_office", 2)]
    assert ("staging.orders",) in rows(
        project, "select upstream_name from meta.lineage where table_name = 'core.fct_orders'"
    )
    assert rows(project, "select table_name from duckdb_tables() where comment is null") == []
    meaning = (
        "select description from meta.columns where (table_name, column_name) = ('core.fct_orders', 'total')"
    )
    assert rows(project, meaning) == [("Total",)]
    assert rows(project, "select format_version from meta.warehouse") == [(1,)]
    listed = rows(project, "select table_name from meta.tables where is_published order by 1")
    assert listed == rows(
        project, "select table_schema || '.' || table_name from information_schema.tables order by 1"
    )


def test_a_source_past_its_freshness_limit_warns(project):
    build(write_project(project, CONFIG.replace('customer = "Id"', 'customer = "Id"\nfreshness = "2 days"')))
    fresh = "select table_name, has_passed from meta.checks where check_name = 'source_is_fresh' order by 1"
    assert rows(project, fresh) == [("staging.crm", True), ("staging.orders", False)]
