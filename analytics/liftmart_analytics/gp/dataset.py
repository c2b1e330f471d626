"""A frame made ready for evolution: terminals, and their values on the rows of each side."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from liftmart_analytics.evaluation.sample import Sample
from liftmart_analytics.gp.columns import Column, kind_of
from liftmart_analytics.gp.encoding import Encoded, Encoder
from liftmart_analytics.gp.evaluator import Table, Threads, blank_matrix
from liftmart_analytics.gp.rows import Rows, split_rows
from liftmart_analytics.gp.terminals import Terminal


@dataclass(frozen=True)
class Dataset:
    terminals: list[Terminal]
    freedom: list[float]
    rows: Rows
    table: Table
    held_rows: Rows | None
    held: Table | None


def prepare(frame: pd.DataFrame, sample: Sample, share: float, seed: int, threads: Threads) -> Dataset:
    columns = [
        Column(str(name), place, kind_of(series)) for place, (name, series) in enumerate(frame.items())
    ]
    values: list[Any] = [column.read(frame) for column in columns]
    rows, held_rows = split_rows(sample, values, share, seed)
    encoder = Encoder(rows)
    by_column: list[list[Encoded]] = [[] for _ in columns]

    def learn(_: int, place: int) -> None:
        by_column[place] = encoder.encode(columns[place], values[place].take(rows.index))

    threads.share(learn, range(len(columns)))
    encoded = [each for found in by_column for each in found]
    first_lines = np.cumsum([0, *map(len, by_column)])
    table = _blank_table(len(encoded), rows)
    held = None if held_rows is None else _blank_table(len(encoded), held_rows)

    def fill(_: int, place: int) -> None:
        seen = values[place].take(rows.index)
        for line, each in enumerate(by_column[place], first_lines[place]):
            table.matrix[line, : len(rows)] = each.apply_unseen(seen, rows.fold)
            if held is not None and held_rows is not None:
                held.matrix[line, : len(held)] = each.terminal.apply(values[place].take(held_rows.index))
        values[place] = None

    threads.share(fill, range(len(columns)))
    terminals, freedom = [each.terminal for each in encoded], [each.freedom for each in encoded]
    return Dataset(terminals, freedom, rows, table, held_rows, held)


def _blank_table(lines: int, rows: Rows) -> Table:
    return Table(blank_matrix(lines, len(rows)), rows.outcome, rows.weight, rows.unit_weight)
