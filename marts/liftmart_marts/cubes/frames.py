"""Cubes as DataFrames."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from liftmart_marts.cubes import answers
from liftmart_marts.cubes.answers import Answer
from liftmart_marts.cubes.conditions import Where
from liftmart_marts.cubes.definition import Definition
from liftmart_marts.cubes.question import Names, settle
from liftmart_warehouse.database import Database
from liftmart_warehouse.published import open_published

Warehouse = Path | str | Database
"""A project's folder, whose latest publication each call reads, or an open DuckDB connection."""


def cubes(project: Warehouse = ".") -> pd.DataFrame:
    """The project's cubes, with their descriptions."""
    return _frame(project, answers.list_cubes)


def cube(name: str, project: Warehouse = ".") -> "Cube":
    """One of the project's cubes."""
    found = Cube(name, project if isinstance(project, Database) else Path(project).absolute())
    found.measures()  # So that a wrong name or folder fails here.
    return found


@dataclass(frozen=True)
class Cube:
    """Each frame has its `sql`, `parameters` and `notes` in `attrs`. Money comes as `Decimal`."""

    name: str
    project: Warehouse

    def query(
        self,
        measures: Names = (),
        by: Names = (),
        where: Where = None,
        *,
        drill_down: Names = (),
        roll_up: Names = (),
        pivot: str | None = None,
        totals: bool = False,
        top: int | None = None,
        change: bool = False,
    ) -> pd.DataFrame:
        """The measures for each combination of the members of `by`.

        `where` gives levels a value, a list or a `slice(low, high)` with both ends included. `drill_down` and
        `roll_up` move one level along a hierarchy. `top` keeps the members of the last level that are highest
        in the first measure, and `change` compares with the previous calendar period.
        """

        def ask(db: Database, found: Definition) -> Answer:
            question = settle(
                found,
                measures,
                by,
                where,
                drill_down=drill_down,
                roll_up=roll_up,
                pivot=pivot,
                totals=totals,
                top=top,
                change=change,
            )
            return answers.answer(db, found, question)

        return self._ask(ask)

    def rows(self, where: Where = None, limit: int | None = None) -> pd.DataFrame:
        """Drill through to the facts behind a cell."""
        return self._ask(lambda db, found: answers.drill_through(db, found, where, limit))

    def members(self, level: str, where: Where = None) -> pd.DataFrame:
        return self._ask(lambda db, found: answers.list_members(db, found, level, where))

    def levels(self) -> pd.DataFrame:
        return self._ask(lambda _, found: answers.list_levels(found))

    def measures(self) -> pd.DataFrame:
        return self._ask(lambda _, found: answers.list_measures(found))

    def _ask(self, ask: Callable[[Database, Definition], Answer]) -> pd.DataFrame:
        return _frame(self.project, lambda db: ask(db, answers.read_definition(db, self.name)))


def _frame(project: Warehouse, ask: Callable[[Database], Answer]) -> pd.DataFrame:
    with nullcontext(project) if isinstance(project, Database) else open_published(project) as db:
        answer = ask(db)
        frame = pd.DataFrame(list(answer.rows), columns=answer.columns)
    frame.attrs = {"sql": answer.sql, "parameters": dict(answer.parameters), "notes": list(answer.notes)}
    return frame
