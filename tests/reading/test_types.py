from datetime import date, datetime
from decimal import Decimal

import pytest

from liftmart_warehouse.errors import ProjectError
from tests.reading.saved import read_column, read_saved

MANY = 9_000
"""More rows than a guess is made from."""


def decimals(*texts):
    return [None if text is None else Decimal(text) for text in texts]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1,234.50", "12", "-0.5"], decimals("1234.5", "12", "-0.5")),
        (["1.234,50", "1.234", "0,5"], decimals("1234.5", "1234", "0.5")),
        (["1,234", "2,5"], decimals("1.234", "2.5")),
        (["1 234,5", "1\u202f000", "12\xa0345 €"], decimals("1234.5", "1000", "12345")),
        (["1'234.50", "12,34,567"], decimals("1234.5", "1234567")),
        (["$1,200", "-$3", "$-4", "($5)", "(6)", "7-", "−8", "+9"], [1200, -3, -4, -5, -6, -7, -8, 9]),
        (["12.5%", "7 %", "(1%)"], decimals("0.125", "0.07", "-0.01")),
        (["1.234.567", "1.000"], [1234567, 1000]),
        (["0.123", "1.234", ".5"], decimals("0.123", "1.234", "0.5")),
        (["1e-7", "2.5E+3", "4"], [1e-7, 2500.0, 4.0]),
        (["0.30000000000000004", "1"], [0.30000000000000004, 1.0]),
        (["1.5", "", " ", "NA", "NULL", "?", "#N/A", " 2 "], decimals("1.5", *[None] * 6, "2")),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["12345678901234567.25", "1"], decimals("12345678901234567.25", "1")),
    ],
)
def test_numbers_as_people_write_them(tmp_path, written, expected):
    assert read_column(tmp_path, written)["value"] == expected


@pytest.mark.parametrize(
    "written",
    [
        ["None", "NA", "Gold"],
        ["NA", "NA"],
        ["007", "12"],
        ["12345678901234567890", "1"],
        ["0x10", "1_000", "1"],
        ["Yes", "no", "TRUE"],
        [*"1234" * 10, "5+"],
        [*map(str, range(536365, 536600)), "C536379"],
        ["+15550100", "+15550101"],
        ["1.2.3", "10.0.0.1"],
        ["10:30", "11:45"],
    ],
)
def test_text_stays_as_it_is_written(tmp_path, written):
    result = read_column(tmp_path, written)
    assert (result["value"], result.rejects) == (written, [])


def test_a_postcode_is_text_even_without_zeros(tmp_path):
    assert read_column(tmp_path, ["90001", "90002.0"], "Zip Code")["zip_code"] == ["90001", "90002"]


@pytest.mark.parametrize(
    ("early", "late", "sql_type", "expected"),
    [
        ("123", "00123", "VARCHAR", "00123"),
        ("20", "19.99", "DECIMAL(18,2)", Decimal("19.99")),
        ("1.5", "1.2345", "DECIMAL(18,4)", Decimal("1.2345")),
        ("1.5", "1e-9", "DOUBLE", 1e-9),
        ("7", " NA", "BIGINT", None),
        ("0.1234567", "inf", "DOUBLE", None),
        ("", "5", "BIGINT", 5),
        ("1.234", "1.234,5", "DECIMAL(18,1)", Decimal("1234.5")),
        ("2024-01-02", "2024-01-02 10:30", "TIMESTAMP", datetime(2024, 1, 2, 10, 30)),
        ("2024-01-02 10:00:00", "2024-01-02 10:00+01", "TIMESTAMP", datetime(2024, 1, 2, 9)),
        ("01/02/2024", "01/13/2024", "DATE", date(2024, 1, 13)),
        ("20240131", "20240199", "BIGINT", 20240199),
    ],
)
def test_the_last_row_has_its_say_in_the_type(tmp_path, early, late, sql_type, expected):
    result = read_column(tmp_path, [early] * MANY + [late])
    assert (result.types[1], result["value"][-1], result.rejects) == (sql_type, expected, [])


def test_words_at_the_top_do_not_make_a_column_text(tmp_path):
    result = read_column(tmp_path, ["Refused"] * 4_500 + list(range(5_000)))
    assert result["value"][4_499:4_502] == [None, 0, 1]


