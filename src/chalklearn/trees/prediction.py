"""Where rows end up in a tree. Predicting, explaining and validating all ask here."""

import math

import numpy as np

from chalklearn.compute import Workers, count_threads
from chalklearn.estimator import Rows
from chalklearn.trees.kernels.layout import Array, cells_of
from chalklearn.trees.kernels.routing import LANES, blend, descend, tally_losses, visit
from chalklearn.trees.tree import Tree, likeliest

ROWS_FOR_THREADS = 20_000


def _python_seconds(tree: Tree, rows: int) -> float:
    return 2.5e-6 * rows * (1 + math.log2(len(tree)))


def reach(tree: Tree, matrix: Array, n_jobs: int | None = 1) -> tuple[Array, Array]:
    """Each row's leaf, or the node at which its gap has to be shared; and the rows of that kind."""
    kernel = descend.tier(_python_seconds(tree, len(matrix)))
    routes, cells, reached = tree.routes, cells_of(matrix), np.zeros(len(matrix), np.int64)

    def walk(rows: tuple[int, int]) -> int:
        return kernel(routes, cells, rows[0], np.empty(LANES, np.int64), reached[slice(*rows)])

    if kernel is descend.python or len(matrix) < ROWS_FOR_THREADS:
        stopped = walk((0, len(matrix)))
    else:
        with Workers(count_threads(n_jobs)) as workers:
            stopped = sum(workers.map(walk, workers.shares(len(matrix), each=4)))
    return reached, np.flatnonzero(~tree.is_leaf.take(reached)) if stopped else reached[:0]


def predict(tree: Tree, matrix: Array, n_jobs: int | None, shares: bool = False) -> Array:
    """Each row's class index or mean; or, with `shares`, its share of each class."""
    reached, stuck = reach(tree, matrix, n_jobs)
    result: Array = (tree.outputs if shares else tree.answers).take(reached, axis=0)
    if len(stuck):
        mixed = np.zeros((len(stuck), tree.outputs.shape[1]))
        kernel = blend.tier(3 * _python_seconds(tree, len(stuck)))
        kernel(tree.routes, cells_of(matrix), stuck, reached, tree.outputs, *_queue(tree), mixed)
        result[stuck] = mixed if shares else likeliest(mixed, tree.class_order)
    return result


def journey(tree: Tree, row: Array) -> dict[int, float]:
    """Every node that a one-row matrix passes, with the share of the row that gets there."""
    node = int(reach(tree, row)[0][0])
    seen, shares = _queue(tree)
    count = visit(tree.routes, cells_of(row), 0, node, seen, shares)
    below = zip(seen[:count].tolist(), shares[:count].tolist(), strict=True)
    return dict.fromkeys(tree.path(node), 1.0) | dict(below)


def held_out_losses(tree: Tree, rows: Rows) -> tuple[Array, Array]:
    """For each node, the weight of the rows that reach it, and their loss if it were a leaf."""
    losses = np.zeros((len(tree), 2))
    tally_losses.tier(2 * _python_seconds(tree, len(rows.target)))(
        tree.routes,
        cells_of(rows.matrix),
        rows.target.astype(np.float64),
        np.ones(len(rows.target)) if rows.weight is None else rows.weight.copy(),
        tree.answers.astype(np.float64),
        tree.is_regression,
        *_queue(tree),
        losses,
    )
    return losses[:, 0].copy(), losses[:, 1].copy()


def _queue(tree: Tree) -> tuple[Array, Array]:
    return np.empty(len(tree), np.int64), np.empty(len(tree))
