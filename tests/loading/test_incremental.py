import gzip
import shutil
from datetime import date, datetime
from decimal import Decimal

import duckdb
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.loading import source_columns, source_stamp
from liftmart_warehouse.store import discard_derived
from tests.loading.shop import HEADER, Shop
from tests.public_data import public_data

JANUARY = ("a,2024-01-05,1", "b,2024-01-20,2", "b,2024-01-20,2")
FEBRUARY = ("a,2024-02-03,3", "c,2024-02-25,4")


def test_rows_are_typed_and_traced_and_only_new_files_are_read(shop):
    shop.save("01.csv", *JANUARY)
    first = shop.load()
    assert shop.query("from raw.orders")[0] == ("a", date(2024, 1, 5), 1, 1, "raw/01.csv", 2)
    assert [column.name for column in source_columns(shop.db, "orders")] == ["customer", "day", "amount"]
    again = shop.load()
    assert (first.rows_read, again.files_read, again.version) == (3, 0, first.version)
    shop.save("01.csv", *JANUARY)
    assert (shop.load().files_read, shop.load().version) == (0, first.version)
    shop.save("02.csv", *FEBRUARY)
    second = shop.load()
    assert (second.files_read, second.rows_read, shop.values()) == (1, 2, [1, 2, 2, 3, 4])
    assert second.version != first.version
    assert shop.query("select distinct _file from raw.orders where _load_id = 2") == [("raw/02.csv",)]


def test_the_stamp_changes_with_the_files(shop):
    def stamp():
        return source_stamp(shop.project, shop.project.config.sources["orders"])

    shop.save("01.csv", *JANUARY)
    before = stamp()
    shop.save("~$01.xlsx")
    shop.load()
    assert stamp() == before
    shop.save("01.csv", *FEBRUARY)
    assert stamp() != before


def test_a_copy_is_not_loaded_twice(shop):
    shop.save("01.csv", *JANUARY)
    before = shop.load()
    shop.save("01 (1).csv", *JANUARY)
    (shop.root / "raw/01.csv.gz").write_bytes(gzip.compress((shop.root / "raw/01.csv").read_bytes()))
    loaded = shop.load()
    assert (shop.values(), loaded.version) == ([1, 2, 2], before.version)
    assert "raw/01 (1).csv is a copy of raw/01.csv" in loaded.notes[0]
    assert shop.load().notes == []


def test_only_some_files_may_have_a_row_of_units(shop):
    shop.save("01.csv", ",,EUR", *JANUARY)
    shop.save("02.csv", *FEBRUARY)
    shop.save("03.csv", ",YYYY-MM-DD,EUR", "a,2024-03-01,5")
    loaded = shop.load()
    assert (shop.values(), loaded.rows_rejected, len(loaded.notes)) == ([1, 2, 2, 3, 4, 5], 0, 2)


def test_a_corrected_file_replaces_its_rows_even_after_a_rename(shop):
    shop.save("01.csv", *JANUARY)
    shop.save("02.csv", *FEBRUARY)
    shop.load()
    (shop.root / "raw/01.csv").rename(shop.root / "raw/january.csv")
    shop.load()
    shop.save("january.csv", "a,2024-01-05,10", "b,2024-01-20,2")
    shop.load()
    assert shop.values() == [2, 3, 4, 10]
    assert len(list(shop.project.layout.raw.rglob("*.parquet"))) == 2


def test_a_file_that_disappears_keeps_its_rows_through_a_move_and_a_full_refresh(tmp_path):
    with Shop(tmp_path / "here") as shop:
        shop.save("01.csv", *JANUARY)
        version = shop.load().version
        shop.delete("01.csv")
    discard_derived(shop.project.layout)
    shutil.move(tmp_path / "here", tmp_path / "x=[1]")
    with Shop(tmp_path / "x=[1]") as shop:
        loaded = shop.load()
        assert (shop.values(), loaded.version) == ([1, 2, 2], version)
        assert "no file matches" in loaded.notes[0]


def test_a_file_taken_out_of_the_path_is_dropped_and_said_so(shop):
    shop.save("01.csv", *JANUARY)
    shop.save("test.csv", *FEBRUARY)
    shop.load()
    shop.configure(path="raw/0*.csv")
    assert "raw/test.csv is no longer part" in shop.load().notes[0]
    assert shop.values() == [1, 2, 2]


@pytest.mark.parametrize(
    ("rows", "appended"),
    [
        (FEBRUARY, [1, 2, 2, 3, 4]),
        ((*JANUARY[1:], *FEBRUARY), [1, 2, 2, 3, 4]),
        (("z,2024-01-02,9", *FEBRUARY), [1, 2, 2, 3, 4, 9]),
        (("z,2023-12-02,9",), [1, 2, 2, 9]),
    ],
    ids=["later", "rolling window", "later with a late row", "earlier"],
)
def test_a_file_overwritten_with_another_period_asks_and_then_appends(shop, rows, appended):
    shop.save("latest.csv", *JANUARY)
    shop.load()
    shop.save("latest.csv", *rows)
    with pytest.raises(ProjectError, match=r'held 2024-01-05 to 2024-01-20.*overwritten = "append"'):
        shop.load()
    assert shop.values() == [1, 2, 2]
    shop.configure(overwritten="append")
    shop.load()
    assert shop.values() == appended
    assert shop.load().files_read == 0


