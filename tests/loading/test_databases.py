import sqlite3
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import pytest
import sqlalchemy as sa

from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.loading import source_stamp
from tests.postgres import PASSWORD, postgres_url  # noqa: F401

CONTRACTS = {"role": "subscriptions", "path": None, "time": None, "start": "since", "end": "until"}


def in_sqlite(shop, script):
    with closing(sqlite3.connect(shop.root / "billing.db")) as connection:
        connection.executescript(script)


@pytest.fixture
def billing(shop):
    in_sqlite(
        shop,
        """create table contracts (id integer primary key, customer, since, until, amount real);
        insert into contracts values (1, 17850, '2023-01-01', '2023-03-01', 1.234), (2, '007', '2023-02-01', null, 2),
            (3, 'b', '2023-03-01', '2023-04-01', 3), (4, 'c', '2023-04-01', '2023-05-01', 4),
            (5, 'd', '2024-01-01', null, 5);""",
    )
    shop.configure(**CONTRACTS, url="sqlite:///billing.db", table="contracts")
    return shop


def test_a_sqlite_table_is_typed_and_follows_its_changes(billing):
    billing.load()
    assert billing.query("from raw.orders")[0] == (
        *(1, "17850", date(2023, 1, 1), date(2023, 3, 1), Decimal("1.234")),
        *(1, "contracts", 1),
    )
    stamp = source_stamp(billing.project, billing.project.config.sources["orders"])
    assert billing.load().files_read == 0
    in_sqlite(billing, "update contracts set until = '2024-06-01' where id = 2")
    assert source_stamp(billing.project, billing.project.config.sources["orders"]) != stamp
    billing.load()
    assert billing.query("select count(*), max(until) from raw.orders") == [(5, date(2024, 6, 1))]


@pytest.mark.parametrize("purged", ["id < 3", "id in (3, 4)"])
def test_a_purged_table_asks_and_then_keeps_its_old_rows_once(billing, purged):
    billing.load()
    in_sqlite(billing, f"delete from contracts where {purged}; update contracts set amount = 50 where id = 5")
    with pytest.raises(ProjectError, match=r"contracts has lost rows.*2 loaded rows would be dropped"):
        billing.load()
    billing.configure(**CONTRACTS, url="sqlite:///billing.db", table="contracts", overwritten="append")
    billing.load()
    assert billing.values() == [Decimal("1.234"), 2, 3, 4, 50]


@pytest.mark.parametrize(
    ("url", "table", "message"),
    [
        (
            "sqlite:///billing.db",
            "contract",
            'table: there is no table "contract". The closest is "contracts"',
        ),
        ("sqlite:///none.db", "contracts", "url: there is no SQLite file none.db"),
        ("${LIFTMART_UNSET}", "contracts", "url: the environment variable LIFTMART_UNSET is not set"),
        ("billing", "contracts", "url: this is not a database URL"),
        ("nosuchdatabase:///x", "contracts", 'url: the driver "nosuchdatabase" is not installed'),
    ],
)
def test_a_wrong_url_or_table_is_named(billing, url, table, message):
    billing.configure(**CONTRACTS, url=url, table=table)
    with pytest.raises(ProjectError, match=message):
        billing.load()


@pytest.fixture
def in_postgres(postgres_url, monkeypatch):  # noqa: F811
    monkeypatch.setenv("SHOP_URL", postgres_url)
    with sa.create_engine(
        postgres_url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT"
    ).connect() as server:
        yield server.exec_driver_sql


def test_postgres_types_arrive_whole_and_an_unchanged_table_changes_nothing(shop, in_postgres):
    in_postgres(
        """create schema sales;
        create table sales."Orders" as select 12345678901234567890::numeric as customer,
            timestamptz '2024-01-01 00:30+01' as day, 1.250::numeric(9, 3) as amount, true as paid,
            '{"a": 1}'::jsonb as extra, e'two\\nlines' as note, 'NaN'::float as ratio
        union all select 1, '2024-01-02', 2, null, null, null, 0.5"""
    )
    shop.configure(path=None, url="${SHOP_URL}", table="sales.Orders")
    version = shop.load().version
    assert shop.query("select * exclude (_load_id) from raw.orders")[0] == (
        *("12345678901234567890", datetime(2023, 12, 31, 23, 30), Decimal("1.25"), "true"),
        *('{"a": 1}', "two\nlines", None, "sales.Orders", 1),
    )
    in_postgres("""update sales."Orders" set paid = paid where paid""")  # Moves the row to the table's end.
    assert shop.load().version == version
    assert source_stamp(shop.project, shop.project.config.sources["orders"]) is None


def test_a_server_that_drops_in_mid_read_leaves_the_history_whole(shop, in_postgres):
    view = """create or replace view feed as select n as customer, date '2024-01-01' as day,
        case when n = {} then pg_terminate_backend(pg_backend_pid()) end as fate from generate_series(1, {}) n"""
    in_postgres(view.format(0, 10))
    shop.configure(path=None, url="${SHOP_URL}", table="feed")
    shop.load()
    in_postgres(view.format(25_000, 50_000))
    with pytest.raises(ProjectError, match="nothing was loaded") as raised:
        shop.load()
    assert PASSWORD not in str(raised.value)
    assert len(shop.values("customer")) == 10


def test_a_wrong_password_is_never_shown(shop, postgres_url):  # noqa: F811
    shop.configure(path=None, url=postgres_url.replace(PASSWORD, "hunter2"), table="feed")
    with pytest.raises(ProjectError, match="password authentication failed") as raised:
        shop.load()
    assert "hunter2" not in str(raised.value)
    assert raised.value.__cause__ is None
