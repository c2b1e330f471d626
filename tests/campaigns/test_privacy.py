"""Planted personal values and erased customers, looked for in every byte and every row that liftmart writes."""

import re
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest

from liftmart_marts import erasure
from liftmart_warehouse.errors import ProjectError
from tests.campaigns.company import edit, read, refuse, succeed, table
from tests.projects import build, rows, write_project

NOT_OURS = ("raw", "campaigns", "sql", "liftmart.toml")
PRIVATE = (".liftmart/raw/", ".liftmart/store.duckdb", ".liftmart/stage.duckdb")


def contents(path):
    """A file's bytes and, as databases and Parquet compress, its rows too."""
    if path.suffix not in (".duckdb", ".parquet"):
        return path.read_bytes()
    with duckdb.connect() as db:
        if path.suffix == ".duckdb":
            db.execute(f"attach '{path}' as file (read_only)")
            names = db.execute("select schema_name, table_name from duckdb_tables()").fetchall()
            queries = [f'from file."{schema}"."{name}"' for schema, name in names]
        else:
            queries = [f"from '{path}'"]
        found = [
            db.execute(f"select string_agg(r::varchar) from ({query}) as r").fetchall() for query in queries
        ]
    # Among so many scores, some have an id's digits in their fraction by chance.
    return path.read_bytes() + re.sub(r"(?<=\d)\.\d{9,}", "", repr(found)).encode()


def holders(folder, *values):
    files = [p for p in folder.rglob("*") if p.is_file() and p.relative_to(folder).parts[0] not in NOT_OURS]
    texts = {str(path.relative_to(folder)): contents(path) for path in files}
    return {name for name, text in texts.items() if any(value.encode() in text for value in values)}


def run_count(folder):
    with closing(sqlite3.connect(folder / ".liftmart/dagster/history/runs.db")) as db:
        return db.execute("select count(*) from runs").fetchone()[0]


def test_personal_values_stay_private_and_an_erased_customer_leaves_no_byte(company):
    listed = read(company / "campaigns/winter.xlsx")
    gone = listed.iloc[0]
    traces = (gone.customer_id, gone.phone, gone["name"].split()[-1])
    with (company / "raw/crm.csv").open("a") as file:
        file.write(f"{gone.customer_id},{traces[2]},{gone.phone},1,1,No,one field too many\n")
    check = company / "sql/checks/few_top_scores.sql"
    check.parent.mkdir(parents=True)
    check.write_text("-- severity: warn\nselect customer_id from marts.campaign_members where rank = 1")
    (company / ".liftmart/stray.wal").write_text(gone.customer_id)
    said = succeed(company, "run").output
    assert "Planted" not in said
    assert all(name.startswith(PRIVATE) for name in holders(company, "Planted", "+44 7700"))
    before = holders(company, *traces)
    for place in ("warehouse.duckdb", *PRIVATE[:2], ".liftmart/models/", ".liftmart/dagster/"):
        assert any(name.startswith(place) for name in before), place

    said = succeed(company, "forget", gone.customer_id).output
    assert holders(company, *traces) == set()
    assert not any(trace in said for trace in traces)
    assert "source files and lists already exported are untouched" in said
    assert "winter.xlsx" in said
    assert run_count(company) == 2
    assert table(company, "campaign", "list")[["treated_count", "erased_count"]].to_numpy().tolist() == [
        [420, 1]
    ]
    assert "Erased since the draw" in succeed(company, "campaign", "readout", "winter").output
    succeed(company, "campaign", "export", "winter")
    assert read(company / "campaigns/winter.xlsx").customer_id.tolist() == listed.customer_id[1:].tolist()

    for name, text in (("crm", "1999,New,+1 5,0.5,10,No\n"), ("contracts", "1999,2025-02-01,\n")):
        with (company / f"raw/{name}.csv").open("a") as file:
            file.write(text)
    build(company, "core.dim_customer", may_retrain=False)
    assert rows(company, "select count(*) from core.dim_customer") == [(1500,)]
    assert holders(company, *traces) == set()


@pytest.mark.parametrize("step", ["erase_customers", "scrub_run_logs"])
def test_an_erasure_that_dies_is_finished_by_the_next_writer(company, monkeypatch, step):
    gone = read(company / "campaigns/winter.xlsx").customer_id[0]

    def die(*_):
        raise SystemExit(9)

    with monkeypatch.context() as patch:
        patch.setattr(erasure, step, die)
        with pytest.raises(SystemExit):
            erasure.forget(erasure.Project.load(company), [gone])
    assert not (company / "warehouse.duckdb").exists()
    build(company, "core.dim_customer")
    assert holders(company, gone) == set()


def test_a_failed_rebuild_leaves_no_publication_with_the_id(company):
    gone = read(company / "campaigns/winter.xlsx").customer_id[0]
    edit(company, 'path = "raw/crm.csv"', 'path = "raw/moved.csv"')
    assert "The erasure is complete" in refuse(company, "forget", gone)
    assert holders(company, gone) == set()


def test_an_id_that_becomes_personal_leaves_past_scores_and_is_erased_by_its_hash(company):
    edit(company, 'personal = ["Name"', 'personal = ["Customer ID", "Name"')
    edit(company, "as_of = 2026-01-01", "as_of = 2026-01-05")
    listed = read(company / "campaigns/winter.xlsx").customer_id
    build(company)
    assert "warehouse.duckdb" not in holders(company, *listed[:20])
    succeed(company, "campaign", "export", "winter")
    assert read(company / "campaigns/winter.xlsx").customer_id.equals(listed)
    [(hashed,)] = rows(
        company, "select customer_id from marts.campaign_members where rank = 1 and not is_control"
    )
    assert rows(company, f"select count(*) from marts.score_history where customer_id = '{hashed}'") == [(2,)]
    said = succeed(company, "forget", hashed, "nobody", "--no-run").output
    assert "id number 2 of" in said
    assert holders(company, hashed, listed[0]) == set()


def test_a_row_with_no_id_is_erased_and_stays_out(tmp_path):
    people = pd.DataFrame({"Name": [f"Planted{n}q" for n in range(50)], "Age": np.arange(20, 70)})
    config = '[sources.people]\nrole = "customers"\npath = "raw/people.csv"\npersonal = ["Name"]'
    build(write_project(tmp_path, config, {"raw/people.csv": people}), "core.dim_customer")
    [(gone,)] = rows(tmp_path, "select customer_id from core.dim_customer where age = 27")
    assert "1 from people" in succeed(tmp_path, "forget", gone, "--no-run").output
    assert holders(tmp_path, gone, "Planted7q") == set()
    with pytest.raises(ProjectError, match="only a run gives its rows their ids"):
        erasure.forget(erasure.Project.load(tmp_path), [gone])
    people[::-1][["Age", "Name"]].to_csv(tmp_path / "raw/people.csv", index=False)
    build(tmp_path, "core.dim_customer")
    assert rows(tmp_path, "select count(*) from core.dim_customer") == [(49,)]
    assert holders(tmp_path, gone, "Planted7q") == set()
