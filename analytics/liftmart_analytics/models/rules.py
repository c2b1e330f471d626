"""One small decision tree, and its rules as text."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from liftmart_analytics.models.binning import MISSING, Bins, CategoryBins, NumberBins
from liftmart_analytics.models.encoding import Member, Task
from liftmart_analytics.models.tree_kernels import Growth
from liftmart_analytics.models.trees import Grower, Trees, as_margin
from liftmart_analytics.models.wording import number_text

MAX_DEPTH = 4


@dataclass(frozen=True)
class DecisionTree(Member):
    tree: Trees

    def rules(self, task: Task, label: np.ndarray) -> str:
        """A line for each leaf, best first, with the training rows that it holds and their mean outcome."""
        leaves = []
        for allowed in _leaves(self.tree, task.encoder.own, 0, {}):
            is_held = np.ones(len(label), bool)
            for place, is_allowed in allowed.items():
                is_held &= is_allowed[task.bins[:, place]]
            mean = np.average(label[is_held], weights=task.weight[is_held])
            conditions = [_condition(task.encoder.own[j], ok, task.bins[:, j]) for j, ok in allowed.items()]
            outcome = f"the rate is {mean:.1%}" if task.is_binary else f"the mean is {mean:,.2f}"
            opening = f"If {' and '.join(conditions)}, then" if conditions else "For everyone,"
            leaves.append((-mean, f"{opening} {outcome} ({is_held.sum():,} rows)."))
        return "\n".join(line for _, line in sorted(leaves))


def fit_tree(task: Task) -> DecisionTree:
    """The inner folds choose the depth. It asks only about the user's own columns, so it can be read."""
    mean = float(np.average(task.target, weights=task.weight))
    sums = np.c_[task.weight * (task.target - mean), task.weight].astype(np.float32)
    leaf = max(2.0, len(task.target) / 200)

    def grow(rows: np.ndarray, depth: int) -> Trees:
        growth = Growth(depth, len(task.encoder.own), False, min(leaf, 20.0), leaf)
        grower = Grower(task.bins, task.encoder.own, growth, task.seed)
        return Trees.join([grower.grow(rows.astype(np.uint32), sums)], 1.0, mean)

    held_out = {depth: np.empty(len(task.target)) for depth in range(1, MAX_DEPTH + 1)}
    for depth, margin in held_out.items():
        for inside, outside in task.folds:
            margin[outside] = as_margin(task, grow(inside, depth))(task.bins[outside])
    depth = min(held_out, key=lambda depth: task.loss(held_out[depth]))
    tree = grow(np.arange(len(task.target)), depth)
    return DecisionTree(as_margin(task, tree), held_out[depth], tree)


def _leaves(
    tree: Trees, columns: list[Bins], node: int, allowed: dict[int, np.ndarray]
) -> Iterator[dict[int, np.ndarray]]:
    """For each leaf, the bins of each column that lead to it."""
    place, low, width, child = tree.nodes[node].tolist()
    if width == 0:
        yield allowed
        return
    every = np.arange(columns[place].size)
    is_inside = (every >= low) & (every < low + width)
    for side, is_taken in enumerate((~is_inside, is_inside)):
        yield from _leaves(
            tree, columns, child + side, allowed | {place: is_taken & allowed.get(place, True)}
        )


def _condition(column: Bins, is_allowed: np.ndarray, bins: np.ndarray) -> str:
    """Bins that no training row is in go unmentioned."""
    is_seen = np.bincount(bins, minlength=column.size) > 0
    taken, refused = (np.flatnonzero((side & is_seen)[1:]) for side in (is_allowed, ~is_allowed))
    if len(taken) == 0:
        return f"{column.name} is missing"
    if len(refused) == 0:
        return f"{column.name} is not missing"
    values = _levels(column, taken, refused) if isinstance(column, CategoryBins) else _range(column, taken)
    if is_allowed[MISSING] and is_seen[MISSING]:
        return f"({column.name} is {values} or missing)"
    return f"{column.name} is {values}"


def _levels(column: CategoryBins, taken: np.ndarray, refused: np.ndarray) -> str:
    names = np.array([f'"{level}"' for level in column.levels[: column.size - 2]] + ["a rare value"])
    if len(taken) == 1:
        return str(names[taken[0]])
    return f"not {names[refused[0]]}" if len(refused) == 1 else f"neither {' nor '.join(names[refused])}"


def _range(column: NumberBins, known: np.ndarray) -> str:
    first, last = known[0], known[-1]
    if column.kind == "boolean":
        return number_text(column.centres[first], column.kind)
    above, at_most = ("after", "on or before") if column.kind == "date" else ("above", "at most")
    limits = [(above, column.edges[first - 1])] if first > 0 else []
    limits += [(at_most, column.edges[last])] if last < len(column.edges) else []
    return " and ".join(f"{words} {number_text(edge, column.kind)}" for words, edge in limits)
