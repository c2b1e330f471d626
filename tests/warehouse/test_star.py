from datetime import date
from decimal import Decimal

import pytest

from liftmart_warehouse.errors import ProjectError
from tests.projects import build, rows, write_project

CRM = '[sources.crm]\nrole = "customers"\npath = "crm*.csv"\ncustomer = "Id"\n'
ORDERS = """
[sources.orders]
role = "events"
path = "orders*.csv"
customer = "Id"
time = "Day"
"""
PRODUCTS = '[sources.products]\nrole = "lookup"\npath = "products.csv"\nkey = "Sku"\njoins = "orders.Sku"\n'


def test_customer_files_join_without_dropping_or_multiplying_anyone(tmp_path):
    config = CRM + CRM.replace("crm", "billing")
    config += '[sources.zips]\nrole = "lookup"\npath = "zips.csv"\nkey = "Zip"\njoins = "crm.Zip"\n'
    files = {
        "crm.csv": "Id,Zip,Count\n007,01234,1\n8,99999,1\n8,99999,1\n",
        "billing.csv": "Id,Count\n007,5\n9,6\n",
        "zips.csv": "Zip,Town\n01234,Aa\n01234,Aa\n55555,Bb\n",
    }
    build(write_project(tmp_path, config, files), "marts.customer_360")
    assert rows(tmp_path, "select customer_id, zip, count, billing_count, town from marts.customer_360") == [
        ("007", "01234", 1, 5, "Aa"),
        ("8", "99999", 1, None, "Unknown"),
        ("9", None, None, 6, None),
    ]
    assert rows(tmp_path, "select _crm_file, _crm_line from core.dim_customer where customer_id = '8'") == [
        ("crm.csv", 3)
    ]


def test_a_customer_listed_twice_with_other_values_stops_the_run(tmp_path):
    write_project(tmp_path, CRM, {"crm.csv": "Id,Plan\na,gold\nb,tin\na,tin\n"})
    with pytest.raises(ProjectError, match=r"(?s)sources\.crm\.time.*crm\.csv line 2 and crm\.csv line 4"):
        build(tmp_path)


def test_a_join_that_matches_almost_nothing_stops_the_run(tmp_path):
    files = {"orders.csv": "Id,Day,Sku\na,2025-01-01,P1\n", "products.csv": "Sku,Kind\n1,toy\n"}
    with pytest.raises(ProjectError, match=r"sources\.products\.joins"):
        build(write_project(tmp_path, ORDERS + PRODUCTS, files), "core.dim_products")


def test_rows_without_an_id_keep_theirs_when_sorted_or_labelled(tmp_path):
    config = (
        '[sources.crm]\nrole = "customers"\npath = "crm.csv"\n[targets.y]\nkind = "column"\ncolumn = "y"\n'
    )
    query = "select age, customer_id from core.dim_customer"
    build(write_project(tmp_path, config, {"crm.csv": "age,y\n30,no\n30,no\n41,\n"}), "core.dim_customer")
    before = set(rows(tmp_path, query))
    build(
        write_project(tmp_path, config, {"crm.csv": "y,age\nno,52\nyes,41\nno,30\nno,30\n"}),
        "core.dim_customer",
    )
    assert len(before) == 3
    assert before < set(rows(tmp_path, query))


def test_history_is_right_when_an_extract_arrives_out_of_order(tmp_path):
    config = CRM + 'time = "At"\npersonal = "Phone"\n'
    files = {
        "crm_1.csv": "Id,At,Plan,Phone\na,2025-01-01,tin,1\n",
        "crm_3.csv": "Id,At,Plan,Phone\na,2025-03-01,tin,2\nb,2025-03-01,gold,3\n",
    }
    query = "select customer_id, plan, valid_from, valid_to, is_current from core.dim_customer"
    build(write_project(tmp_path, config, files), "core.dim_customer")
    january, february, march = (date(2025, month, 1) for month in (1, 2, 3))
    assert rows(tmp_path, query) == [("a", "tin", january, None, True), ("b", "gold", march, None, True)]
    build(
        write_project(tmp_path, config, {"crm_2.csv": "Id,At,Plan,Phone\na,2025-02-01,gold,1\n"}),
        "core.dim_customer",
    )
    assert rows(tmp_path, query + " where customer_id = 'a'") == [
        ("a", "tin", january, february, False),
        ("a", "gold", february, march, False),
        ("a", "tin", march, None, True),
    ]


