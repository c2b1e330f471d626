"""Generations of programs, judged by the top of their decile tables."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from liftmart_analytics.evaluation.sample import Floats
from liftmart_analytics.gp.evaluator import Evaluator
from liftmart_analytics.gp.program import Program, is_within_limits
from liftmart_analytics.gp.variation import Variation

_TOURNAMENT = 5
_ELITE_SHARE = 0.02
_CROSSOVER_SHARE = 0.25
_RANDOM_SHARE = 0.25


class Evolution:
    """A population, and the best program of each size that it has ever held.

    `node_price` is what a node must add to the upper mean to earn its place.
    """

    def __init__(
        self, evaluator: Evaluator, variation: Variation, max_size: int, node_price: float, seed: int
    ) -> None:
        self.evaluator = evaluator
        self.variation = variation
        self.max_size = max_size
        self.node_price = node_price
        self.generator = np.random.default_rng(seed)
        self.population: list[Program] = []
        self.means: Floats = np.empty(0)
        self.fitness: Floats = np.empty(0)
        self.best_by_size: dict[int, tuple[float, Program]] = {}
        self._mutations = (
            *[variation.tune] * 5,
            *[variation.prune, variation.swap, variation.graft] * 2,
            variation.extend,
            variation.regrow,
        )

    @property
    def leader(self) -> Program:
        return self.population[int(self.fitness.argmax())]

    @property
    def best_mean(self) -> float:
        return max(self.best_by_size.values())[0]

    def found(self, founders: Sequence[Program], size: int) -> None:
        """The first generation: the founders, their mutants, and random trees."""
        vary = self.variation
        founders = [program for program in founders if is_within_limits(program, self.max_size)]
        population = founders[:size]
        while len(population) < size:
            if founders and vary.random.random() > _RANDOM_SHARE:
                population.append(self._child(vary.pick(founders), vary.pick(founders)))
            else:
                program = vary.tree(1 + vary.below(3)) if vary.below(2) else vary.term()
                population.append(program if is_within_limits(program, self.max_size) else (vary.leaf(),))
        self._judge(population)

    def advance(self) -> None:
        """The next generation: the elite unchanged, and children of tournament winners."""
        size = len(self.population)
        order = np.argsort(-self.fitness, kind="stable")
        elite = list(dict.fromkeys(self.population[place] for place in order[: int(size * _ELITE_SHARE) + 1]))
        winners = order[self.generator.integers(size, size=(size - len(elite), 2, _TOURNAMENT)).min(axis=2)]
        parents = self.population
        children = (self._child(parents[first], parents[second]) for first, second in winners.tolist())
        self._judge(chain(elite, children))

    def _child(self, parent: Program, donor: Program) -> Program:
        vary = self.variation
        for _ in range(4):
            if vary.random.random() < _CROSSOVER_SHARE:
                child = vary.cross(parent, donor)
            else:
                child = vary.pick(self._mutations)(parent)
            if len(child) > self.max_size:
                child = vary.prune(child)
            if child != parent and is_within_limits(child, self.max_size):
                return child
        return parent

    def _judge(self, offspring: Iterable[Program]) -> None:
        """Make these the population. They are bred while their elder siblings are ranked, each only once."""
        known = dict(zip(self.population, self.means.tolist(), strict=True))
        population: list[Program] = []
        fresh: dict[Program, None] = {}

        def unknown() -> Iterator[Program]:
            for program in offspring:
                population.append(program)
                if program not in known and program not in fresh:
                    fresh[program] = None
                    yield program

        means = self.evaluator.upper_means(unknown())
        for program, mean in zip(fresh, means.tolist(), strict=True):
            known[program] = mean
            if len(program) not in self.best_by_size or mean > self.best_by_size[len(program)][0]:
                self.best_by_size[len(program)] = mean, program
        self.population = population
        self.means = np.array([known[program] for program in population])
        self.fitness = self.means - self.node_price * np.array([len(program) for program in population])
