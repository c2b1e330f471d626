import json
from decimal import Decimal

from liftmart.printing import print_rows

COLUMNS = ["name", "rate", "sum"]
ROWS = [("東京", 0.5, Decimal("1.50")), ("=a\x1b", 1e-9, None), (None, float("nan"), Decimal(-2))]


def test_a_table_lines_up_and_spells_out_control_characters(capsys):
    print_rows(COLUMNS, ROWS)
    assert capsys.readouterr().out.splitlines() == [
        "name      rate   sum",
        "------  ------  ----",
        "東京    0.5000  1.50",
        "=a\\x1b   1e-09",
        "           nan    -2",
    ]


def test_csv_and_json_hold_every_row_of_a_long_result(capsys):
    print_rows(COLUMNS, iter(ROWS * 4000), "csv")
    lines = ["東京,0.5,1.50", "'=a\x1b,1e-09,", ",nan,-2"]
    assert capsys.readouterr().out.splitlines() == ["name,rate,sum", *lines * 4000]
    print_rows(COLUMNS, iter(ROWS * 4000), "json")
    found = [tuple(record.values()) for record in json.loads(capsys.readouterr().out)]
    assert found == [("東京", 0.5, 1.5), ("=a\x1b", 1e-9, None), (None, None, -2)] * 4000
