"""The rules that take customers out of the temporary table `pool`, one after another."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import duckdb
import sqlglot
from sqlglot import exp

from liftmart_analytics.labels import infer_positive, normalise_label
from liftmart_marts.campaigns.desk import Desk, find_name
from liftmart_marts.campaigns.do_not_contact import match_list
from liftmart_warehouse.config import Period, Target
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.names import identifier, literal, match_key
from liftmart_warehouse.templates import render

_CHANNEL = "(marketing|contact|calls?|phone|e?mail|sms|text)"
_PERMISSION = re.compile(
    rf"(is|has)?{_CHANNEL}*"
    rf"((?P<refusal>(donot|dont){_CHANNEL}|dnc|opt(ed)?out|unsubscribed)|opt(ed)?in|consent(ed)?|contactable)"
    rf"((of|from|to)?{_CHANNEL})?(flag)?"
)


@dataclass
class Sieve:
    desk: Desk
    target: str
    personal: list[str]
    removed: list[tuple[str, int]] = field(default_factory=list)
    """Each rule in words, with the customers that it removed and no earlier rule had."""
    notes: list[str] = field(default_factory=list)

    def remove(self, rule: str, condition: str) -> None:
        [(count,)] = self.desk.db.execute(f"delete from pool where {condition}").fetchall()
        self.removed.append((rule, count))

    def remove_opt_outs(self, lists: Sequence[Path]) -> None:
        settings = self.desk.project.config.campaigns
        if settings.opted_out:
            self._apply(settings.opted_out, "liftmart.toml, campaigns.opted_out", "opted out", "in")
        else:
            self._remove_flagged()
        standing = [
            self.desk.project.layout.root / Path(path).expanduser() for path in settings.do_not_contact
        ]
        for path in dict.fromkeys(path.resolve() for path in [*standing, *lists]):
            listed = match_list(self.desk, path, self.personal)
            self.remove(f"on the do-not-contact list {path.name}", f"customer_id in ({listed.query})")
            self.notes.append(listed.note)

    def keep_only(self, condition: str, where: str) -> None:
        self._apply(condition, where, "not eligible", "not in")

    def remove_rested(self, rest: Period, start: date) -> None:
        contacts = self.desk.project.config.with_role("contacts")
        query = render("campaigns/recently_contacted.sql", rest=rest, start=start, contacts=contacts)
        self.remove(f"contacted within {rest}", f"customer_id in ({query})")

    def remove_overlap(self, target: Target, start: date) -> None:
        query = render("campaigns/in_running_campaign.sql", target=target, start=start)
        self.remove("in a running campaign", f"customer_id in ({query})")

    @property
    def _columns(self) -> list[str]:
        return [column.name for column in self.desk.catalog.columns("marts.customer_360")] + self.personal

    def _remove_flagged(self) -> None:
        """With no setting, a column such as Do Not Contact or Marketing Consent is still obeyed."""
        for name, is_refusal in self._permission_columns():
            column = f"{identifier(name)}::varchar"
            query = f"select distinct {column} from marts.customer_360 inner join people using (customer_id)"
            values = [value for (value,) in self.desk.db.execute(query).fetchall() if normalise_label(value)]
            positive = infer_positive(values)
            if values and positive is None:
                raise ProjectError(
                    f'The column "{name}" seems to record opt-outs, but not as yes and no. Say who has opted out '
                    f'in liftmart.toml, under [campaigns]: opted_out = "{name} is not null", say, or "false".'
                )
            marks = [literal(value) for value in values if (normalise_label(value) == positive) == is_refusal]
            flagged = self._meeting(f"{column} in ({', '.join([*marks, 'null'])})")
            self.remove(f"opted out ({name})", f"customer_id in ({flagged})")

    def _permission_columns(self) -> Iterator[tuple[str, bool]]:
        """Each with whether yes means no contact. Where two sources share a name, one has its source in front."""
        prefixes = ["", *(f"{source}_" for source in self.desk.project.config.sources)]
        for name in self._columns:
            matches = (_PERMISSION.fullmatch(match_key(name.removeprefix(prefix))) for prefix in prefixes)
            if match := next(filter(None, matches), None):
                yield name, bool(match["refusal"])

    def _meeting(self, condition: str) -> str:
        return render("campaigns/meeting.sql", target=self.target, condition=condition)

    def _apply(self, condition: str, where: str, rule: str, membership: str) -> None:
        expression = _parse(condition, where)
        for column in expression.find_all(exp.Column):
            if not column.parent_select and (name := find_name(column.name, self._columns)):
                column.set("this", exp.to_identifier(name, quoted=True))
        query = self._meeting(expression.sql("duckdb"))
        try:
            self.remove(f"{rule} ({' '.join(condition.split())})", f"customer_id {membership} ({query})")
        except (duckdb.BinderException, duckdb.CatalogException, duckdb.ParserException) as error:
            raise ProjectError(f"{where}: {str(error).partition('LINE ')[0].strip()}") from None
        except duckdb.Error:
            # DuckDB would quote the value that it stumbled on, which may be personal.
            raise ProjectError(
                f"{where}: the condition fails on some customer's values. Check that it compares text with text "
                "and numbers with numbers, and that it is true or false."
            ) from None


def _parse(condition: str, where: str) -> exp.Expr:
    try:
        statements = sqlglot.parse(condition, dialect="duckdb")
    except sqlglot.errors.SqlglotError:
        statements = []
    if len(statements) != 1 or not isinstance(statements[0], exp.Condition):
        raise ProjectError(
            f"""{where}: write one SQL condition, such as "plan <> 'Basic' and score > 0.2"."""
        )
    return statements[0]
