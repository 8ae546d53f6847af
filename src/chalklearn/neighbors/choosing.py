"""Choosing k by leave-one-out. The nearest k are the first k of any more, so one search does."""

import math
from dataclasses import replace

import numpy as np

from chalklearn.neighbors.kernels.layout import Array, Found
from chalklearn.neighbors.memory import Choice, Memory, without_own

EVERY_K_TO = 30
LARGER_KS = (35, 40, 45, 50, 60, 70, 80, 100, 125, 150, 200)
MOST_QUERIES = 5_000  # enough to put an error rate within about a point
TIE = 1e-10  # of the least error


def with_best_k(memory: Memory, n_jobs: int | None) -> Memory:
    """The least error wins, and of equal errors the smallest k."""
    count = len(memory.target)
    if count == 1:
        return replace(memory, k=1)
    # When nearly all rows vote, leaving one out is what decides against its class.
    most = max(2 * count // 3, min(count - 1, 3))
    ks = np.unique(np.minimum([*range(1, EVERY_K_TO + 1), *LARGER_KS], most))
    asked = np.arange(count)
    if count > MOST_QUERIES:  # the legacy generator, whose draws NumPy never changes
        asked = np.sort(np.random.RandomState(0).choice(count, MOST_QUERIES, replace=False))
    with_own = memory.neighbours(memory.metric.matrix[asked], int(ks[-1]) + 1, n_jobs)
    left_out, training = (
        np.array([_error(memory, found, k, memory.target[asked]) for k in ks])
        for found in (without_own(with_own, asked), with_own)
    )
    choice = Choice(ks, left_out, training, len(asked))
    return replace(memory, k=int(best_ks(choice)[0]), choice=choice)


def best_ks(choice: Choice) -> Array:
    return choice.ks[choice.left_out <= choice.left_out.min() * (1 + TIE)]


def _error(memory: Memory, found: Found, k: int, truth: Array) -> float:
    answers = memory.answers(found.first(k))
    if memory.classes:
        return float(np.mean(answers != truth))
    return math.hypot(*(answers - truth).tolist()) / math.sqrt(len(truth))
