"""The rules that take customers out of the temporary table `pool`, one after another."""

from dataclasses import dataclass, field
from datetime import date

import duckdb
import sqlglot
from sqlglot import exp

from liftmart_marts.campaigns.desk import Desk, find_name
from liftmart_warehouse.config import Period, Target
from liftmart_warehouse.errors import ProjectError
from liftmart_warehouse.templates import render


@dataclass
class Sieve:
    desk: Desk
    target: str
    removed: list[tuple[str, int]] = field(default_factory=list)
    """Each rule in words, with the customers that it removed and no earlier rule had."""
    notes: list[str] = field(default_factory=list)

    @property
    def columns(self) -> list[str]:
        """Those of a customer, published or personal."""
        return [*self.desk.published_columns, *self.desk.personal]

    def remove(self, rule: str, condition: str) -> None:
        [(count,)] = self.desk.db.execute(f"delete from pool where {condition}").fetchall()
        self.removed.append((rule, count))

    def remove_meeting(self, condition: str, where: str, rule: str) -> None:
        self._apply(condition, where, rule, "in")

    def keep_only(self, condition: str, where: str) -> None:
        self._apply(condition, where, "not eligible", "not in")

    def remove_rested(self, rest: Period, start: date) -> None:
        contacts = self.desk.project.config.with_role("contacts")
        query = render("campaigns/recently_contacted.sql", rest=rest, start=start, contacts=contacts)
        self.remove(f"contacted within {rest}", f"customer_id in ({query})")

    def remove_overlap(self, target: Target, start: date) -> None:
        query = render("campaigns/in_running_campaign.sql", target=target, start=start)
        self.remove("in a running campaign", f"customer_id in ({query})")

    def meeting(self, condition: str) -> str:
        """A query for the customers of whom a condition is true."""
        return render("campaigns/meeting.sql", target=self.target, condition=condition)

    def _apply(self, condition: str, where: str, rule: str, membership: str) -> None:
        expression = parse_condition(condition, where)
        for column in expression.find_all(exp.Column):
            if not column.parent_select and (name := find_name(column.name, self.columns)):
                column.set("this", exp.to_identifier(name, quoted=True))
        query = self.meeting(expression.sql("duckdb"))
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


def parse_condition(condition: str, where: str) -> exp.Expr:
    try:
        statements = sqlglot.parse(condition, dialect="duckdb")
    except sqlglot.errors.SqlglotError:
        statements = []
    if len(statements) != 1 or not isinstance(statements[0], exp.Condition):
        raise ProjectError(
            f"""{where}: write one SQL condition, such as "plan <> 'Basic' and score > 0.2"."""
        )
    return statements[0]
