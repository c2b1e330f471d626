"""How each table enters the star schema."""

import re
from collections.abc import Mapping, Sequence

from liftmart.guessing.ids import ABOUT_CUSTOMERS, find_join
from liftmart.guessing.proposal import Section
from liftmart.guessing.tables import Column, Table, first_saying, words
from liftmart_warehouse.names import identifier

_START = words("start(ed|s|date)? begin(n|s)? from since activat(ed|ion) sign_?up subscribed debut inicio")
_END = words(
    "end(ed|s|e|date)? to until cancel[a-z]* terminat[a-z]* stop(ped)? churn(ed)? deactivat[a-z]* fin baja"
)
_ARRIVED = words("arrived loaded load ingested posted imported inserted")
_EXTRACTED = words("extract(ed|ion)? snapshot as_?of export(ed)? stichtag")
_NOT_THE_EVENT = words("due updated modified end(ed)? expir[a-z]* ship[a-z]* deliver[a-z]* sign_?up birth")
_CONTRACTS = words("contracts? subscriptions? memberships? policies plans vertr[a-z]* abonnements?")
_CONTACTS = words("campaigns? offers? contacts mailings?")
_CAMPAIGN = words("campaign kampagne campagne campana")
_ARM = words("arm group variant treatment cell")
_CONTROL = re.compile(r"(?i)control( group)?|hold[ -]?out")
_FEE = words("mrr monthly_?(fee|price|charges?|amount|rate) fee")
_PLAN = words("plan tier tariff product package")
_QUANTITY = words("quantity qty units menge quantite cantidad")
_PRICE = words("unit_?price price preis prix precio")
_AMOUNT = words("amount total revenue sales value betrag montant importe")
_KEYLIKE = words("id no number")


def describe(table: Table, customer: Column, has_label: bool) -> Section | None:
    """The role of a table that names customers, or None if they repeat and nothing dates the rows."""
    times = [column for column in table.public if column.is_time]
    is_unique = table.is_keyed_by(customer)
    settings = None if has_label else _subscriptions(table, is_unique)
    if settings is None and times and not has_label and "arm" in _contacts(table):
        settings = _dated_rows(table, times)
    if settings is None and times and not is_unique:
        settings = _extracts(table, customer, times)
        # A few repeats in a customer file are faults in it, which a run names.
        if settings is None and not has_label and customer.uniqueness < 0.98:
            settings = _dated_rows(table, times)
    if settings is None and (is_unique or customer.uniqueness >= 0.98):
        settings = {"role": "customers"}
    if settings is None:
        return None
    section = Section(table.name, {"role": settings["role"], "customer": customer.header, **settings})
    if settings["role"] == "events":
        section.remarks += _corrections(table, customer)
    return section


def _subscriptions(table: Table, is_unique: bool) -> dict[str, object] | None:
    start = first_saying((column for column in table.public if column.is_time), _START)
    ends = [c for c in table.public if c is not start and c.says(_END) and (c.is_time or not c.values.filled)]
    if not start or not ends:
        return None
    # The day that service really stopped is blank for those who stay, which a call's or a term's end is not.
    end = min(ends, key=lambda column: column.values.filled)
    is_contracts = table.is_called(_CONTRACTS)
    if not is_contracts and (end.values.filled > 0.95 * table.row_count or not end.values.filled):
        return None
    fee = first_saying((column for column in table.public if column.is_number), _FEE)
    plan = first_saying((c for c in table.public if c.is_text and c.values.distinct <= 30), _PLAN)
    return {
        "role": "subscriptions",
        "start": start.header,
        "end": end.header,
        **({"amount": fee.header} if fee else {}),
        **({"categories": [plan.header]} if plan and (is_contracts or not is_unique) else {}),
    }


def _extracts(table: Table, customer: Column, times: Sequence[Column]) -> dict[str, object] | None:
    """A date that each file holds once may also be a billing run's, so a name must say what it is."""
    for time in times:
        is_named = time.says(_EXTRACTED) or table.is_called(_EXTRACTED)
        is_one_a_file = time.values.distinct <= len(table.paths)
        is_customer_file = ABOUT_CUSTOMERS.match(table.name.rpartition("_")[2])
        if (is_named or (is_one_a_file and is_customer_file)) and table.is_keyed_by(customer, time):
            return {"role": "customers", "time": time.header}
    return None


def _dated_rows(table: Table, times: Sequence[Column]) -> dict[str, object] | None:
    time = min(times, key=lambda c: (c.says(_ARRIVED), c.says(_NOT_THE_EVENT), -c.values.filled))
    if time.values.filled < 0.99 * table.row_count:
        return None
    settings: dict[str, object] = {"role": "events", "time": time.header}
    if arrived := first_saying((column for column in times if column is not time), _ARRIVED):
        settings["arrived"] = arrived.header
    return settings | (_contacts(table) or _amount(table))


def _contacts(table: Table) -> dict[str, object]:
    campaign = first_saying((column for column in table.public if not column.is_time), _CAMPAIGN)
    if campaign is None:
        return {}
    settings: dict[str, object] = {"role": "contacts", "campaign": campaign.header}
    for arm in (column for column in table.public if column.says(_ARM)):
        if control := next(filter(_CONTROL.fullmatch, arm.values.sample), None):
            return settings | {"arm": arm.header, "control": control}
    return settings if _CONTACTS.match(table.name.rpartition("_")[2]) else {}


def _amount(table: Table) -> dict[str, object]:
    numbers = [column for column in table.public if column.is_number]
    quantity, price = first_saying(numbers, _QUANTITY), first_saying(numbers, _PRICE)
    if not quantity or not price or quantity is price or first_saying(table.columns, _AMOUNT):
        return {}
    names = (c.name if re.fullmatch("[a-z_]+", c.name) else identifier(c.name) for c in (quantity, price))
    return {"derive": {"amount": " * ".join(names)}}


def _corrections(table: Table, customer: Column) -> list[str]:
    """A guessed key could drop real rows, so it is only suggested."""
    return [
        f'A few rows repeat a value of "{column.header}". If the later ones are corrections, name it as key.'
        for column in table.public
        if column is not customer and column.says(_KEYLIKE) and 0.9 < column.uniqueness < 1
    ][:1]


def as_lookup(table: Table, placed: Mapping[Table, Section]) -> Section | None:
    """A lookup, joined to every fact that holds its key, and once to the customers or else another lookup."""
    key: Column | None = None
    joins: dict[str, object] = {}
    for other in sorted(placed, key=lambda other: placed[other].settings["role"] == "lookup"):
        role = placed[other].settings["role"]
        is_reached = bool(joins) if role == "lookup" else role == "customers" and role in joins.values()
        if not is_reached and (found := find_join(table, other, key)):
            key, held = found
            joins[f"{placed[other].name}.{held.header}"] = role
    if key is None:
        return None
    joined = list(joins) if len(joins) > 1 else next(iter(joins))
    return Section(table.name, {"role": "lookup", "key": key.header, "joins": joined})
