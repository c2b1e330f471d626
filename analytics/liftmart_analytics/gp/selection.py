"""Chooses among a search's best formulas, on rows that evolution did not see."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from liftmart_analytics.evaluation.sample import Floats
from liftmart_analytics.gp.dataset import Dataset
from liftmart_analytics.gp.evaluator import Evaluator, Threads
from liftmart_analytics.gp.program import (
    CONSTANT,
    Program,
    is_within_limits,
    operator_of,
    summands,
    terminals_of,
)
from liftmart_analytics.gp.search import Findings, Settings
from liftmart_analytics.gp.simplify import Simplifier
from liftmart_analytics.gp.tree import Tree
from liftmart_analytics.gp.writing import equation

# What a formula of twice the size must add, in standard errors of the held-out mean outcome.
_DOUBLING_HANDICAP = 0.35
_SHORTFALL_WEIGHT = 3.0
_SHUFFLES = 3
_MOST_ALIKE = 0.9
_COMPARED_ROWS = 2_000


class Selection:
    def __init__(self, data: Dataset, found: Findings, settings: Settings, threads: Threads) -> None:
        self.data = data
        self.found = found
        self.settings = settings
        self.simplifier = Simplifier(data.terminals)
        self.seen = Evaluator(data.table, settings.depths, threads)
        self.unseen = self.seen if data.held is None else Evaluator(data.held, settings.depths, threads)
        self.programs = self._simplified(found.founders + found.evolved)
        self.sizes = np.array([len(program) for program in self.programs])
        self.seen_means = self.seen.upper_means(self.programs)
        self.unseen_means = self.unseen.upper_means(self.programs)
        self.winner = self._choose()

    def _simplified(self, programs: Sequence[Program]) -> list[Program]:
        simple = dict.fromkeys(map(self.simplifier.simplify, programs))
        return [program for program in simple if is_within_limits(program, self.settings.max_size)]

    def _choose(self) -> Program:
        """The best on held-out rows. Among many rivals those rows crown a lucky one, so a formula that was
        less fit than the seeded sum must make up that shortfall several times over.
        """
        fitness = self.seen_means - self.settings.node_price(self.data.table) * self.sizes
        if self.data.held is None:
            return self.programs[int(np.lexsort((self.sizes, -fitness))[0])]
        founders = self._simplified(self.found.founders[-1:])
        bar = fitness[self.programs.index(founders[0])] if founders else fitness.max()
        bulk = _DOUBLING_HANDICAP * self.settings.parsimony * self.data.held.error * np.log2(self.sizes)
        merit = self.unseen_means - bulk - _SHORTFALL_WEIGHT * np.maximum(bar - fitness, 0)
        return self.programs[int(np.lexsort((self.sizes, -merit))[0])]

    def tree(self, program: Program) -> Tree:
        return Tree.of(program, self.data.terminals)

    def winner_rows(self) -> tuple[Floats, Floats, Floats]:
        """The winner's value as on unseen rows, the outcome and the evidence, of every distinct row."""
        sides = dict.fromkeys((self.seen, self.unseen))
        values = np.concatenate([side.values(self.winner) for side in sides])
        outcome = np.concatenate([side.table.outcome for side in sides])
        weight = np.concatenate([side.table.weight for side in sides])
        return values, outcome, weight / self.data.rows.unit_weight

    def front(self) -> pd.DataFrame:
        """The formulas that no smaller one beats on the held-out rows, and the winner."""
        places, best = [], -np.inf
        for place in np.lexsort((-self.unseen_means, self.sizes)):
            if self.unseen_means[place] > best or self.programs[place] == self.winner:
                places.append(place)
                best = max(best, self.unseen_means[place])
        return pd.DataFrame(
            {
                "size": self.sizes[places],
                "lift": self.unseen.table.lift(self.unseen_means[places]),
                "training_lift": self.seen.table.lift(self.seen_means[places]),
                "outcome": self.unseen_means[places],
                "is_selected": [self.programs[place] == self.winner for place in places],
                "equation": [equation(self.tree(self.programs[place])) for place in places],
            }
        )

    def importance(self, programs: Sequence[Program]) -> pd.DataFrame:
        """Each column's share of the held-out lift that is lost when its values are shuffled."""
        generator = np.random.default_rng(self.settings.seed)
        matrix, count = self.unseen.table.matrix, len(self.unseen.table)
        lines: dict[str, list[int]] = {}
        for number in dict.fromkeys(number for program in programs for number in terminals_of(program)):
            lines.setdefault(self.data.terminals[number].column.name, []).append(number)
        intact = self.unseen.upper_means(programs).mean()
        orders = [generator.permutation(count) for _ in range(_SHUFFLES)]
        losses = np.zeros(len(lines))
        for place, numbers in enumerate(lines.values()):
            kept = matrix[numbers, :count]
            for order in orders:
                matrix[numbers, :count] = kept[:, order]
                losses[place] += intact - self.unseen.upper_means(programs).mean()
            matrix[numbers, :count] = kept
        losses = np.maximum(losses, 0) if (losses > 0).any() else np.ones(len(lines))
        frame = pd.DataFrame(
            {"variable": pd.Series(list(lines), dtype="str"), "importance": losses / losses.sum()}
        )
        return frame.sort_values("importance", ascending=False, kind="stable", ignore_index=True)

    def components(self, count: int) -> list[Program]:
        """The winner, then the best held-out formulas and terms that rank rows unlike the others."""
        parts = [term for program in [self.winner, *self.found.founders[-1:]] for term in summands(program)]
        pool = self._simplified([*self.programs, *parts, *self.found.terms])
        pool = [
            program for program in pool if program != self.winner and operator_of(program[-1]) != CONSTANT
        ]
        order = np.argsort(-self.unseen.upper_means(pool), kind="stable")
        # A bare terminal is an encoding that a later model could find for itself, so those come last.
        waiting = sorted((pool[place] for place in order), key=lambda program: len(program) == 1)
        chosen, ranks, alike = [self.winner], [self._ranks(self.winner)], []
        for program in waiting:
            if len(chosen) == count:
                break
            own = self._ranks(program)
            if own.any() and all(abs(np.mean(own * other)) < _MOST_ALIKE for other in ranks):
                chosen.append(program)
                ranks.append(own)
            else:
                alike.append(program)
        return (chosen + alike)[:count]

    def _ranks(self, program: Program) -> np.ndarray:
        ranks = rankdata(self.unseen.values(program)[:: len(self.unseen.table) // _COMPARED_ROWS + 1])
        return np.asarray((ranks - ranks.mean()) / (ranks.std() or 1))
