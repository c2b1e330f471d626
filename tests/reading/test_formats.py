import json
from datetime import date, datetime
from decimal import Decimal

import duckdb
import pytest
import xlsxwriter

from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.reading.geojson import centroid
from tests.public_data import public_data
from tests.reading.saved import read, read_saved


def save_workbook(path, sheets):
    """Each sheet is (its first row, its first column, rows)."""
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd hh:mm"}) as workbook:
        for name, (top, left, rows) in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(top + number, left, row)
    return path


def test_a_sheet_may_have_a_row_of_units(tmp_path):
    table = [["Id", "Fee"], [None, "EUR"], ["a", 2], ["b", 3]]
    result = read(save_workbook(tmp_path / "book.xlsx", {"Fees": (0, 0, table)}))
    assert (result.rows, result.lines) == ([("a", 2), ("b", 3)], [3, 4])
    assert "line 2 is a row of units" in result.notes[0]


def test_a_workbook_is_read_wherever_its_table_lies(tmp_path):
    table = [
        ["Customers in March"],
        [],
        ["Id", "Fee", None, "Joined", "Active"],
        [17850, 1.234, None, date(2024, 1, 2), True],
        [],
        ["007", 0.1 + 0.2, None, datetime(2024, 2, 1, 10, 30), False],
        ["Total", 1.534],
    ]
    path = save_workbook(tmp_path / "book.xlsx", {"About": (0, 0, [["Read me"]]), "Data": (2, 1, table)})
    result = read(path)
    assert result.names == ["id", "fee", "joined", "active"]
    assert result.rows == [
        ("17850", Decimal("1.234"), datetime(2024, 1, 2), "true"),
        ("007", Decimal("0.3"), datetime(2024, 2, 1, 10, 30), "false"),
    ]
    assert result.lines == [6, 8]
    assert "line 9 is a totals row" in result.notes[0]
    assert 'read the sheet "Data" and not "About"' in result.notes[1]


def test_a_sheet_is_chosen_by_name_or_by_the_columns_that_are_expected(tmp_path):
    sheets = {"Big": (0, 0, [["a", "b"], *[[1, 2]] * 9]), "Small": (0, 0, [["Id", "c"], [3, 4]])}
    path = save_workbook(tmp_path / "book.xlsx", sheets)
    assert read(path).names == ["a", "b"]
    assert read(path, sheet="small").rows == read(path, expected={"id": "customer"}).rows == [(3, 4)]
    with pytest.raises(ProjectError, match=r'no sheet "Smal". The closest is "Small"'):
        read(path, sheet="Smal")


def test_true_numbers_may_stand_beside_typed_ones(tmp_path):
    path = save_workbook(
        tmp_path / "book.xlsx", {"S": (0, 0, [["k", "fee"], ["a", 1.234], ["b", "1.000,5"]])}
    )
    assert read(path)["fee"] == [Decimal("1.234"), Decimal("1000.5")]


def test_an_id_too_long_for_a_spreadsheet_is_refused(tmp_path):
    path = save_workbook(tmp_path / "book.xlsx", {"S": (0, 0, [["id", "n"], [12345678901234567890, 1]])})
    with pytest.raises(ProjectError, match="scientific notation"):
        read(path, customer="id")


def test_a_truncated_workbook_is_refused(tmp_path):
    path = save_workbook(tmp_path / "book.xlsx", {"S": (0, 0, [["a"], [1]])})
    with pytest.raises(ProjectError, match="truncated or damaged"):
        read_saved(tmp_path, path.read_bytes()[:-200], "cut.xlsx")


def test_parquet_keeps_its_types_and_follows_the_roles(tmp_path):
    duckdb.execute(
        """copy (
            select 17850.0::double as id, 20240131 as day, 19.99::float as fee, 'nan'::double as ratio, '12' as n,
                timestamptz '2024-01-31 23:30:00+00' as seen, 5::decimal(9, 2) as paid, true as yes, [1] as list
        ) to ?""",
        [str(tmp_path / "file.parquet")],
    )
    result = read(tmp_path / "file.parquet", customer="id", times=("day",), timezone="Europe/Rome")
    assert result.rows == [
        ("17850", date(2024, 1, 31), 19.99, None, 12, datetime(2024, 2, 1, 0, 30), Decimal(5), "true", "[1]")
    ]
    assert result.lines == [1]
    with pytest.raises(ProjectError, match="truncated or damaged"):
        read_saved(tmp_path, (tmp_path / "file.parquet").read_bytes()[:-9], "cut.parquet")


