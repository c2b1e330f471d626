import re

import pytest

from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import match_key, snake_case
from tests.projects import build, write_project

CUSTOMERS = '[sources.crm]\nrole = "customers"\npath = "crm.csv"\ncustomer = "Id"\n'
CHURN = '[targets.churn]\nkind = "column"\ncolumn = "Left"\n'
ORDERS = '[sources.orders]\nrole = "events"\npath = "orders.csv"\ncustomer = "Id"\ntime = "Day"\n'
FILES = {
    "crm.csv": "Id,Name,Plan,Left\na,Ann Example,gold,yes\nb,Bo Example,tin,no\n",
    "orders.csv": "Id,Day,Net Total,Shop\na,2025-01-05,3.50,x\n",
}
LAPSE = '[targets.lapse]\nkind = "inactivity"\nsource = "orders"\nhorizon = "1 month"\n'


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("[sources", "not valid TOML"),
        ("", "sources is missing"),
        (
            CUSTOMERS + 'personnal = ["Name"]',
            r'sources\.crm: unknown key "personnal"\. The closest is "personal"',
        ),
        (CUSTOMERS + 'date = "Day"', r'unknown key "date"\. The keys are role, .*, time, '),
        (CUSTOMERS.replace('"customers"', '"people"'), r"sources\.crm\.role: this should be 'customers'"),
        (CUSTOMERS.replace("sources.crm", 'sources."My CRM"'), 'Try "my_crm"'),
        (CUSTOMERS + 'amount = "Plan"', "amount does not apply"),
        (CUSTOMERS + 'personal = ["Nme"]', r'sources\.crm\.personal: .*"Nme".*"Name"'),
        (CUSTOMERS.replace("crm.csv", "crn.csv"), r"sources\.crm.*crn\.csv"),
        ('timezone = "Europe/Lundon"\n' + CUSTOMERS, 'The closest is "Europe/London"'),
        (CUSTOMERS + CHURN.replace('"Left"', '"Lft"'), r'targets\.churn\.column: .*The closest is "Left"'),
        (CUSTOMERS + CHURN + 'exclude = ["Plam"]', r'targets\.churn\.exclude: .*The closest is "Plan"'),
        (CUSTOMERS + 'personal = "Name"\n' + CHURN + 'include = "Name"', "cannot be a feature: personal"),
        (CUSTOMERS + CHURN.replace('"Left"', '"Plan"'), r"targets\.churn\.positive: .*It holds gold, tin"),
        (CUSTOMERS + CHURN + 'positive = "gone"', 'is never "gone"'),
        (CUSTOMERS + 'derive = { x = "plam + 1" }', r"sources\.crm\.derive: .*plam"),
        (CUSTOMERS + 'derive = { x = "(select 1)" }', "write one expression"),
        (ORDERS + 'measures = ["Net"]\n' + LAPSE, r'sources\.orders\.measures: .*The closest is "Net Total"'),
        (CUSTOMERS + 'derive = { x = "[plan]" }', "give a number, text"),
        (ORDERS + 'derive = { Day = "1" }', "time must be a column of the file"),
        (ORDERS + LAPSE.replace('"orders"', '"order"'), 'The closest is "orders"'),
        (ORDERS + LAPSE.replace("1 month", "soon"), r"targets\.lapse\.horizon: .*not a length of time"),
        (ORDERS + LAPSE + 'validation = "kfold"', "judged out of time"),
        (ORDERS + LAPSE, "too little history.*needs about 9 months"),
    ],
)
def test_a_wrong_setting_is_named_with_its_fix(tmp_path, config, message):
    with pytest.raises(ProjectError, match=message):
        build(write_project(tmp_path, config, FILES), "models.churn", "models.lapse", "marts.customer_360")
    assert not (tmp_path / "warehouse.duckdb").exists()


@pytest.mark.parametrize("expression", ["name::integer", "(length(name) * 12345)::tinyint"])
def test_a_failing_derive_does_not_quote_the_value(tmp_path, expression):
    config = CUSTOMERS + f'personal = "Name"\nderive = {{ x = "{expression}" }}'
    with pytest.raises(ProjectError, match=r"sources\.crm\.derive") as caught:
        build(write_project(tmp_path, config, FILES))
    assert not re.search(r"Example|\d{5}", str(caught.value))


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("customerID", "customer_id"),
        ("Call  Failure", "call_failure"),
        ("emp.var.rate", "emp_var_rate"),
        ("StreamingTV", "streaming_tv"),
        ("Durée (mois)", "durée_mois"),
        ("ग्राहक नाम", "ग्राहक_नाम"),
        ("%", "column"),
    ],
)
def test_headers_become_snake_case(header, name):
    assert snake_case(header) == name


def test_headers_match_across_case_and_spacing():
    assert match_key("CustomerID") == match_key(" customer id") == match_key("CUSTOMERID")
