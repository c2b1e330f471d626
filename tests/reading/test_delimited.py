import bz2
import gzip
import zipfile
from datetime import date
from decimal import Decimal

import pytest

from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.reading import ReadOptions, find_header, read_frame
from tests.reading.saved import read, read_saved

CLEAN = "Customer ID,Town,Fee,Joined\n007,Zürich,19.99,2024-01-31\n012,#1 Café,5.00,2024-02-01\n"
ROWS = [
    ("007", "Zürich", Decimal("19.99"), date(2024, 1, 31)),
    ("012", "#1 Café", Decimal("5.00"), date(2024, 2, 1)),
]
HEADER, FIRST, SECOND = CLEAN.splitlines(keepends=True)
FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "all quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "spaces after commas": CLEAN.replace(",", ", "),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "title": "Customers, as of March\n\n" + CLEAN,
    "padded title": "Customers,,,\nExported:,2024-03-01,,\n,,,\n" + CLEAN,
    "title above semicolons": "Kunden, Stand März\n" + CLEAN.replace(",", ";"),
    "padded title above commas in values": '"Fees";"";"";""\n' + CLEAN.replace(",", ";").replace(".", ","),
    "labels above": "Report\nDate:,2024-03-01,by Ann\n\n" + CLEAN,
    "empty rows": HEADER + "\n" + FIRST + ",,,\n" + SECOND + "\n\n,,,\n",
    "empty columns": "".join(
        "," + line.replace(",", ",,", 1)[:-1] + ",,\n" for line in (HEADER, FIRST, SECOND)
    ),
    "rows end in a comma": HEADER + FIRST.replace("\n", ",\n") + SECOND.replace("\n", ",\n"),
    "totals": CLEAN + "Total,,24.99,\n",
    "remark": CLEAN + "\n(2 rows affected)\n",
    "repeated header": HEADER + FIRST + HEADER + SECOND,
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_result(tmp_path, form):
    result = read_saved(tmp_path, FORMS[form])
    assert result.names == ["customer_id", "town", "fee", "joined"]
    assert result.types == ["VARCHAR", "VARCHAR", "DECIMAL(18,2)", "DATE"]
    assert (result.rows, result.rejects) == (ROWS, [])


def test_a_zip_with_one_file_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("customers.csv", CLEAN)
    assert read(tmp_path / "export.zip").rows == ROWS


def test_a_path_may_look_like_a_pattern(tmp_path):
    (tmp_path / "a1.csv").write_text("other\n1\n")
    assert read_saved(tmp_path, CLEAN + SECOND * 70_000, "a[1].csv").rows[:2] == ROWS


def test_a_totals_row_is_reported(tmp_path):
    assert "line 4 is a totals row" in read_saved(tmp_path, FORMS["totals"]).notes[0]


def test_a_totals_row_with_no_label_is_known_by_its_sums(tmp_path):
    result = read_saved(tmp_path, "id,calls,fee\na,1,2.50\nb,2,4.00\nc,4,1.00\n,7,7.50\n")
    assert result["id"] == ["a", "b", "c"]
    assert "line 5 is a totals row" in result.notes[0]
    assert len(read_saved(tmp_path, "id,calls,fee\na,1,2.50\nb,2,4.00\nc,4,1.00\n,6,7.40\n").rows) == 4


@pytest.mark.parametrize("units", [",,EUR,months", "-,-,$,-", "id,text,[EUR],(count)", ",,Taler,months"])
def test_a_row_of_units_is_passed_over_and_reported(tmp_path, units):
    result = read_saved(tmp_path, f"id,town,fee,tenure\n{units}\na,Leeds,2,5\nb,York,4,6\n")
    assert (result.rows, result.lines) == ([("a", "Leeds", 2, 5), ("b", "York", 4, 6)], [3, 4])
    assert "line 2 is a row of units" in result.notes[0]


@pytest.mark.parametrize(
    "first", ["z,Hull,NA,Unknown", "z,,Refused,Refused", ",,Refused,Declined", ",,NA,NA"]
)
def test_a_first_row_with_no_numbers_is_still_a_row(tmp_path, first):
    result = read_saved(tmp_path, f"id,town,fee,tenure\n{first}\na,Leeds,2,5\nb,York,4,6\n")
    assert result.lines == [2, 3, 4]


def test_a_customer_called_total_is_kept(tmp_path):
    assert read_saved(tmp_path, "name,town,fee\nShell,Leeds,1\nTotal,Paris,2\n")["name"] == ["Shell", "Total"]


def test_rows_that_start_with_a_hash_are_rows(tmp_path):
    assert read_saved(tmp_path, "#,n\n#1,5\n#2,6\n").rows == [("#1", 5), ("#2", 6)]


def test_a_file_may_have_one_column(tmp_path):
    result = read_saved(tmp_path, 'name\nAda\n\n"Lovelace, Ada"\nBob\nCy\nDi\n')
    assert (result["name"], result.lines) == (["Ada", "Lovelace, Ada", "Bob", "Cy", "Di"], [2, 4, 5, 6, 7])


