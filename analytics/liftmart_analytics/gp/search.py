"""One whole search: seed, evolve for as long as the settings allow, and record the progress."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np

from liftmart_analytics.gp.dataset import Dataset
from liftmart_analytics.gp.evaluator import Evaluator, Table, Threads
from liftmart_analytics.gp.evolution import Evolution
from liftmart_analytics.gp.program import (
    DIV,
    PLAIN_OPERATORS,
    TRIGONOMETRY,
    Program,
    constant,
    summands,
    terminal,
    terminals_of,
)
from liftmart_analytics.gp.regression import Regression
from liftmart_analytics.gp.seeding import Seeder
from liftmart_analytics.gp.terminals import Value
from liftmart_analytics.gp.variation import Variation

_POPULATION = 200
# The default budget is a number of rows ranked, so that a fit's time grows slowly with the data.
_ROWS_RANKED, _FEWEST_EVALUATIONS, _MOST_EVALUATIONS, _FEWEST_GENERATIONS = 1e8, 2_000, 8_000, 10
_PATIENCE = 8
_RETUNED, _RATIO_COLUMNS = 4, 4
# In standard errors of the mean outcome: the least progress that counts, and the price of a node.
_PROGRESS, _NODE_PRICE = 0.1, 0.03
_QUIET_SECONDS = 3.0


@dataclass(frozen=True)
class Settings:
    population_size: int | None
    generations: int | None
    max_evaluations: int | None
    time_limit: float | None
    max_size: int
    depths: Sequence[float]
    trigonometry: bool
    parsimony: float
    verbose: bool | None
    seed: int

    def node_price(self, table: Table) -> float:
        """What a node must add to the upper mean to earn its place."""
        return self.parsimony * _NODE_PRICE * table.error


@dataclass
class Findings:
    """What a search leaves for selection."""

    founders: list[Program] = field(default_factory=list)
    """The seeded sums, the best last."""
    evolved: list[Program] = field(default_factory=list)
    """Each generation's leader, some again with tuned coefficients, and the best program of each size."""
    terms: list[Program] = field(default_factory=list)
    history: list[dict[str, float]] = field(default_factory=list)
    evaluations: int = 0
    node_rows: int = 0


class Search:
    def __init__(self, data: Dataset, settings: Settings, threads: Threads, started: float) -> None:
        self.data = data
        self.settings = settings
        self.threads = threads
        self.started = started
        self.evaluator = Evaluator(data.table, settings.depths, threads)
        self.found = Findings()
        self._last_shown = started + _QUIET_SECONDS

    def run(self) -> Findings:
        data, settings, found = self.data, self.settings, self.found
        if not data.terminals:
            found.evolved = [(constant(0),)]
            for _ in range(settings.generations or 1):
                self._record(data.table.mean, data.table.mean, 1)
            return found
        operators = PLAIN_OPERATORS + (TRIGONOMETRY if settings.trigonometry else ())
        variation = Variation(data.table, operators, settings.seed)
        regression = Regression(data.table, data.rows, self.threads)
        seeder = Seeder(regression, variation, data.freedom, settings.max_size)
        found.founders, found.terms = seeder.grow(self._is_out_of_time)
        price = settings.node_price(data.table)
        evolution = Evolution(self.evaluator, variation, settings.max_size, price, settings.seed)
        self._evolve(evolution)
        # Lift finds structure, but tunes coefficients to its own noise, so leaders also get smooth ones.
        for leader in dict.fromkeys(found.evolved[:: -(len(found.evolved) // _RETUNED + 1)]):
            found.evolved.append(regression.fit(list(dict.fromkeys(summands(leader))), {}).program)
        found.evolved += [program for _, program in evolution.best_by_size.values()]
        found.evaluations, found.node_rows = self.evaluator.evaluations, self.evaluator.node_rows
        return found

    def _evolve(self, evolution: Evolution) -> None:
        size = self.settings.population_size or _POPULATION
        founders = [
            *self.found.founders[::-1][: size // 2 + 1],
            *self._ratios(),
            *self.found.terms[: size // 8],
        ]
        evolution.found(founders, size)
        best_fitness, stalled = -np.inf, 0
        while True:
            self.found.evolved.append(evolution.leader)
            sizes = [len(program) for program in evolution.population]
            self._record(evolution.best_mean, float(evolution.means.mean()), sum(sizes) / size)
            stalled += 1
            if evolution.fitness.max() > best_fitness + _PROGRESS * self.data.table.error:
                best_fitness, stalled = evolution.fitness.max(), 0
            if self._is_over(size, stalled):
                return
            evolution.advance()

    def _ratios(self) -> list[Program]:
        """Plain ratios of the first columns seeded. Their extremes hide them from likelihood, not from lift."""
        terminals = self.data.terminals
        plain = {
            each.column: terminal(number) for number, each in enumerate(terminals) if isinstance(each, Value)
        }
        used = (
            terminals[number].column for program in self.found.founders for number in terminals_of(program)
        )
        leaves = [plain[column] for column in dict.fromkeys(used) if column in plain]
        return [(*pair, DIV) for pair in permutations(leaves[:_RATIO_COLUMNS], 2)]

    def _is_over(self, size: int, stalled: int) -> bool:
        done, settings = len(self.found.history), self.settings
        if self._is_out_of_time():
            return True
        if settings.generations is not None:
            return done >= settings.generations
        default = np.clip(_ROWS_RANKED / len(self.data.table), _FEWEST_EVALUATIONS, _MOST_EVALUATIONS)
        budget = settings.max_evaluations or max(default, _FEWEST_GENERATIONS * size)
        return stalled >= _PATIENCE or bool(self.evaluator.evaluations + size > budget)

    def _is_out_of_time(self) -> bool:
        limit = self.settings.time_limit
        return limit is not None and time.monotonic() - self.started >= limit

    def _record(self, best: float, mean: float, mean_size: float) -> None:
        table = self.data.table
        row = {
            "generation": len(self.found.history) + 1,
            "best_lift": table.lift(best),
            "mean_lift": table.lift(mean),
            "best_outcome": best,
            "mean_outcome": mean,
            "mean_size": mean_size,
            "evaluations": self.evaluator.evaluations,
        }
        self.found.history.append(row)
        is_slow = time.monotonic() > self._last_shown + 1
        if self.settings.verbose or (self.settings.verbose is None and is_slow and sys.stderr.isatty()):
            self._last_shown = time.monotonic()
            figure = "lift" if table.mean > 0 else "outcome"
            print(
                f"LiftGP generation {row['generation']}: best {figure} {row[f'best_{figure}']:.4g}, "
                f"mean {row[f'mean_{figure}']:.4g}, {row['evaluations']:,} evaluations",
                file=sys.stderr,
            )
