"""The loss −Σ w·ln p(own class) as a function of θ, with its gradient and Hessian.

Class 0 is the reference, whose score is 0. θ is flat: for each other class, a number for each term.
"""

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np

from chalklearn.compute import Workers
from chalklearn.regression.logistic.blocks import Blocks
from chalklearn.regression.logistic.kernels.passes import MANY_COUPLES, Room, measure
from chalklearn.table.intake import Array

MOST_SHARES = 16  # of a pass. They are the same for any number of threads, and so is their sum.
SHARED_CELLS = 2**22  # that the shares' Hessians may take together
PANEL_LINES, PRODUCT_LINES = 32, 192
USUAL_PASSES = 8
PIECE_SCORES = 2**14


class Point(NamedTuple):
    loss: float
    gradient: Array
    hessian: Array | None


def scores_of(terms: Array, theta: Array, classes: int) -> Array:
    """Rows × classes."""
    scores = np.zeros((len(terms), classes))
    scores[:, 1:] = terms @ theta.reshape(classes - 1, -1).T
    return scores


class Likelihood:
    """`reach` has the largest size of each term in any row."""

    def __init__(self, blocks: Blocks, classes: int, reach: Array, workers: Workers) -> None:
        self.blocks, self.classes, self.reach, self.workers = blocks, classes, reach, workers
        self.target, self.size = blocks.target, len(blocks.terms)
        self.total = float(len(self.target) if blocks.weight is None else blocks.weight.sum())
        self._couples = list(combinations(range(classes), 2))
        couples, size = len(self._couples), self.size
        if couples < MANY_COUPLES:
            panel = min(PANEL_LINES // couples, size)
            self._panels = [(at, min(at + panel, size)) for at in range(0, size, panel)]
            self._products = sum((end - first) * couples * end for first, end in self._panels)
            self._lines, lines = couples * panel, couples * size
        else:
            self._panels, lines = [], size * (size + 1) // 2
            self._lines, self._products = min(PRODUCT_LINES, lines), couples * lines
        count = min(MOST_SHARES, len(blocks.rows), max(SHARED_CELLS // self._products, 2))
        ends = [len(blocks.rows) * k // count for k in range(count + 1)]
        self._shares = [range(first, end) for first, end in pairwise(ends)]
        self._sides = np.array(self._couples).T
        self._is_lower = np.arange(size)[:, None] >= np.arange(size)
        calls = 40 * classes + 2 * size + couples + lines
        self._seconds = len(self.target) * (calls * 1.5e-6 / blocks.height + 3e-7)
        measure.expect(USUAL_PASSES * self._seconds)

    @property
    def unknowns(self) -> int:
        return (self.classes - 1) * self.size

    def at(self, theta: Array, with_hessian: bool) -> Point:
        job, by_class = measure.tier(self._seconds), theta.reshape(self.classes - 1, self.size)
        height, couples = self.blocks.height, len(self._couples)

        def share(numbers: range) -> tuple[float, Array, Array]:
            lines = self.classes, self.classes - 1, couples, self._lines * with_hessian
            chances, errors, both, scaled = (np.empty((count, height)) for count in lines)
            room = Room(chances, errors, np.empty(height), np.empty(height), both, scaled)
            sums = np.zeros(by_class.shape[::-1]), np.zeros(self._products * with_hessian)
            parts = map(self.blocks.part, numbers)
            return sum(job(*part, by_class, room, *sums) for part in parts), *sums

        found = (
            self.workers.map(share, self._shares) if job.is_compiled else map(share, self._shares)
        )
        loss, gradient, products = map(sum, zip(*found, strict=True))
        hessian = self._assembled(self._unpacked(np.asarray(products))) if with_hessian else None
        return Point(float(loss), np.transpose(gradient).ravel(), hessian)

    def largest_change(self, move: Array) -> float:
        """A bound on how far this change of θ moves any score of any row."""
        return float((np.abs(move).reshape(-1, self.size) @ self.reach).max())

    def every(self, step: int) -> "Likelihood":
        return Likelihood(self.blocks.every(step), self.classes, self.reach, self.workers)

    def parts(self) -> Iterator[tuple[slice, Array]]:
        """Some of the rows, and their terms as rows × terms."""
        step = max(PIECE_SCORES // self.classes, 256)
        for number, rows in enumerate(self.blocks.rows):
            terms = self.blocks.dense(number)
            for at in range(0, len(terms), step):
                first = rows.start + at
                yield slice(first, min(first + step, rows.stop)), terms[at : at + step]

    def gram(self, pairs: Array) -> Array:
        """The matrix of Σ margin², over the pairs of a row and a class that are marked."""
        sums = np.zeros((len(self._couples), self.size, self.size))
        for rows, terms in self.parts():
            target, marked = self.target[rows], pairs[rows]
            for c, (k, other) in enumerate(self._couples):
                chosen = terms[(target == k) & marked[:, other] | (target == other) & marked[:, k]]
                sums[c] += chosen.T @ chosen
        return self._assembled(sums)

    def _unpacked(self, products: Array) -> Array:
        """The kernel's panels as couples × terms × terms."""
        sums, place = np.zeros((len(self._couples), self.size, self.size)), 0
        if not self._panels:
            sums[:, self._is_lower] = products.reshape(-1, len(sums)).T
        for first, end in self._panels:
            length = (end - first) * len(sums) * end
            panel = products[place : place + length].reshape(end - first, len(sums), end)
            sums[:, first:end, :end], place = panel.transpose(1, 0, 2), place + length
        return np.where(self._is_lower, sums, sums.transpose(0, 2, 1))

    def _assembled(self, sums: Array) -> Array:
        """Block (k, l) is minus its couple's sum, and block (k, k) the total of all k's couples."""
        if self.classes == 2:
            return np.asarray(sums[0])
        whole = np.zeros((self.classes, self.size, self.classes, self.size))
        (k, other), each = self._sides, np.arange(self.classes)
        whole[k, :, other] = whole[other, :, k] = -sums
        whole[each, :, each] = -whole.sum(axis=2)
        return whole[1:, :, 1:].reshape(self.unknowns, self.unknowns)
