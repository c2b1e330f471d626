"""Which column names the customer, and which columns join a lookup."""

import re
from collections.abc import Sequence

from liftmart.guessing.tables import Column, Table, words

_CUSTOMER = "customers?|cust|cst|clients?|clientes?|kunden?|klant(?:en)?|kund|klient"
_HOLDER = (
    "subscribers?|members?(?:hip)?|households?|accounts?|acct|users?|donors?|patients?|players?|guests?"
    "|employees?|students?|policyholders?|abonnes?|usuarios?|utente|mitglieds?|persons?|shoppers?|buyers?"
)
_ID = "id|no|nr|num|number|nummer|numero|key|code|codigo|codice|ref|reference|uuid|guid"
_ANY_ID = words(_ID)
_BARE_IDS = ("id", "uuid", "guid", "uid", "msisdn")
_CONTACT = re.compile(r"^(customer_|user_)?(e_?mail(_address)?|phone(_number)?)$")
_POSTCODE = words("zip zip_?code post(al)?_?code postal plz cep code_postal codigo_postal")

ABOUT_CUSTOMERS = words(f"{_CUSTOMER} {_HOLDER} crm people")
NAMED = 3
"""From this rank up, the header or the file's name says that the column is a customer's id."""


def id_rank(table: Table, column: Column) -> int:
    """How strongly a column looks like the customer's id, or 0."""
    key = column.plain.replace("_", "")
    if column.is_time:
        return 0
    for rank, who in ((7, _CUSTOMER), (5, _HOLDER)):
        if re.fullmatch(rf"({who})(unique)?({_ID})|({_ID})(de|del)?({who})", key) and column.values.filled:
            return rank
        # Alone, such a word may head a flag or a kind of account.
        if re.fullmatch(who, key) and column.values.distinct > min(20, max(2, table.row_count / 3)):
            return rank - 1
    is_first = column is table.columns[0]
    if not (key in _BARE_IDS or is_first or column.says(_CONTACT)):
        return 0
    if column.uniqueness < 0.95 or column.values.filled < 0.95 * table.row_count:
        return 0
    if key in _BARE_IDS:
        return NAMED if table.is_called(ABOUT_CUSTOMERS) else 2
    is_serial = not column.is_number and all(re.fullmatch(r"\S*\d\S*", v) for v in column.values.sample)
    return int(column.uniqueness == 1 and (column.says(_ANY_ID) or column.says(_CONTACT) or is_serial))


def best_id(table: Table) -> Column | None:
    best = max(table.columns, key=lambda column: id_rank(table, column))
    return best if id_rank(table, best) else None


def customer_ids(tables: Sequence[Table], main: Table, typed: str | None) -> dict[Table, Column]:
    """The id of every table that has one. `main` leads unless another table names its customers."""
    if typed:
        stated = {table: column for table in tables if (column := table.find(typed))}
        # `id` may be the customer in one file and the order in the next.
        lead = min(stated, key=lambda table: (table is not main, not table.is_called(ABOUT_CUSTOMERS)))
        anchor = stated[lead]
    else:
        found = {table: column for table in tables if (column := best_id(table))}
        named = [table for table, column in found.items() if id_rank(table, column) >= NAMED]
        if not named and main not in found:
            return {}
        lead = max(named or [main], key=lambda table: (table is main, id_rank(table, found[table])))
        anchor = found[lead]
    ids = {table: anchor if table is lead else _same_id(table, anchor) for table in tables}
    return {table: column for table, column in ids.items() if column}


def _same_id(table: Table, anchor: Column) -> Column | None:
    def fit(column: Column) -> tuple[bool, int]:
        rank, is_namesake = id_rank(table, column), _are_namesakes(column, anchor)
        if column.plain in _BARE_IDS and column.is_number and rank < NAMED:
            # Any two tables that are numbered from 1 overlap, so only the very same numbers count.
            sizes = column.values.distinct, anchor.values.distinct
            return min(sizes) >= 0.9 * max(sizes) and column.overlap(anchor) >= 0.9, 0
        if is_namesake:
            return True, 8
        could_be = rank >= NAMED or (column.is_text and anchor.is_text and column.values.distinct > 20)
        return could_be and column.overlap(anchor) >= 0.5, rank

    fits = {column: fit(column) for column in table.columns}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best][0] else None


def _are_namesakes(first: Column, second: Column) -> bool:
    return first.plain.replace("_", "") == second.plain.replace("_", "")


def find_join(lookup: Table, other: Table, key: Column | None = None) -> tuple[Column, Column] | None:
    """The lookup's key, and the column of the other table that holds it."""
    keys = [key] if key else [c for c in lookup.public if c.uniqueness > 0.9 and lookup.is_keyed_by(c)]
    pairs = [(key, held) for key in keys for held in other.public if _may_join(lookup, key, held)]
    overlaps = {pair: pair[0].overlap(pair[1]) for pair in pairs}
    matching = [pair for pair in pairs if overlaps[pair] >= 0.5]
    return max(matching, key=lambda pair: (_are_namesakes(*pair), overlaps[pair]), default=None)


def _may_join(lookup: Table, key: Column, held: Column) -> bool:
    if key.is_time or held.is_time or held.plain in _BARE_IDS or key.is_flag or held.is_flag:
        return False
    if _are_namesakes(key, held) or (key.says(_POSTCODE) and held.says(_POSTCODE)):
        return True
    # Numbers overlap by chance, so they need a name too: `plan_id` for the `id` of plans.
    subject = re.sub("(ies|s|y)$", "", lookup.name.rpartition("_")[2])
    is_named_after = key.says(_ANY_ID) and len(subject) > 2 and subject in held.plain
    return is_named_after or (key.is_text and held.is_text)
