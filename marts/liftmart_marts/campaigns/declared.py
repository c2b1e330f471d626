"""Tables that Python works out in pieces, and that have all their columns even with no piece at all."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from liftmart_warehouse.building import Build, FrameTable

if TYPE_CHECKING:
    import pandas as pd

Columns = Mapping[str, tuple[str, str]]
"""Each column's SQL type and description."""

TARGET: Columns = {"target": ("varchar", "The target's name.")}


def interval(name: str, description: str) -> Columns:
    return {
        name: ("double", description),
        f"{name}_low": ("double", f"The lower end of the 95% interval of {name}."),
        f"{name}_high": ("double", f"The upper end of the 95% interval of {name}."),
    }


def declared_table(
    name: str,
    description: str,
    columns: Columns,
    pieces: Callable[[Build], Iterable["pd.DataFrame"]],
    reads: Iterable[str],
    settings: object = None,
) -> FrameTable:
    def compute(build: Build) -> "pd.DataFrame":
        import pandas as pd

        rows = [piece.reindex(columns=list(columns)).astype(object) for piece in pieces(build)]
        table = pd.concat(rows, ignore_index=True) if rows else pd.DataFrame(columns=list(columns))
        return table.where(table.notna(), None).infer_objects()

    return FrameTable(
        name=name,
        description=description,
        reads=frozenset(reads),
        compute=compute,
        settings=settings,
        types={column: kind for column, (kind, _) in columns.items()},
        column_descriptions={column: meaning for column, (_, meaning) in columns.items()},
    )