def test_unknown_members_keep_totals_whole_through_inner_joins(tmp_path):
    files = {
        "orders.csv": "Id,Day,Sku,Qty,Price\na,2025-01-01,P1,2,1.10\na,2025-01-01,P1,2,1.10\n"
        ",2025-01-02,P9,1,0.05\nb,2025-01-03,,3,7.00\n",
        "products.csv": "Sku,Kind\nP1,toy\n",
    }
    build(write_project(tmp_path, ORDERS + 'derive = { amount = "qty * price" }\n' + PRODUCTS, files))
    query = """
        select kind, sum(amount) from core.fct_orders
        join core.dim_customer using (customer_id) join core.dim_products using (sku)
        join core.dim_date on date = event_date group by all order by all
    """
    assert rows(tmp_path, query) == [("Unknown", Decimal("21.05")), ("toy", Decimal("4.40"))]
    assert rows(tmp_path, "select customer_id from marts.customer_360 order by 1") == [("a",), ("b",)]


def test_the_latest_row_of_a_key_wins_by_arrival_then_file_then_line(tmp_path):
    config, header = ORDERS + 'key = "No"\narrived = "Posted"\n', "Id,Day,No,Posted,Total\n"
    first = (
        header + "a,2025-01-01,1,2025-01-09,10\na,2025-01-01,2,2025-01-02,20\na,2025-01-01,,2025-01-02,1\n"
    )
    second = header + "a,2025-01-01,1,2025-01-03,11\na,2025-01-01,2,2025-01-02,21\n"
    second += "a,2025-01-01,2,2025-01-02,22\na,2025-01-01,,2025-01-02,1\n"
    build(write_project(tmp_path, config, {"orders_1.csv": first}), "core.fct_orders")
    build(write_project(tmp_path, config, {"orders_2.csv": second}), "core.fct_orders")
    assert rows(tmp_path, "select total from core.fct_orders order by 1") == [(1,), (1,), (10,), (22,)]


def test_a_personal_id_is_published_as_a_hash_that_still_joins(tmp_path):
    files = {
        "crm.csv": "Id,Plan\nann@example.com,gold\n",
        "orders.csv": "Id,Day\nann@example.com,2025-01-01\n",
    }
    build(write_project(tmp_path, CRM + 'personal = "Id"\n' + ORDERS, files))
    assert rows(tmp_path, "select plan from core.fct_orders join core.dim_customer using (customer_id)") == [
        ("gold",)
    ]
    assert b"example.com" not in (tmp_path / "warehouse.duckdb").read_bytes()


def test_awkward_headers_stay_names(tmp_path):
    header = 'Id,select,"a""; drop table x; --",valid_from,label,{{ 1 }}'
    build(write_project(tmp_path, CRM, {"crm.csv": f"{header}\na,1,2,3,4,5\n"}))
    query = 'select "select", a_drop_table_x, crm_valid_from, crm_label, "1" from marts.customer_360'
    assert rows(tmp_path, query) == [(1, 2, 3, 4, 5)]


def test_copies_of_a_personal_column_stay_private(tmp_path):
    derive = 'derive = { mail = "trim(email)", size = "length(email)", '
    derive += "kind = \"if(email like '%.org', 'org', 'other')\" }\n"
    files = {
        "crm.csv": "Id,Email\na,ann@example.org\n",
        "orders.csv": "Id,Day,EMAIL\na,2025-01-01,ann@example.org\n",
    }
    build(write_project(tmp_path, CRM + 'personal = "Email"\n' + derive + ORDERS, files))
    assert rows(tmp_path, "select size, kind from marts.customer_360") == [(15, "org")]
    for schema, name in rows(tmp_path, "select table_schema, table_name from information_schema.tables"):
        assert "ann@" not in str(rows(tmp_path, f"from {schema}.{name}")), name


def test_a_key_may_be_derived(tmp_path):
    config = ORDERS + 'derive = { k = "id || line" }\nkey = "k"'
    build(
        write_project(tmp_path, config, {"orders.csv": "Id,Day,Line\na,2025-01-01,1\na,2025-01-02,1\n"}),
        "core.fct_orders",
    )
    assert rows(tmp_path, "select day from core.fct_orders") == [(date(2025, 1, 2),)]


def test_an_end_may_be_the_last_day_of_service(tmp_path):
    config = '[sources.plans]\nrole = "subscriptions"\npath = "plans.csv"\ncustomer = "Id"\nstart = "From"\n'
    files = {"plans.csv": "Id,From,End Date\na,2025-01-01,2025-01-31\nb,2025-01-01,9999-12-31\n"}
    build(
        write_project(tmp_path, config + 'end = "End Date"\nend_is_last_day = true', files), "core.fct_plans"
    )
    assert rows(tmp_path, "select end_date from core.fct_plans order by 1") == [(date(2025, 2, 1),), (None,)]