def test_an_appending_file_may_still_be_corrected_and_may_be_told_to_replace(shop):
    shop.configure(overwritten="append")
    for rows in (JANUARY, FEBRUARY, ("a,2024-02-03,5", "c,2024-02-25,6")):
        shop.save("latest.csv", *rows)
        shop.load()
    assert shop.values() == [1, 2, 2, 5, 6]
    shop.save("latest.csv", *JANUARY, "a,2024-02-03,5", "c,2024-02-25,6")
    shop.load()
    assert shop.values() == [1, 2, 2, 5, 6]
    shop.configure(overwritten="replace")
    shop.save("latest.csv", "a,2024-03-01,7")
    shop.load()
    assert shop.values() == [7]


def test_a_rolling_window_takes_corrections_in_the_overlap_from_the_new_file(shop):
    shop.configure(overwritten="append")
    shop.save("latest.csv", *(f"a,2024-01-{day:02},{day}" for day in range(1, 7)))
    shop.load()
    shop.save("latest.csv", *(f"a,2024-01-{day:02},{50 if day == 5 else day}" for day in range(3, 9)))
    shop.load()
    assert shop.values() == [1, 2, 3, 4, 6, 7, 8, 50]


def test_a_file_that_grows_needs_no_setting(shop):
    shop.save("all.csv", *JANUARY)
    shop.load()
    shop.save("all.csv", *JANUARY, *FEBRUARY, *FEBRUARY, *FEBRUARY)
    shop.load()
    assert len(shop.values()) == 9


def test_an_undated_file_is_simply_replaced(shop):
    shop.configure(role="customers", time=None)
    for rows in (JANUARY, FEBRUARY):
        shop.save("crm.csv", *rows)
        shop.load()
    assert shop.values() == [3, 4]


def test_files_may_differ_in_format_and_in_the_spelling_and_order_of_headers(shop):
    shop.save("1.csv", "17850,2024-01-05,1")
    shop.save("2.csv", "2,5;05.02.2024; 17850", "1;25.02.2024;", header=" AMOUNT;day;customer ")
    duckdb.execute(
        "copy (select 17850.0::double as Customer, 4 as Amount, timestamp '2024-03-01 10:00' as Day) to ?",
        [str(shop.root / "raw/3.parquet")],
    )
    shop.load()
    assert shop.query("select customer, day, amount from raw.orders order by day") == [
        ("17850", datetime(2024, 1, 5), 1),
        ("17850", datetime(2024, 2, 5), Decimal("2.5")),
        (None, datetime(2024, 2, 25), 1),
        ("17850", datetime(2024, 3, 1, 10), 4),
    ]


def test_a_wider_type_reaches_loads_whose_files_are_gone_under_new_load_ids(shop):
    shop.save("01.csv", *JANUARY, *["a,2024-01-05,0"] * 200, "a,never,1")
    shop.load()
    shop.delete("01.csv")
    shop.save("02.csv", "a,2024-02-01,0.25,x", header=f"{HEADER},Note")
    loaded = shop.load()
    assert [column.type for column in loaded.columns] == ["VARCHAR", "DATE", "DECIMAL(18,2)", "VARCHAR"]
    assert shop.query("select sum(amount), count(note), min(_load_id), max(_line) from raw.orders") == [
        (Decimal("5.25"), 1, 2, 204)
    ]
    assert shop.query(
        "select line, column_name, reason from history.rejects join history.loads using (load_id) "
        "where status = 'active'"
    ) == [(205, "Day", "the value is not a date")]


def test_a_new_setting_rereads_what_is_there_and_casts_what_is_gone(shop):
    shop.save("01.csv", "a,2024-01-05,1")
    shop.save("02.csv", "a,2024-02-05,+2")
    shop.load()
    shop.delete("01.csv")
    shop.configure(types={"Amount": "text"})
    assert shop.load().files_read == 1
    assert shop.values() == ["+2", "1"]
    assert shop.query("select count(*), count(distinct loaded_at) from history.loads") == [(4, 1)]


def test_a_date_order_and_a_decimal_mark_hold_for_other_files(shop):
    shop.save("1.csv", "a;01/02/2024;1.234", header="Customer;Day;Amount")
    with pytest.raises(ProjectError, match=r"thousands from decimals|both ways"):
        shop.load()
    shop.save("2.csv", "a;13/02/2024;0,5", header="Customer;Day;Amount")
    shop.load()
    shop.delete("2.csv")
    shop.save("3.csv", "a;01/03/2024;2.000", header="Customer;Day;Amount")
    shop.load()
    assert shop.values("day") == [date(2024, 2, 1), date(2024, 2, 13), date(2024, 3, 1)]
    assert shop.values() == [Decimal("0.5"), 1234, 2000]
    shop.save("4.csv", "a;04/13/2024;1", header="Customer;Day;Amount")
    with pytest.raises(ProjectError, match=r"raw/4\.csv has dates .* contradict"):
        shop.load()


