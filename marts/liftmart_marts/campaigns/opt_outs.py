"""Taking out whoever has asked not to be contacted: by a condition, a column or a list."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from sqlglot import exp

from liftmart_analytics.labels import infer_positive, normalise_label
from liftmart_marts.campaigns.desk import find_name
from liftmart_marts.campaigns.do_not_contact import match_list
from liftmart_marts.campaigns.eligibility import Sieve, parse_condition
from liftmart_marts.campaigns.freshness import require_current
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import identifier, literal, match_key
from liftmart_warehouse.star.links import describe_customers
from liftmart_warehouse.templates import render

_WHERE = "liftmart.toml, campaigns.opted_out"
_CHANNEL = "(marketing|contact|calls?|phone|e?mail|sms|text)"
_PERMISSION = re.compile(
    rf"(is|has)?{_CHANNEL}*"
    rf"((?P<refusal>(donot|dont){_CHANNEL}|dnc|opt(ed)?out|unsubscribed)|opt(ed)?in|consent(ed)?|contactable)"
    rf"((of|from|to)?{_CHANNEL})?(flag)?"
)


def remove_opt_outs(sieve: Sieve, lists: Sequence[Path], *, as_of_last_run: bool) -> None:
    desk = sieve.desk
    settings = desk.project.config.campaigns
    if not as_of_last_run:
        require_current(desk, set(_tables_read(sieve)))
    if settings.opted_out:
        _refuse_totals_that_stop_short(sieve, settings.opted_out)
        sieve.remove_meeting(settings.opted_out, _WHERE, "opted out")
    else:
        _remove_flagged(sieve)
    standing = [desk.project.layout.root / Path(path).expanduser() for path in settings.do_not_contact]
    for path in dict.fromkeys(path.resolve() for path in [*standing, *lists]):
        listed = match_list(desk, path)
        sieve.remove(f"on the do-not-contact list {path.name}", f"customer_id in ({listed.query})")
        sieve.notes.append(listed.note)


def _tables_read(sieve: Sieve) -> Iterator[str]:
    """Where an opt-out could arrive. Any customer file may gain a column that records one."""
    desk, config = sieve.desk, sieve.desk.project.config
    described = describe_customers(desk.catalog, config)
    yield from (f"raw.{source.name}" for source in config.with_role("customers"))
    yield from (f"raw.{link.lookup}" for link in described.links)
    if config.campaigns.opted_out:
        condition = parse_condition(config.campaigns.opted_out, _WHERE)
        yield from (f"{table.db}.{table.name}".lower() for table in condition.find_all(exp.Table))
        names = _columns_named(sieve, condition)
    else:
        names = {name for name, _ in _permission_columns(sieve)}
    for name in names.difference(["customer_id"], (attribute.name for attribute in described.attributes)):
        if name in desk.personal:
            yield from (f"raw.{field.source}" for field in desk.personal[name])
        else:
            yield "marts.customer_360"


def _columns_named(sieve: Sieve, condition: exp.Expr) -> set[str]:
    found = (find_name(column.name, sieve.columns) for column in condition.find_all(exp.Column))
    return set(filter(None, found))


def _refuse_totals_that_stop_short(sieve: Sieve, condition: str) -> None:
    """A customer's totals leave out the rows after the source's steady data, which are the newest."""
    names = _columns_named(sieve, parse_condition(condition, _WHERE))
    desk, config = sieve.desk, sieve.desk.project.config
    names -= {
        *desk.personal,
        *(attribute.name for attribute in describe_customers(desk.catalog, config).attributes),
    }
    for source in config.with_role("events", "contacts"):
        totals = {name for name in names if name.startswith(f"{source.name}_")}
        if totals and sieve.desk.db.execute(render("campaigns/late_event.sql", source=source)).fetchall():
            raise ProjectError(
                f"{_WHERE}: {min(totals)} leaves out the newest rows of {source.name}, so it would miss opt-outs. "
                f'Read the rows themselves: "customer_id in (select customer_id from core.fct_{source.name})".'
            )


def _remove_flagged(sieve: Sieve) -> None:
    """With no setting, a column such as Do Not Contact or Marketing Consent is still obeyed."""
    for name, is_refusal in _permission_columns(sieve):
        column = f"{identifier(name)}::varchar"
        query = f"select distinct {column} from marts.customer_360 inner join people using (customer_id)"
        values = [value for (value,) in sieve.desk.db.execute(query).fetchall() if normalise_label(value)]
        positive = infer_positive(values)
        if values and positive is None:
            raise ProjectError(
                f'The column "{name}" seems to record opt-outs, but not as yes and no. Say who has opted out '
                f'in liftmart.toml, under [campaigns]: opted_out = "{name} is not null", say, or "false".'
            )
        marks = [literal(value) for value in values if (normalise_label(value) == positive) == is_refusal]
        flagged = sieve.meeting(f"{column} in ({', '.join([*marks, 'null'])})")
        sieve.remove(f"opted out ({name})", f"customer_id in ({flagged})")


def _permission_columns(sieve: Sieve) -> Iterator[tuple[str, bool]]:
    """Each with whether yes means no contact. Where two sources share a name, one has its source in front."""
    prefixes = ["", *(f"{source}_" for source in sieve.desk.project.config.sources)]
    for name in sieve.columns:
        matches = (_PERMISSION.fullmatch(match_key(name.removeprefix(prefix))) for prefix in prefixes)
        if match := next(filter(None, matches), None):
            yield name, bool(match["refusal"])
