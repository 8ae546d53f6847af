"""Units in which the network sees numbers near 1, whatever units the problem was typed in.

Each is a power of ten, so a textbook's problem keeps its own numbers.
"""

import numpy as np

from chalklearn.neural.optimising.problem import Array, Point, Problem

ROUNDS = 8
SLACK_WEIGHT = 0.4  # a bound that the start already meets may be a huge stand-in for "none"
PULL_TO_ONE = 0.05


def first_units(problem: Problem, point: Point) -> Array:
    """A unit for each variable, which brings the terms of each row to about one size.

    A coefficient a of row i, on the variables j, asks that log|a| + Σ log unitⱼ = log sizeᵢ
    (Curtis and Reid). The misses are weighed as absolute values, so one odd term counts little.
    """
    rows, n = point.slopes.shape
    constants = np.append(0.0, point.values[1:])
    equations, logs, weights = [], [], []
    for terms in (constants, point.slopes, np.triu(point.curvatures) / 2):
        row, *variables = places = np.nonzero(terms)
        block = np.zeros((len(row), n + rows))
        block[np.arange(len(row)), n + row] = 1
        for each in variables:
            block[np.arange(len(row)), each] -= 1
        is_slack = (terms is constants) & (constants < 0) & ~np.append(True, problem.is_equality)
        equations.append(block)
        logs.append(np.log10(np.abs(terms[places])))
        weights.append(np.where(is_slack[row], SLACK_WEIGHT, 1.0))
    matrix = np.vstack([*equations, np.eye(n, n + rows)])
    wanted = np.concatenate([*logs, np.zeros(n)])
    weight = np.concatenate([*weights, np.full(n, PULL_TO_ONE)])
    misses = np.ones(len(wanted))
    for _ in range(ROUNDS):
        weighed = matrix.T * (weight / misses)
        found = np.linalg.solve(weighed @ matrix + 1e-9 * np.eye(n + rows), weighed @ wanted)
        misses = np.maximum(np.abs(matrix @ found - wanted), 0.5)
    return power_of_ten(10 ** np.clip(found[:n], -100, 100))


def units_at(point: Point, least: Array) -> tuple[Array, Array]:
    """The variables' units, grown to fit x, and each row's: its change over one such unit."""
    units = np.maximum(least, power_of_ten(np.maximum(np.abs(point.x), least)))
    slopes = np.abs(point.slopes * units).max(axis=1)
    bends = np.abs(point.curvatures * units * units[:, None]).max(axis=(1, 2)) / 2
    sizes = np.maximum(slopes, bends)
    return units, power_of_ten(np.where(sizes > 1e-250, sizes, 1.0))


def power_of_ten(amounts: Array) -> Array:
    """Rounded towards 1."""
    return 10.0 ** np.trunc(np.round(np.log10(amounts), 6))
