"""A check is a query for offending rows, named for its claim."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from liftmart_warehouse.building.catalog import Catalog, tables_read
from liftmart_warehouse.building.context import Build, digest, now
from liftmart_warehouse.templates import read_header, render

Values = Callable[[Catalog], Mapping[str, object]]
"""The values of a template that depend on the data."""

_EXAMPLE_COUNT = 5
_EARLIER_RESULTS = "select table_name, check_name, inputs, failing_count, examples from state.checks"


@dataclass(frozen=True)
class Check:
    """Its rows are shown to the user, so a check on a private table selects no personal column."""

    name: str
    description: str
    is_blocking: bool
    reads: frozenset[str]
    query: Callable[[Catalog], str]
    blame: str | None = None
    """The user's file, if they wrote the query."""


@dataclass(frozen=True)
class CheckResult:
    check: Check
    failing_count: int
    examples: tuple[str, ...]

    def explain(self, table: str) -> str:
        rows = "1 row" if self.failing_count == 1 else f"{self.failing_count:,} rows"
        lines = [f"{table}: the check {self.check.name} fails for {rows}. {self.check.description}"]
        return "\n  ".join([*lines, *self.examples])


def template_query(template: str, values: Values | None, fixed: Mapping[str, object]) -> Callable[..., str]:
    def query(catalog: Catalog, **more: object) -> str:
        return render(template, catalog=catalog, **fixed, **(values(catalog) if values else {}), **more)

    return query


def sql_check(claim: str, values: Values | None = None, /, *, name: str = "", **fixed: object) -> Check:
    """The check in `checks/<claim>.sql`."""
    query, blank = template_query(f"checks/{claim}.sql", values, fixed), Catalog()
    sql = query(blank)
    header = read_header(sql)
    return Check(
        name or claim, header.description, not header.is_warning, tables_read(sql) | blank.asked, query
    )


def run_check(build: Build, table: str, check: Check) -> CheckResult:
    """A check that has already run on these very rows keeps its result."""
    sql = check.query(build.catalog)
    inputs = digest(
        sql,
        check.is_blocking,
        [build.version(name) for name in sorted({table, *check.reads}) if name in build.records],
    )
    for *identity, failing_count, examples in build.catalog.rows(_EARLIER_RESULTS):
        if identity == [table, check.name, inputs]:
            return CheckResult(check, failing_count, tuple(examples.splitlines()))
    found = build.db.execute(f"select count(*) over (), * from ({sql}\n) order by all limit {_EXAMPLE_COUNT}")
    names = [column[0] for column in found.description[1:]]
    rows = found.fetchall()
    examples = [
        ", ".join(f"{name} = {value}" for name, value in zip(names, row[1:], strict=True))[:300]
        for row in rows
    ]
    result = CheckResult(check, rows[0][0] if rows else 0, tuple(examples))
    build.db.execute(
        "insert or replace into state.checks values (?, ?, ?, ?, ?, ?, ?, ?)",
        [
            *(table, check.name, inputs, check.description, check.is_blocking),
            *(result.failing_count, "\n".join(examples), now()),
        ],
    )
    return result
