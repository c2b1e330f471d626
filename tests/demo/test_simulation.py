"""The simulated files, read with other libraries than the ones that wrote them."""

import hashlib
import json
import sqlite3
from contextlib import closing
from datetime import date

import pandas as pd
import pytest
from statsmodels.stats.proportion import proportions_ztest

from liftmart.demo import company, simulate
from liftmart_warehouse.project import Project

AS_OF = pd.Timestamp("2026-12-01")


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    simulate(folder, 5_000, 24, 0)
    return folder / "raw"


def read_contracts(raw):
    with closing(sqlite3.connect(raw / "billing.sqlite")) as db:
        return pd.read_sql("select * from contracts", db, parse_dates=["start_date", "end_date"])


def read_all(folder, read, **options):
    return pd.concat([read(path, **options) for path in sorted(folder.iterdir())], ignore_index=True)


def subscribers(contracts, day):
    return set(contracts[(contracts.start_date <= day) & ~(contracts.end_date <= day)].customer_id)


def digests(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder): hashlib.sha256(path.read_bytes()).digest() for path in files}


def test_one_seed_gives_the_same_bytes_and_another_does_not(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        simulate(tmp_path / name, 300, 12, seed)
    assert digests(tmp_path / "a") == digests(tmp_path / "b")
    assert digests(tmp_path / "a/raw/usage") != digests(tmp_path / "c/raw/usage")


def test_the_configuration_has_every_class_of_source_and_says_it_is_simulated(raw):
    config = Project.load(raw.parent).config
    assert config.simulated
    assert config.as_of == date(2026, 12, 1)
    sources = config.sources.values()
    assert {s.origin for s in sources} == {"back_office", "front_office", "web", "external", "personal"}
    assert {s.role for s in sources} == {"customers", "lookup", "events", "subscriptions", "contacts"}
    assert {t.kind for t in config.targets.values()} == {"cancellation", "response", "amount"}
    assert all(list(raw.parent.glob(pattern)) for source in sources for pattern in source.path)


def test_blocks_of_customers_add_up_to_one_company(tmp_path, monkeypatch):
    monkeypatch.setattr(company, "BLOCK", 130)
    simulate(tmp_path, 300, 12, 0)
    raw = tmp_path / "raw"
    contracts = read_contracts(raw)
    everybody = sorted(pd.read_csv(raw / "crm/2026-11.csv")["Customer ID"])
    assert everybody == [f"C{number:07d}" for number in range(1, 301)]
    assert contracts.contract_id.is_unique
    billed = subscribers(contracts, pd.Timestamp("2026-11-01")) & subscribers(contracts, AS_OF)
    assert billed <= set(pd.read_parquet(raw / "usage/2026-11.parquet").customer_id)
    offered = pd.read_excel(raw / "campaigns/2026-08.xlsx", engine="openpyxl").Customer
    assert offered.is_unique
    assert offered.min() < "C0000130" < "C0000260" < offered.max()


def test_contracts_never_overlap_and_hold_changes_gaps_returns_and_notices(raw):
    contracts = read_contracts(raw).sort_values(["customer_id", "start_date"])
    previous = contracts.groupby("customer_id").shift()
    gap = (contracts.start_date - previous.end_date).dt.days[previous.start_date.notna()]
    assert (gap >= 0).all()
    assert not (contracts.end_date <= contracts.start_date).any()
    assert min((gap == 0).sum(), gap.between(1, 29).sum(), (gap > 60).sum()) > 50
    assert (contracts.monthly_fee != previous.monthly_fee)[gap.index[gap == 0]].all()
    assert contracts.start_date.max() < AS_OF < contracts.end_date.max()


def test_the_company_grows_and_loses_a_believable_share_each_month(raw):
    contracts = read_contracts(raw)
    bases = [subscribers(contracts, day) for day in pd.date_range("2024-12-01", AS_OF, freq="MS")]
    lost = [len(bases[month] - bases[month + 1]) / len(bases[month]) for month in range(24)]
    assert 0.005 < min(lost) < max(lost) < 0.03
    assert 1.05 < len(bases[-1]) / len(bases[0]) < 1.5


def test_invoices_are_late_corrected_and_now_and_then_unreadable(raw):
    lines = sum(len(path.read_text().splitlines()) - 1 for path in (raw / "invoices").iterdir())
    invoices = read_all(raw / "invoices", pd.read_csv, on_bad_lines="skip")
    assert 0 < lines - len(invoices) < lines / 100
    assert 0.01 < (invoices.Posted > invoices["Invoice Date"]).mean() < 0.05
    versions = invoices.groupby("Invoice No")[["Amount", "Posted"]].nunique()
    assert (versions.Amount == 2).sum() > 100
    assert (versions.Amount == versions.Posted).all()


def test_other_feeds_have_strangers_repeats_and_a_stray_date(raw):
    visits = read_all(raw / "visits", pd.read_parquet)
    assert 0.02 < visits.customer_id.isna().mean() < 0.1
    assert visits.duplicated().sum() > 100
    assert pd.Timestamp("2024-12-01") <= visits.visited_at.min() < visits.visited_at.max() < AS_OF
    orders = read_all(raw / "orders", pd.read_csv, sep=";")
    assert (pd.to_datetime(orders.Ordered, dayfirst=True) >= AS_OF).sum() == 1


def test_personal_values_are_fictional_and_postcodes_are_on_the_map(raw):
    crm = pd.read_csv(raw / "crm/2026-11.csv", dtype=str)
    assert crm.Email.str.endswith("@example.com").all()
    assert crm.Phone.str.fullmatch(r"\+1 \d{3} 555 01\d\d").all()
    assert 0.03 < (crm["Do Not Contact"] == "Yes").mean() < 0.15
    assert crm.Postcode.str.startswith("0").any()
    areas = json.loads((raw / "external/regions.geojson").read_text())["features"]
    assert set(crm.Postcode) <= {area["properties"]["postcode"] for area in areas}


def test_offers_keep_the_young_and_do_less_for_the_old(tmp_path):
    simulate(tmp_path, 20_000, 12, 0)
    raw = tmp_path / "raw"
    contracts = read_contracts(raw)
    offers = read_all(raw / "campaigns", pd.read_excel, engine="calamine")
    for sent, rows in offers.groupby("Sent"):
        stayed = subscribers(contracts, sent + pd.DateOffset(months=3))
        offers.loc[rows.index, "left"] = 1.0 - rows.Customer.isin(stayed)
    born = pd.read_csv(raw / "crm/2026-11.csv", index_col="Customer ID")["Birth Year"]
    is_young = offers.Customer.map(born) > 1975
    young, old = (offers[rows].groupby("Group").left for rows in (is_young, ~is_young))
    assert proportions_ztest(young.sum(), young.count(), alternative="larger")[1] < 0.001
    assert young.mean().diff()["Offer"] < old.mean().diff()["Offer"]


def test_a_million_customers_would_give_a_hundred_million_events(raw):
    rows = sum(len(read_all(raw / name, pd.read_parquet)) for name in ("usage", "visits"))
    rows += len(read_all(raw / "invoices", pd.read_csv, on_bad_lines="skip"))
    assert rows / 5_000 > 105