@pytest.mark.parametrize("word", ["Unknown", "Refused"])
def test_a_word_in_many_rows_leaves_the_column_numeric_and_is_named(tmp_path, word):
    result = read_column(tmp_path, [10, word, 30] * 10)
    assert (result["value"][:3], result.rejects) == ([10, None, 30], [])
    assert f'stays numeric, and "{word}" in 10 of its rows is read as missing' in result.notes[0]


def test_a_stray_value_rejects_its_row_only(tmp_path):
    result = read_column(tmp_path, [1.5] * 200 + ["abc"])
    assert [(r.line, r.column, r.reason) for r in result.rejects] == [
        (202, "value", "the value is not a number")
    ]
    assert (len(result.rows), result.types[1]) == (200, "DECIMAL(18,1)")


def test_too_many_stray_values_name_the_setting(tmp_path):
    values = [1.5] * 97 + ["1x", "2x", "3x"]
    with pytest.raises(ProjectError, match=r'sources.crm: .* 3 of 100 rows .*types = \{ "value" = "text" \}'):
        read_column(tmp_path, values, section="sources.crm")
    assert read_column(tmp_path, values, types={"Value": "text"})["value"][-1] == "3x"


def test_mixed_currencies_are_named(tmp_path):
    assert "mixes currencies ($, €)" in read_column(tmp_path, ["$1", "€2"]).notes[0]


def test_a_number_that_reads_both_ways_is_refused_until_something_tells(tmp_path):
    with pytest.raises(ProjectError, match=r'1\.234 in "value".*--decimal "\." or --decimal ","'):
        read_column(tmp_path, ["1.234", "12"])
    assert read_column(tmp_path, ["1.234", "12"], decimal=",")["value"] == [1234, 12]
    assert read_column(tmp_path, ["1.234", "12"], decimal=".")["value"] == decimals("1.234", "12")
    assert read_saved(tmp_path, "a;b\n1.234;0,5\n").rows == [(1234, Decimal("0.5"))]
    assert read_saved(tmp_path, 'a,b\n"1,234",x\n').rows == [(1234, "x")]


@pytest.mark.parametrize(
    ("kind", "written", "expected"),
    [
        ("integer", ["007", "3.0", "1.5"], [7, 3]),
        ("number", ["1.5", "x"], [1.5]),
        ("decimal", ["0.123456789", "x"], decimals("0.123456789")),
        ("boolean", ["Yes", "no ", "maybe"], [True, False]),
        ("date", ["2024-01-31 10:00", "45322", "x"], [date(2024, 1, 31)] * 2),
        ("timestamp", ["2024-01-31", "x"], [datetime(2024, 1, 31)]),
    ],
)
def test_a_stated_type_holds_and_rejects_what_does_not_fit(tmp_path, kind, written, expected):
    result = read_column(tmp_path, written, types={"value": kind}, max_rejected_share=1)
    assert (result["value"], len(result.rejects)) == (expected, 1)


@pytest.mark.parametrize(
    "written",
    [
        ["2024-01-31", "2024-02-03"],
        ["2024/1/31", "2024.02.03"],
        ["31/01/2024", "03/02/2024"],
        ["1/31/2024", "2/3/2024"],
        ["31.01.2024", "3.2.2024"],
        ["01-31-24", "02-03-24"],
        ["20240131", "20240203"],
        ["31-Jan-24", "03FEB2024"],
        ["January 31st, 2024", "Sat, 3 Feb 2024"],
        ["2024-01-31 00:00:00", "3 February 2024"],
    ],
)
def test_dates_as_people_write_them(tmp_path, written):
    result = read_column(tmp_path, [*written, "", "N/A"])
    assert result["value"] == [date(2024, 1, 31), date(2024, 2, 3), None, None]


def test_times_of_day_as_people_write_them(tmp_path):
    written = ["1/31/2024 12:05 AM", "1/31/2024 1:05:30 pm", "1/31/2024 8:26", "2024-01-31T10:00:00.25"]
    assert [moment.time().isoformat() for moment in read_column(tmp_path, written)["value"]] == [
        "00:05:00",
        "13:05:30",
        "08:26:00",
        "10:00:00.250000",
    ]


