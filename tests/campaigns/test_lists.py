"""Lists from a customer file as companies write them."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from liftmart_marts.campaigns.list_files import write_csv, write_workbook
from tests.campaigns.company import read, removed, succeed
from tests.projects import build, frame, write_project

COUNT = 1000
CONFIG = """
    [sources.crm]
    role = "customers"
    path = "crm.csv"
    customer = "Id"
    personal = ["Phone", "Mobile"]
    [sources.shop]
    role = "customers"
    path = "shop.csv"
    customer = "Id"
    [targets.spend]
    kind = "column"
    column = "Spend"
    models = ["linear"]
    economics = { value = 1, contact_cost = 0.5, offer_cost = 20, save_rate = 0.5 }
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    generator, number = np.random.default_rng(0), np.arange(COUNT)
    ids, interest = [f"c{n}" for n in number], generator.random(COUNT).round(3)
    crm = {
        "Id": ids,
        "Phone": [f"020 7946 {n:04}" for n in number],
        "Mobile": [f"07700 90{n:04}" for n in number],
        "Interest": interest,
        "Is Control": number % 2,
        "Do Not Contact": np.where(number < 10, "Yes", "No"),
        "HasOptedOutOfEmail": number // 10 == 1,
        "Marketing Consent": np.where(number // 10 == 2, "N", "Y"),
        "Spend": (generator.random(COUNT) < 0.3 * interest) * generator.integers(80, 120, COUNT),
    }
    second = {"Id": ids, "Do Not Contact": np.where(number // 10 == 3, "Yes", "No")}
    files = {"crm.csv": pd.DataFrame(crm), "shop.csv": pd.DataFrame(second)}
    folder = write_project(tmp_path_factory.mktemp("shop"), CONFIG, files)
    build(folder)
    return folder


def test_every_usual_opt_out_column_is_obeyed_and_no_column_name_clashes(shop):
    succeed(shop, "campaign", "create", "all", "--size", COUNT, "--control", 0)
    assert set(read(shop / "campaigns/all.xlsx").customer_id) == {f"c{n}" for n in range(40, COUNT)}


def test_a_listed_number_is_found_in_any_phone_column(shop, tmp_path):
    (tmp_path / "stop.csv").write_text("Phone\n020 7946 0100\n07700 900101\n")
    counts = removed(shop, "--do-not-contact", tmp_path / "stop.csv", "--allow-overlap")
    assert counts["on the do-not-contact list stop.csv"] == 2


def test_every_sheet_of_a_list_is_obeyed_whatever_its_ids_are_headed(shop, tmp_path):
    with pd.ExcelWriter(tmp_path / "stop.xlsx") as book:
        pd.DataFrame({"Id": ["c100", "c101"]}).to_excel(book, sheet_name="May", index=False)
        pd.DataFrame({"Ref": ["c102"], "Why": ["moved"]}).to_excel(book, sheet_name="June", index=False)
        pd.DataFrame().to_excel(book, sheet_name="July")
    counts = removed(shop, "--do-not-contact", tmp_path / "stop.xlsx", "--allow-overlap")
    assert counts["on the do-not-contact list stop.xlsx"] == 3


def test_an_offer_on_an_amount_is_costed_only_for_those_expected_to_buy(shop):
    succeed(shop, "campaign", "create", "rich", "--rank-by", "value", "--control", 0, "--allow-overlap")
    listed = read(shop / "campaigns/rich.xlsx")
    spend = frame(shop, "from marts.customer_360").set_index("customer_id").spend[listed.customer_id]
    real = (0.5 * spend - 20 * (spend > 0) - 0.5).sum()
    assert listed.expected_profit.sum() == pytest.approx(real, rel=0.15)


def test_a_workbook_keeps_markup_long_numbers_and_infinity_as_text(tmp_path):
    cells = ["<r><t>bold</t></r>", 1234567890123456789, float("inf")]
    write_workbook(tmp_path / "list.xlsx", ["a", "b", "c"], [cells])
    assert list(openpyxl.load_workbook(tmp_path / "list.xlsx").active.values)[1] == tuple(map(str, cells))


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_no_cell_of_a_csv_is_run_wherever_a_spreadsheet_splits_it(tmp_path, delimiter):
    cells = [1234567890123456789, "a;=1+1", "b\t@c", "d\n=2+2", 'e;"=3+3']
    write_csv(tmp_path / "list.csv", list("abcde"), [cells], is_verbatim=False)
    text = (tmp_path / "list.csv").read_text(encoding="utf-8-sig")
    assert "'1234567890123456789" in text
    found = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
    assert not any(cell.startswith(("=", "@")) for cell in found)