@pytest.mark.parametrize("is_one_run", [False, True])
@pytest.mark.parametrize(
    ("header", "row", "message", "setting"),
    [
        (
            "Customer,Day",
            "a,2024-02-01",
            'has no column "Amount", which raw/01.csv had',
            {"optional": "Amount"},
        ),
        (
            HEADER,
            "a,2024-02-01,high",
            '"Amount" changed type: it held numbers',
            {"types": {"Amount": "text"}},
        ),
    ],
)
def test_a_column_that_disappears_or_changes_type_stops_the_load(
    shop, is_one_run, header, row, message, setting
):
    shop.save("01.csv", *JANUARY)
    if not is_one_run:
        shop.load()
    shop.save("02.csv", row, header=header)
    with pytest.raises(ProjectError, match=message):
        shop.load()
    shop.configure(**setting)
    shop.load()
    assert len(shop.values()) == 4


def test_a_blank_column_settles_nothing(shop):
    shop.save("01.csv", "a,2024-01-05,", "a,2024-01-06,NA")
    shop.load()
    shop.save("02.csv", *FEBRUARY)
    shop.load()
    assert shop.values() == [3, 4, None, None]


def test_a_role_needs_its_values(shop):
    shop.configure(role="subscriptions", time=None, start="Day", end="End", max_rejected_share=1)
    shop.save("1.csv", "a,2024-01-05,", ",2024-01-05,", "b,,", "c,2024-01-05,soon", header="Customer,Day,End")
    loaded = shop.load()
    assert (loaded.rows_loaded, loaded.rows_rejected, loaded.columns[2].type) == (1, 3, "DATE")
    assert shop.query("select line, column_name, reason from history.rejects order by line") == [
        (3, "Customer", "the value is blank"),
        (4, "Day", "the value is blank"),
        (5, "End", "the value is not a date"),
    ]


def test_a_wrong_path_or_column_names_its_key(shop):
    with pytest.raises(ProjectError, match=r'sources\.orders\.path: no file matches "raw/\*"'):
        shop.load()
    shop.configure(measures=["Net"])
    shop.save("orders_03.csv", "a,2024-01-05,1", header="Customer,Day,Net Total")
    with pytest.raises(ProjectError) as raised:
        shop.load()
    assert str(raised.value) == (
        'liftmart.toml, sources.orders.measures: raw/orders_03.csv has no column "Net". '
        'The closest is "Net Total".'
    )


def test_many_files_keep_their_own_rows_and_lines(shop):
    for number in range(70):
        shop.save(f"{number:02}.csv", "", *(f"c{number},2024-01-05,{line}" for line in range(3, 6)))
    shop.load()
    assert shop.query(
        "select count(*) from raw.orders where amount = _line and _file = printf('raw/%02d.csv', customer[2:]::int)"
    ) == [(210,)]


AMOUNTS = [("1", "20"), ("1.5", "2.25"), ("", ""), ("$1,200.00", "NA"), ("1e-3", "7"), ("Unknown", "3")]
DAYS = ["2024-01-{}", "{}/01/2024", "2024-01-{} 10:30"]
CODES = ["1", "007", "A1", ""]


@settings(derandomize=True, deadline=None, phases=[Phase.generate], max_examples=10)
@given(
    files=st.lists(
        st.tuples(st.sampled_from(AMOUNTS), st.sampled_from(DAYS), st.sampled_from(CODES)),
        min_size=2,
        max_size=4,
    ),
    data=st.data(),
)
def test_any_order_of_arrival_equals_loading_all_at_once(tmp_path_factory, files, data):
    def save(shop, number):
        amounts, day, code = files[number]
        rows = [f"a|{day.format(20 + row)}|{amount}|{code}" for row, amount in enumerate(amounts)]
        shop.save(f"{number}.csv", *rows, header="Customer|Day|Amount|Code")

    def contents(shop):
        return shop.load().columns, shop.query(
            f"select * exclude (_load_id) from raw.{shop.name} order by all"
        )

    with Shop(tmp_path_factory.mktemp("shop")) as shop:
        for number in data.draw(st.permutations(range(len(files)))):
            save(shop, number)
            stepwise = contents(shop)
        shop.configure("at_once")
        assert stepwise == contents(shop)


def test_online_retail_adds_up_to_the_cent(shop):
    path = public_data("online-retail/onlineretail.csv.gz")
    shop.configure(path=str(path), customer="CustomerID", time="InvoiceDate")
    shop.load()
    assert shop.query(
        "select count(*), count(distinct customer_id), round(sum(quantity * unit_price), 2), min(_file) from raw.orders"
    ) == [(541_909, 4_372, Decimal("9747747.93"), str(path))]
