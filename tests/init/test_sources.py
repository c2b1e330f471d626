"""Roles, ids, joins and paths."""

import pandas as pd
import pytest

from liftmart.demo import simulate
from liftmart_warehouse.loading.files import list_files
from liftmart_warehouse.project import Project

ROWS = range(60)
CHURN = [row % 3 == 0 for row in ROWS]
CODES = [f"C{row:03d}" for row in ROWS]


def events(customers, days=400):
    dates = pd.date_range("2024-01-01", periods=days)
    return {"customer_id": [customers[day % len(customers)] for day in range(days)], "date": dates}


def files_of(space, source):
    project = Project.load(space.project)
    return sorted(path.name for path in list_files(project, project.config.sources[source]).values())


@pytest.mark.parametrize(
    "header", ["CustomerId", "CLIENTNUM", "Kundennummer", "id_cliente", "Account No", "id"]
)
def test_the_id_is_known_by_its_name(space, header):
    space.write(
        "x.csv", {"RowNumber": ROWS, "income": range(500, 560), header: range(100, 160), "churn": CHURN}
    )
    assert space.init().sources["customers"].customer == header


def test_a_measure_that_happens_to_be_unique_is_no_id(space):
    space.write("x.csv", {"income": range(500, 560), "Account": ["a", "b", "c"] * 20, "churn": CHURN})
    assert space.init().sources["customers"].customer is None
    assert "each row gets a stable id" in space.output


def test_ids_under_different_headers_are_matched_by_their_values(space):
    space.write("a.csv", {"ref": CODES, "churn": CHURN})
    space.write("b.csv", {"score": ROWS, "who": CODES[::-1]})
    assert [source.customer for source in space.init().sources.values()] == ["ref", "who"]


def test_tables_that_all_count_from_one_are_not_confused(space):
    space.write("customers.csv", {"id": ROWS, "age": ROWS})
    space.write("orders.csv", {"id": range(400), **events(ROWS), "product_id": list(range(20)) * 20})
    space.write("products.csv", {"id": range(20), "colour": ["red", "blue"] * 10})
    customers, orders, products = space.init().sources.values()
    assert (customers.role, customers.customer) == ("customers", "id")
    assert (orders.role, orders.customer, orders.time) == ("events", "customer_id", "date")
    assert (products.role, products.key, products.joins) == ("lookup", ("id",), ("orders.product_id",))


def test_a_lookup_joins_a_file_with_no_id_and_a_stranger_is_left_out(space):
    space.write("calls.csv", {"Zip": ["01234", "05678", "09999"] * 20, "y": CHURN})
    space.write("areas.csv", {"ID": [1, 2, 3], "Postcode": ["01234", "05678", "09999"], "size": [5, 5, 7]})
    space.write("weather.csv", {"day": [1, 2, 3], "rain": [0, 4, 0]})
    sources = space.init().sources
    assert set(sources) == {"calls", "areas"}
    assert (sources["areas"].key, sources["areas"].joins) == (("Postcode",), ("calls.Zip",))
    assert "Left out weather.csv" in space.output


def test_a_file_of_other_customers_is_not_joined(space):
    space.write("train.csv", {"customer_id": CODES[:40], "age": ROWS[:40], "churn": CHURN[:40]})
    space.write("test.csv", {"customer_id": CODES[40:], "age": ROWS[40:]})
    assert list(space.init().sources) == ["train"]
    assert "Left out test.csv" in space.output


def test_parts_of_one_customer_file_are_one_source_but_calls_and_visits_are_two(space):
    space.write("north.csv", {"customer_id": CODES[:30], "age": ROWS[:30]})
    space.write("south.csv", {"customer_id": CODES[30:], "age": ROWS[30:]})
    space.write("calls.csv", events(CODES))
    space.write("visits.csv", events(CODES))
    assert sorted(len(source.path) for source in space.init().sources.values()) == [1, 1, 2]


def test_a_repeated_id_keeps_its_rows_in_one_fold(space):
    space.write("x.csv", {"customer_id": CODES[:30] * 2, "age": ROWS, "churn": CHURN})
    config = space.init()
    assert config.sources["customers"].customer is None
    assert config.targets["churn"].validation.group == "customer_id"


