"""Personal columns, by header and by value. All the values are made up."""

import pytest

ROWS = range(60)


def cycle(*values):
    return [values[row % len(values)] for row in ROWS]


WORDS = [f"{start}{end}" for start in ("Zor", "Quel", "Vash", "Brun", "Ilk", "Tov") for end in "abeinorstu"]
FULL_NAMES = [f"{first} {last}" for first, last in zip(WORDS, reversed(WORDS), strict=True)]
DIGITS = [2025550100 + row for row in ROWS]
BIRTHDAYS = [f"{1945 + row}-03-17" for row in ROWS]
RECENT = [f"2024-{row % 12 + 1:02d}-17" for row in ROWS]
FLAGS = cycle("Yes", "No")

PERSONAL = {
    **dict.fromkeys(["Name", "first_name", "Surname", "LASTNAME", "Prénom", "Apellidos", "Nachname"], WORDS),
    **dict.fromkeys(["Фамилия", "姓名", "username", "Account Name", "Street", "Anschrift"], WORDS),
    **dict.fromkeys(["Address Line 1", "Billing Address", "Dirección", "email_hash", "Notes"], WORDS),
    **dict.fromkeys(["Phone", "Mobile No", "Telefonnummer", "Téléphone", "SSN", "Passport No"], DIGITS),
    **dict.fromkeys(["Card Number", "Bank Account", "IMEI", "phone2", "Mobile Money Phone"], DIGITS),
    **dict.fromkeys(["DOB", "Date of Birth", "Geburtsdatum", "Fecha de nacimiento"], RECENT),
    "Account Manager": FULL_NAMES,
    "Agent Name": cycle("Zora", "Quela", "Vashu"),
    "Store Manager Name": cycle("Zora", "Quela", "Vashu"),
    "Second Email": cycle(None),
    "Latitude": [50 + row / 977 for row in ROWS],
    "a": [f"{word}@example.com" for word in WORDS],
    "b": [f"+44 20 7946 0{100 + row}" for row in ROWS],
    "c": [f"(202) 555-01{row:02d}" for row in ROWS],
    "d": [f"07700900{100 + row}" for row in ROWS],
    "e": [f"{row + 1} Sample Road" for row in ROWS],
    "f": [f"Musterstraße {row + 1}" for row in ROWS],
    "g": cycle(4111111111111111, 5555555555554444, 378282246310005),
    "h": cycle("GB82 WEST 1234 5698 7654 32", "DE89370400440532013000"),
    "i": [f"900-00-{1000 + row}" for row in ROWS],
    "j": [f"192.0.2.{row}" for row in ROWS],
    "k": FULL_NAMES,
    "l": cycle("Mary", "José", "Zora", "Peter"),
    "m": BIRTHDAYS,
    "n": ["fine"] * 59 + ["write to zora@example.com"],
    "o": [f"**** **** **** {1000 + row}" for row in ROWS],
}
ORDINARY = {
    **dict.fromkeys(["PhoneService", "Email Opt In", "Has Address", "Credit Card", "Mobile"], FLAGS),
    **dict.fromkeys(["Product Name", "Plan Name", "City", "Campaign Name"], FULL_NAMES),
    "Phone Service": cycle("Yes", "No", "No phone service"),
    "Phone Model": WORDS,
    "Address Type": cycle("Home", "Work", "Other"),
    "Email Frequency": cycle("Daily", "Weekly", "Never"),
    "Emails Opened": list(ROWS),
    "Mobile Data Bytes": DIGITS,
    "Phone Calls": list(ROWS),
    "Last Email Date": RECENT,
    "Birth Year": [1945 + row for row in ROWS],
    "Zip Code": [f"0{1000 + row}" for row in ROWS],
    "Payment Method": cycle("Credit card", "Bank transfer", "Mailed check"),
    "contact": cycle("telephone", "cellular"),
    "Balance": [f"{1234567 + row}.25" for row in ROWS],
    "Order Ref": [f"00{20250000 + row}" for row in ROWS],
}


def test_personal_columns_are_listed_and_their_values_never_shown(space):
    space.write("crm.csv", {"customer_id": ROWS, **PERSONAL, **ORDINARY})
    assert set(space.init().sources["customers"].personal) == set(PERSONAL)
    shown = space.output + (space.project / "liftmart.toml").read_text()
    assert not any(text in shown for text in ("Zor", "example.com", "2025550", "1945"))


@pytest.mark.parametrize("header", ["Email", "Customer ID"])
def test_an_id_that_is_an_address_is_hidden(space, header):
    space.write("crm.csv", {header: PERSONAL["a"], "churn": FLAGS})
    config = space.init()
    assert config.sources["customers"].customer == header
    assert config.hides_ids


def test_a_customer_number_is_not_taken_for_a_phone(space):
    space.write("crm.csv", {"Account Number": PERSONAL["d"], "churn": FLAGS})
    assert not space.init().hides_ids


def test_the_name_of_a_product_is_not_personal_but_that_of_an_agent_is(space):
    space.write("crm.csv", {"customer_id": ROWS, "product_id": cycle(7, 8, 9), "agent_id": cycle(4, 5, 6)})
    space.write("products.csv", {"id": [7, 8, 9], "name": WORDS[:3]})
    space.write("agents.csv", {"id": [4, 5, 6], "name": WORDS[:3]})
    sources = space.init().sources
    assert (sources["products"].personal, sources["agents"].personal) == ((), ("name",))


def test_a_personal_target_is_refused_without_its_values(space):
    space.write("crm.csv", {"customer_id": ROWS, "Surname": WORDS})
    assert "looks personal" in space.refusal("--target", "Surname")
    assert "Zor" not in space.output