def test_numbers_are_dates_only_in_a_column_of_dates(tmp_path):
    written = ["45322", "45322.5"]
    expected = [datetime(2024, 1, 31), datetime(2024, 1, 31, 12)]
    assert read_column(tmp_path, written)["value"] == decimals(*written)
    assert read_column(tmp_path, written, "Order Date")["order_date"] == expected
    assert read_column(tmp_path, ["1706659200", "1706702400000"], times=("value",))["value"] == expected
    assert read_column(tmp_path, ["20240131"], "Order No")["order_no"] == [20240131]


def test_offsets_become_the_projects_time(tmp_path):
    written = [
        "2024-07-01T22:30:00Z",
        "2024-01-01 00:30:00+0100",
        "1 Jul 2024 10:00 -04:00",
        "2024-07-01 09:00",
    ]
    assert read_column(tmp_path, written, timezone="Europe/Rome")["value"] == [
        datetime(2024, 7, 2, 0, 30),
        datetime(2024, 1, 1, 0, 30),
        datetime(2024, 7, 1, 16),
        datetime(2024, 7, 1, 9),
    ]


def test_dates_that_read_both_ways_are_refused_until_something_tells(tmp_path):
    with pytest.raises(ProjectError, match=r'01/02/2024 can be read both ways.*date_format = "%d/%m/%Y" or'):
        read_column(tmp_path, ["01/02/2024"], section="sources.crm")
    assert read_column(tmp_path, ["01/02/2024"], date_format="%m/%d/%Y")["value"] == [date(2024, 1, 2)]
    assert read_column(tmp_path, ["01/02/2024"], date_format="%d/%m/%Y %H:%M")["value"] == [date(2024, 2, 1)]
    assert read_column(tmp_path, ["24/02/01"], date_format={"value": "%y/%m/%d"})["value"] == [
        date(2024, 2, 1)
    ]
    assert read_saved(tmp_path, "a,b\n01/02/2024,13/02/2024\n")["a"] == [date(2024, 2, 1)]
    with pytest.raises(ProjectError, match="some put the day first and some the month"):
        read_column(tmp_path, ["13/02/2024", "02/13/2024"])


def test_a_wrong_date_format_is_named(tmp_path):
    with pytest.raises(ProjectError, match='"DD/MM/YYYY" is not a date format'):
        read_column(tmp_path, ["01/02/2024"], date_format="DD/MM/YYYY")
    with pytest.raises(ProjectError, match='"%Q" is not a date format'):
        read_column(tmp_path, ["01/02/2024"], date_format="%Q")


def test_two_digit_years_of_birth_lie_in_the_past(tmp_path):
    assert read_column(tmp_path, ["31/01/55"], "Birth Date")["birth_date"] == [date(1955, 1, 31)]


def test_ids_are_text_and_equal_however_they_were_saved(tmp_path):
    written = ["17850", "17850.0", " 17850 ", "00042", "12345678901234567890", "1.5", "1E5", "NULL", ""]
    assert read_column(tmp_path, written, customer="value")["value"] == [
        *["17850"] * 3,
        *written[3:7],
        None,
        None,
    ]
    assert read_column(tmp_path, ["NA"], ids=("value",))["value"] == ["NA"]


def test_ids_in_scientific_notation_are_refused(tmp_path):
    with pytest.raises(ProjectError, match=r"scientific notation, like 1\.23E\+11, first on line 202"):
        read_column(tmp_path, [*range(200), "4.56E+11"], customer="value")


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("id,born\n1,03/04/1961\n", {"personal": ("born",)}),
        ("id,born\n1,Secretson\n", {"personal": ("born",), "times": ("born",)}),
        ("Secretson,Leeds\nOther,York\n", {"personal": ("Secret",), "expected": {"Secret": "personal"}}),
        ("1961,secretson@example.com\n", {}),
        ('id,name\n1,"Secretson\n', {}),
    ],
)
def test_no_message_quotes_a_personal_value(tmp_path, content, options):
    with pytest.raises(ProjectError) as raised:
        read_saved(tmp_path, content, **options)
    message = str(raised.value).replace(str(tmp_path), "").lower()
    assert "secretson" not in message
    assert "1961" not in message