def test_undated_monthly_extracts_are_refused(space):
    for month in (1, 2):
        space.write(f"crm_{month}.csv", {"customer_id": CODES, "age": range(month, month + 60)})
    assert "latest file alone" in space.refusal()


def test_contracts_are_subscriptions_unless_the_file_has_its_own_label(space):
    contracts = {"customer_id": CODES, "start_date": "2024-01-15", "end_date": ["2024-09-15", None] * 30}
    space.write("a/x.csv", {**contracts, "Monthly Fee": 9.5})
    config = space.init()
    assert (config.sources["x"].end, config.sources["x"].amount) == ("end_date", "Monthly Fee")
    assert config.targets["churn"].kind == "cancellation"
    (space.project / "liftmart.toml").unlink()
    space.write("a/x.csv", {**contracts, "churn": CHURN})
    assert space.init().sources["customers"].role == "customers"


@pytest.mark.parametrize(
    ("names", "later"),
    [
        (["orders_2024-01.csv", "orders_2024-02.csv"], "orders_2025-11.csv"),
        (["orders_jan.csv", "orders_jun.csv"], "orders_dec.csv"),
        (["orders [eu] 01.csv", "orders [eu] 11.csv"], "orders [eu] 12.csv"),
    ],
)
def test_monthly_files_become_a_pattern_that_finds_the_next(space, names, later):
    space.write(names[0], events(CODES))
    space.write(names[1], {header.upper().replace("_", ""): cells for header, cells in events(CODES).items()})
    (source,) = space.init().sources
    space.write(later, events(CODES))
    assert files_of(space, source) == sorted([*names, later])


def test_a_pattern_never_takes_in_a_file_that_was_not_given(space):
    given = [space.write(f"orders_{name}.csv", events(CODES)) for name in ("01", "02", "old")][:2]
    assert space.invoke(*given) == 0
    assert files_of(space, "orders") == ["orders_01.csv", "orders_02.csv"]


def test_one_file_may_settle_the_date_order_of_another(space):
    for number, day in enumerate(("01/02/2024", "25/02/2024")):
        space.write(f"orders_{number}.csv", {"customer_id": CODES * 2, "date": day, "n": range(120)})
    assert space.init().sources["orders"].role == "events"
    assert files_of(space, "orders") == ["orders_0.csv", "orders_1.csv"]


def test_odd_names_stay_text(space):
    header = 'left "us"\\\n[x] # é'
    path = space.write('a*[1] "b"\n#.csv', {"id": CODES, header: CHURN})
    space.write('ab1 "b"\n#.csv', {"other": [1]})
    assert space.invoke(path, "--target", header) == 0
    (target,) = Project.load(space.project).config.targets.values()
    assert " ".join(target.column.split()) == " ".join(header.split())
    assert files_of(space, "customers") == [path.name]


def test_reading_options_go_into_the_file(space):
    space.write("x.csv", {"id": CODES, "joined": "01/02/2024", "area": ROWS, "churn": CHURN})
    assert "--date-format" in space.refusal()
    source = space.init("--date-format", "%d/%m/%Y", "--type", "AREA=text").sources["customers"]
    assert (source.date_format, source.types) == ("%d/%m/%Y", {"area": "text"})


def test_an_existing_configuration_is_never_overwritten(space):
    space.write("x.csv", {"id": CODES, "churn": CHURN})
    space.project.mkdir()
    (space.project / "liftmart.toml").write_text("# mine")
    assert space.invoke(space.data) == 1
    assert "already exists" in space.output
    assert (space.project / "liftmart.toml").read_text() == "# mine"


def test_the_demo_s_own_configuration_is_recovered_from_its_files(space):
    simulate(space.data, 200, 6, 0)
    truth = Project.load(space.data).config.sources
    guessed = space.init().sources
    guessed["offers"] = guessed.pop("campaigns")
    keys = (
        "role",
        "customer",
        "time",
        "arrived",
        "derive",
        "joins",
        "personal",
        "campaign",
        "arm",
        "control",
    )
    assert set(guessed) == set(truth) - {"contracts"}
    for name, source in guessed.items():
        assert [getattr(source, key) for key in keys] == [getattr(truth[name], key) for key in keys]