@pytest.mark.parametrize("padding", [0, 150_000], ids=["small", "large"])
def test_every_row_and_reject_has_its_real_line(tmp_path, padding):
    odd = '1,"two\r\nlines, quoted",5\n\n2,a,6,extra\n3,5" nail,7\n4,"open,8\n5,"Bob" Smith,9\n6,short\n7,z,x1\n'
    result = read_saved(
        tmp_path, "n,text,v\n" + "0,some padding,1\n" * (padding + 20) + odd, max_rejected_share=1
    )
    at = padding + 20
    assert result.rows[at:] == [(1, "two\nlines, quoted", 5), (3, '5" nail', 7), (5, '"Bob" Smith', 9)]
    assert [line - at for line in result.lines[at:]] == [2, 6, 8]
    assert [(reject.line - at, reject.column, reject.reason) for reject in result.rejects] == [
        (5, None, "the line has 4 fields, and the header has 3"),
        (7, None, "a quote is not closed"),
        (9, None, "the line has 2 fields, and the header has 3"),
        (10, "v", "the value is not a number"),
    ]
    assert result.reading.rows_read == at + 7


def test_headers_may_be_anything(tmp_path):
    result = read_saved(
        tmp_path, 'select,"say ""hi""",Größe,名前,Amount,amount ,,file_row_number\n1,2,3,4,5,6,7,8\n'
    )
    assert result.names == [
        "select",
        "say_hi",
        "größe",
        "名前",
        "amount",
        "amount_2",
        "column",
        "file_row_number",
    ]
    assert (result.rows, result.lines) == ([(1, 2, 3, 4, 5, 6, 7, 8)], [2])


def test_years_may_head_columns(tmp_path):
    assert read_saved(tmp_path, "id,2023,2024\na,5,6\nb,7,8\n").names == ["id", "2023", "2024"]


def test_settings_override_what_would_be_found(tmp_path):
    content = "a:b\nid:town\n1:Łódź\n".encode("cp1250")
    assert read_saved(tmp_path, content, encoding="cp1250", delimiter=":", header_row=2).rows == [(1, "Łódź")]


@pytest.mark.parametrize("text", ["£12", "™", "−5", "São Paulo"])
def test_a_short_file_in_utf_8_is_not_taken_for_windows_1252(tmp_path, text):
    assert read_saved(tmp_path, f"id,name\na,x {text}\nb,Leeds\n")["name"] == [f"x {text}", "Leeds"]


def test_a_character_that_straddles_two_blocks_is_still_utf_8(tmp_path):
    start = "id,town\n" + "1,Leeds\n" * 8190 + "12345,Z"
    assert len(start) == 2**16 - 1
    assert read_saved(tmp_path, start + "ürich\n2,Köln\n")["town"][-2:] == ["Zürich", "Köln"]


def test_an_accent_far_down_settles_the_encoding(tmp_path):
    content = ("id,town\n" + "1,Leeds\n" * 20_000 + "2,Besançon\n").encode("cp1252")
    assert read_saved(tmp_path, content)["town"][-1] == "Besançon"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n,,\n", "is empty"),
        (HEADER, "has a header and no rows"),
        (HEADER + ",,,\n", "has a header and no rows"),
        (CLEAN[:-18], "is truncated: it stops in the middle of line 3"),
        (CLEAN + '013,"Le', "is truncated"),
        (gzip.compress(CLEAN.encode())[:-12], "is truncated or damaged"),
        (FIRST + SECOND, "seems to have no header.*--header-row 1"),
        (CLEAN + "1,2\n", "1 of 3 rows that cannot be read.*line 4.*--max-rejected-share 0.34"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        (CLEAN.encode() * 2000 + "1,Besançon,1,\n".encode("cp1252"), "not UTF-8 text on line 6001"),
        ("<html><table></table></html>", "is a web page"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_refusal_names_its_cause(tmp_path, content, message):
    with pytest.raises(ProjectError, match=message):
        read_saved(tmp_path, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ProjectError, match=r"none\.csv cannot be opened"):
        read(tmp_path / "none.csv")


def test_a_frame_keeps_the_headers_and_lines(tmp_path):
    (tmp_path / "file.csv").write_text("Score,Score,Actual\n0.5,1,Yes\n\n0.25,,no \n")
    frame = read_frame(tmp_path / "file.csv", ReadOptions())
    assert list(frame.columns) == ["Score", "Score_2", "Actual"]
    assert frame["Score"].to_dict() == {2: 0.5, 4: 0.25}
    assert list(frame[find_header(frame.columns, "actual")]) == ["Yes", "no"]
    with pytest.raises(ProjectError, match=r'has no column "Actul". The closest is "Actual"'):
        find_header(frame.columns, "Actul")