def test_json_lines_are_flattened_and_traced_to_their_lines(tmp_path):
    content = (
        '{"id": 12345678901234567890123, "fee": 1.234, "home": {"zip": "01234", "a/b": 1}}\n\n'
        '{"id": "x", "tags": ["a"], "home": null}\n{"id": \n[1]\n'
    )
    result = read_saved(tmp_path, content, "file.jsonl", max_rejected_share=1)
    assert result["id"] == ["12345678901234567890123", "x"]
    assert (result["fee"], result["home_zip"]) == ([Decimal("1.234"), None], ["01234", None])
    assert (result["home_a_b"], result["tags"]) == ([1, None], [None, '["a"]'])
    assert (result.lines, [reject.line for reject in result.rejects]) == ([1, 3], [4, 5])


def test_a_key_on_the_last_line_is_a_column(tmp_path):
    content = '{"a": 1}\n' * 30_000 + '{"a": 2, "late": 3}\n'
    assert read_saved(tmp_path, content, "file.jsonl").rows[-1] == (2, 3)


@pytest.mark.parametrize(
    "content",
    [
        json.dumps([{"a": 1, "b": "é"}, {"a": 2}], indent=2),
        json.dumps({"count": 2, "data": [{"a": 1, "b": "é"}, {"a": 2}]}, indent=2),
        json.dumps({"count": 2, "data": [{"a": 1, "b": "é"}, {"a": 2}]}),
        '{"a": 1, "b": "é"}\r\n{"a": 2}'.encode("utf-8-sig"),
        '{"a": 1, "b": "é"}\r\n{"a": 2}'.encode("utf-16"),
    ],
    ids=["array", "wrapped", "wrapped on one line", "mark", "utf-16"],
)
def test_json_in_other_forms(tmp_path, content):
    assert read_saved(tmp_path, content, "file.json").rows == [(1, "é"), (2, None)]


@pytest.mark.parametrize("content", ['{"a": 1}\n{"a": ', '[{"a": 1}, {"a"'])
def test_truncated_json_is_refused(tmp_path, content):
    with pytest.raises(ProjectError, match="is truncated"):
        read_saved(tmp_path, content, "file.json")


def square(left, bottom, side):
    right, top = left + side, bottom + side
    return [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]]


@pytest.mark.parametrize(
    ("kind", "coordinates", "expected"),
    [
        ("Point", [3, 4, 100], (3, 4)),
        ("LineString", [[0, 0], [3, 0], [3, 1]], ((3 * 1.5 + 3) / 4, 0.5 / 4)),
        ("Polygon", [[[0, 0], [0, 3], [6, 0], [0, 0]]], (2, 1)),
        # 16 at (2, 2) less 4 at (1, 1).
        ("Polygon", [square(0, 0, 4), square(0, 0, 2)], (28 / 12, 28 / 12)),
        ("MultiPolygon", [[square(0, 0, 2)], [square(10, 0, 1)]], ((4 + 10.5) / 5, (4 + 0.5) / 5)),
        (
            "MultiPolygon",
            [[square(179, 0, 1)], [square(-180, 0, 1)], [square(-180, 1, 1)]],
            (-179.833333, 5 / 6),
        ),
    ],
)
def test_centroids_match_worked_cases(kind, coordinates, expected):
    assert centroid({"type": kind, "coordinates": coordinates}) == pytest.approx(expected, abs=1e-6)


def test_geojson_gives_properties_and_a_centroid(tmp_path):
    def collection(ring):
        features = [
            {"properties": {"postcode": "01100"}, "geometry": {"type": "Polygon", "coordinates": [ring]}},
            {"properties": {"postcode": "01200"}, "geometry": None},
        ]
        return json.dumps({"features": features, "type": "FeatureCollection"})

    result = read_saved(tmp_path, collection(square(10, 50, 1)), "map.geojson")
    assert result.names == ["postcode", "centroid_longitude", "centroid_latitude"]
    assert result.rows == [("01100", 10.5, 50.5), ("01200", None, None)]
    with pytest.raises(ProjectError, match="WGS 84"):
        read_saved(tmp_path, collection(square(530_000, 180_000, 1)), "map.geojson")


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [
        ("bank-marketing/bank-additional-full.csv", 41_188, 21),
        ("iranian-churn/Customer Churn.csv", 3_150, 16),
        ("orange-kdd2009/kdd2009_40000x33.csv", 40_000, 36),
        ("telco-workbooks/Telco_customer_churn_location.xlsx", 7_043, 10),
        ("complete-journey/demographics.parquet", 801, 8),
    ],
)
def test_public_files_need_no_settings(name, rows, columns):
    result = read(public_data(name))
    assert (len(result.rows), len(result.names), result.rejects, result.notes) == (rows, columns, [], [])


def test_telcos_total_charges_are_money_with_eleven_blanks():
    result = read(public_data("telco/Telco-Customer-Churn.csv"))
    assert result.types[result.names.index("total_charges")] == "DECIMAL(18,2)"
    assert result["total_charges"].count(None) == 11
