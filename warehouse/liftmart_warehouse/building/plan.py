"""All of a project's tables, in the order in which they can be built."""

import graphlib
from collections.abc import Iterable, Iterator

from liftmart_warehouse.building.tables import Table
from liftmart_warehouse.errors import ProjectError, closest

_DURABLE_SCHEMAS = ("history.", "state.")
"""Not built by a run, so no part of the graph."""


class Plan:
    def __init__(self, tables: Iterable[Table]) -> None:
        given: dict[str, Table] = {}
        for table in tables:
            if (other := given.setdefault(table.name, table)) is not table:
                raise ProjectError(
                    f"{table.blame or other.blame or 'liftmart.toml'}: two tables would be named "
                    f"{table.name}. Rename the file, source or target that gives it this name."
                )
        self._needs = {name: _built_needs(table, given) for name, table in given.items()}
        self.tables = {name: given[name] for name in self._in_order(given)}

    def __iter__(self) -> Iterator[Table]:
        return iter(self.tables.values())

    def needs(self, name: str) -> list[str]:
        return self._needs[name]

    def with_upstream(self, names: Iterable[str]) -> set[str]:
        found = set(names)
        for name in reversed(self.tables):
            if name in found:
                found.update(self._needs[name])
        return found

    def ancestors(self, name: str) -> set[str]:
        """The tables that its rows come from. Unlike `with_upstream`, this leaves out what only checks read."""
        found = {name}
        for table in reversed(self.tables.values()):
            if table.name in found:
                found |= table.reads
        return found

    def find(self, typed: str) -> str:
        """The table that a user means by `marts.scores`, `marts/scores` or `scores`."""
        name = typed.replace("/", ".")
        matches = [known for known in self.tables if name in (known, known.partition(".")[2])]
        if len(matches) == 1:
            return matches[0]
        hint = f"It could be {' or '.join(matches)}." if matches else closest(name, self.tables)
        raise ProjectError(f'--select: there is no one asset "{typed}". {hint}')

    def _in_order(self, given: dict[str, Table]) -> list[str]:
        try:
            graphlib.TopologicalSorter(self._needs).prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1]
            where = next((given[name].blame for name in cycle if given[name].blame), "liftmart.toml")
            raise ProjectError(
                f"{where}: these tables need one another in a circle: {' -> '.join(cycle)}. Break the cycle."
            ) from None
        # Depth first, to keep as near as can be to the order given: loads, then marts, then models.
        ordered: dict[str, None] = {}

        def visit(name: str) -> None:
            if name not in ordered:
                for needed in self._needs[name]:
                    visit(needed)
                ordered[name] = None

        for table in sorted(given.values(), key=lambda table: table.is_closing):
            visit(table.name)
        return list(ordered)


def _built_needs(table: Table, given: dict[str, Table]) -> list[str]:
    needs = sorted(name for name in table.needs if not name.startswith(_DURABLE_SCHEMAS))
    for name in needs:
        if name not in given:
            raise ProjectError(
                f"{table.blame or table.name}: there is no table {name}. {closest(name, given)}"
            )
    return needs
