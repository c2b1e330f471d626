"""Founders for the first generation: weighted sums of small random terms, grown by likelihood.

Lift is too noisy to tell a good fifteenth variable from a lucky one, and likelihood is not. So evolution
starts from sums that are already sound, and spends its evaluations on the top of the list.
"""

from collections.abc import Callable, Sequence

import numpy as np

from liftmart_analytics.evaluation.sample import Floats
from liftmart_analytics.gp.program import (
    DIV,
    MOST_DIVISIONS,
    MUL,
    SUB,
    Program,
    terminal,
    terminals_of,
)
from liftmart_analytics.gp.regression import Fit, Regression
from liftmart_analytics.gp.variation import Variation

_ROUNDS, _IDLE_ROUNDS, _MOVES_A_ROUND = 24, 5, 3
_SHORTLIST, _TRIES = 32, 4
_PAIR_ROUNDS, _PAIRED_TERMINALS, _PAIRS = (2, 6), 128, 24
_LONGEST_TERM = 15
# What a term must take off the deviance: a bare terminal, and each node more, as those have more rivals.
_TERM_COST, _NODE_COST = 3.0, 2.5
_PLAIN_GAIN = 12.0
_WEIGHT_NODES = 3


class Seeder:
    def __init__(
        self, regression: Regression, variation: Variation, freedom: Sequence[float], max_size: int
    ) -> None:
        self.regression = regression
        self.variation = variation
        self._optimism = 2 * np.asarray(freedom)
        self.max_size = max_size
        self.terminals = [(terminal(number),) for number in range(len(freedom))]
        self.interest = np.zeros(len(freedom))
        self._prices: list[float] = []
        self._costs: dict[Program, float] = {}
        self._tried: set[Program] = set()

    def grow(self, is_out_of_time: Callable[[], bool]) -> tuple[list[Program], list[Program]]:
        """Every sum on the way to the best, in order, and terms that looked promising alone."""
        fit = self.regression.fit([], {})
        self._price_terminals(fit)
        path: list[Program] = []
        promising: dict[Program, None] = {}
        shortlist: list[Program] = []
        idle = 0
        for round_number in range(_ROUNDS):
            candidates = shortlist + self._proposals(fit, round_number)
            shortlist = self._shortlist(fit, list(dict.fromkeys(candidates)))
            promising |= dict.fromkeys(shortlist[:4])
            idle += 1
            for _ in range(_MOVES_A_ROUND):
                better = self._move(fit, shortlist)
                if better is None:
                    break
                fit, idle = better, 0
                path.append(fit.program)
            if idle >= _IDLE_ROUNDS or is_out_of_time():
                break
        return path, list(promising)

    def _proposals(self, fit: Fit, round_number: int) -> list[Program]:
        """At first only terminals, so that main effects come before what merely resembles them."""
        proposals: list[Program] = []
        if round_number < 2 or round_number % 3 == 0:
            proposals += self._survey(fit)
        if round_number in _PAIR_ROUNDS:
            proposals += self._pairs(fit)
        if round_number:
            vary = self.variation
            changes = (vary.extend, vary.extend, vary.extend, vary.extend, vary.swap, vary.tune, vary.prune)
            for _ in range(int(np.clip(3e6 / len(self.regression.table), 250, 600))):
                is_new = not fit.terms or vary.below(5) < 2
                proposals.append(vary.term() if is_new else vary.pick(changes)(vary.pick(fit.terms)))
        return [term for term in proposals if len(term) <= _LONGEST_TERM]

    def _survey(self, fit: Fit) -> list[Program]:
        """The terminals that would add most. Random terms favour them, and those in use, from now on."""
        gains = self._gains(fit, self.terminals)[0] - self._optimism
        self.interest = np.maximum(self.interest, np.log1p(np.maximum(gains - 2, 0)))
        used = np.zeros(len(gains))
        used[[number for term in fit.terms for number in terminals_of(term)]] = 1
        self.variation.favour(
            (
                0.2 / len(used)
                + 0.5 * self.interest / (self.interest.sum() or 1)
                + 0.3 * used / (used.sum() or 1)
            ).tolist()
        )
        return [self.terminals[number] for number in np.argsort(-gains, kind="stable")[:_SHORTLIST]]

    def _pairs(self, fit: Fit) -> list[Program]:
        """Products and ratios of terminals that matter together, whether or not they matter apart."""
        numbers = np.argsort(-self.interest, kind="stable")[:_PAIRED_TERMINALS]
        leaves = [self.terminals[number] for number in numbers]
        values = self.regression.table.matrix[numbers, : len(fit.share)]
        centres = values.mean(axis=1, dtype=np.float64)
        spreads = np.maximum(values.std(axis=1, dtype=np.float64), 1e-30)
        standard = np.clip((values - centres[:, None]) / spreads[:, None], -3, 3).astype(np.float32)
        products = self.regression.evaluator.projections(leaves, fit.share, standard * fit.basis[0])[1]
        strength = np.abs(products / spreads[:, None])
        # One outlier can make a product look strong, but only on the side that was not clipped.
        strength = np.triu(np.minimum(strength, strength.T))
        proposals: list[Program] = []
        for place in np.argsort(-strength, axis=None, kind="stable")[:_PAIRS]:
            pair = divmod(int(place), len(leaves))
            a, b = (leaves[each] for each in pair)
            centred_a, centred_b = (
                (*leaves[each], self.variation.precise(leaves[each][0], centres[each]), SUB) for each in pair
            )
            proposals += [(*a, *b, MUL), (*a, *b, DIV), (*b, *a, DIV), (*centred_a, *centred_b, MUL)]
        return proposals

    def _price_terminals(self, empty: Fit) -> None:
        """The fewer terminals that plainly matter, the likelier that another which seems to is noise."""
        is_plain = self._gains(empty, self.terminals)[0] - self._optimism > _PLAIN_GAIN
        doubt = max(2 * float(np.log(len(is_plain) / (is_plain.sum() + 1))) - _TERM_COST, 0)
        self._prices = np.where(is_plain, self._optimism / 2, self._optimism + doubt).tolist()

    def _cost(self, term: Program) -> float:
        if term not in self._costs:
            prices = sum(self._prices[number] for number in set(terminals_of(term)))
            self._costs[term] = _TERM_COST + _NODE_COST * (len(term) - 1) + prices
        return self._costs[term]

    def _objective(self, fit: Fit) -> float:
        return fit.deviance + sum(map(self._cost, fit.terms))

    def _gains(self, fit: Fit, terms: Sequence[Program]) -> tuple[Floats, Floats]:
        """The fall in deviance that each new term promises, and then the rise without each present term."""
        variance, products = self.regression.evaluator.projections(terms, fit.share, fit.basis)
        is_usable = np.isfinite(variance) & (variance > 0) & np.isfinite(products).all(axis=1)
        products = (
            np.where(is_usable[:, None], products, 0) / np.sqrt(np.where(is_usable, variance, 1))[:, None]
        )
        overlap = np.einsum("ck,kj->cj", products[:, 1:], fit.covariance)
        # The margin keeps a term that the sum already spans from dividing rounding error by itself.
        novelty = (
            np.maximum(fit.information - (overlap * products[:, 1:]).sum(axis=1), 0) + 1e-3 * fit.information
        )
        score = products[:, 0] - (overlap * fit.gradient).sum(axis=1)
        coefficient = score / novelty
        moved = fit.coefficients - overlap * coefficient[:, None]
        return score * coefficient, moved**2 / (np.diag(fit.covariance) + overlap**2 / novelty[:, None])

    def _benefits(self, fit: Fit, terms: Sequence[Program]) -> Floats:
        """What each new term is worth in place of each present one, and lastly beside them all."""
        gains, losses = self._gains(fit, terms)
        costs = np.array([self._cost(term) for term in fit.terms])
        sizes = np.array([len(term) + _WEIGHT_NODES for term in fit.terms])
        net = gains - [self._cost(term) for term in terms]
        benefits = np.column_stack([net[:, None] - losses + costs, net])
        if fit.terms:
            # A sum that outgrows the limit must give up its least useful term.
            growth = np.array([len(term) + _WEIGHT_NODES for term in terms])[:, None] - np.append(sizes, 0)
            is_over = sizes.sum() - 1 + growth > self.max_size
            benefits -= is_over * max((fit.losses - costs).min(), 0)
        benefits[[term in fit.terms or term in self._tried for term in terms]] = -np.inf
        return benefits

    def _shortlist(self, fit: Fit, terms: Sequence[Program]) -> list[Program]:
        benefits = self._benefits(fit, terms).max(axis=1)
        return [terms[place] for place in np.argsort(-benefits, kind="stable")[:_SHORTLIST]]

    def _move(self, fit: Fit, shortlist: list[Program]) -> Fit | None:
        """A better sum, by one of the most promising terms. Those that were tried leave the shortlist."""
        if not shortlist:
            return None
        benefits = self._benefits(fit, shortlist)
        best = np.argsort(-benefits.max(axis=1), kind="stable")[:_TRIES]
        for term, options in [(shortlist[place], benefits[place]) for place in best]:
            if options.max() < 0.5:
                break
            shortlist.remove(term)
            self._tried.add(term)
            replaced = int(options.argmax())
            trial = self._trim(self._refit(fit, [*fit.terms[:replaced], term, *fit.terms[replaced + 1 :]]))
            if self._objective(trial) < self._objective(fit) - 0.2:
                self._tried.clear()
                return trial
        return None

    def _refit(self, fit: Fit, terms: Sequence[Program]) -> Fit:
        return self.regression.fit(terms, dict(zip(fit.terms, fit.coefficients, strict=True)), fit.intercept)

    def _trim(self, fit: Fit) -> Fit:
        """Drop terms until the sum is within the limits and each term earns its cost."""
        while fit.terms:
            worth = fit.losses - [self._cost(term) for term in fit.terms]
            is_within = (
                sum(len(term) + _WEIGHT_NODES for term in fit.terms) - 1 <= self.max_size
                and sum(term.count(DIV) for term in fit.terms) <= MOST_DIVISIONS
            )
            # Near separation, Wald's estimate understates a term's worth, so only a refit can condemn it.
            weakest = int(worth.argmin())
            if is_within and worth[weakest] > 0:
                break
            smaller = self._refit(fit, fit.terms[:weakest] + fit.terms[weakest + 1 :])
            if is_within and self._objective(smaller) > self._objective(fit):
                break
            fit = smaller
        return fit
