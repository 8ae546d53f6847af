"""Rows as the input units get them, and cut into the batches and blocks of an epoch."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from chalklearn.compute.lanes import padded
from chalklearn.features.design import Design
from chalklearn.features.standardising import NUMPY_SECONDS, frozen, standardise, units_of
from chalklearn.neural.bp.kernels import Net, Stretch
from chalklearn.table.intake import Array

HEIGHT = 256  # rows in a block, at most
STRETCH_CELLS = 2**17  # so that a stretch stays in the processor's cache
STRETCH_WORK = 2**30  # rows × weights, so that Ctrl-C is heard soon
MOST_BLOCKS = 1024


class Wiring:
    """The input units: a 1, then one for each of the design's terms."""

    def __init__(self, design: Design) -> None:
        self.design, self.units = design, units_of(design)
        self.width, count = 1 + len(design.terms), len(design.numeric)
        # A gap that training never had has no unit. It stands at the 1, and adds nothing.
        self._of_place = np.zeros(count + design.code_counts.sum(), np.int32)
        self._of_place[[term.place for term in design.terms]] = np.arange(1, self.width)
        self._firsts = count + np.cumsum(design.code_counts) - design.code_counts
        self.numeric = np.append(0, self._of_place[:count])

    def ones(self, matrix: Array) -> Array:
        """Rows × categorical columns: the units that are 1."""
        return self._of_place[self.design.codes(matrix).astype(np.int32) + self._firsts]

    def numbers(self, matrix: Array, blocks: int, height: int) -> Array:
        """Blocks × rows × the `numeric` units, with padding after the matrix's own rows."""
        numbers, is_written = np.ones((blocks * height, len(self.numeric))), False
        if not len(self.design.categorical):
            cells = frozen(np.ascontiguousarray(matrix))
            job = standardise.tier(cells.size * NUMPY_SECONDS)
            is_written = job.is_compiled and job(cells, self.units, numbers, 0, len(matrix))
        if not is_written:
            self.design.write_numbers(matrix, numbers[: len(matrix), 1:])
        return numbers.reshape(blocks, height, -1)

    def picked(self, matrix: Array, blocks: int, height: int, weights: Array) -> Array:
        """Blocks × units of layer 1 × rows: the sum of the `weights` from each row's categories.

        Multiplying by all the 0s of the other categories would take far longer.
        """
        if not len(self.design.categorical):
            return np.empty((0, 0, 0))
        ones, rows = self.ones(matrix), blocks * height
        starts = np.arange(rows + 1, dtype=np.int32).clip(0, len(ones)) * ones.shape[1]
        cells = (ones.ravel() > 0) * 1.0, ones.ravel(), starts
        sums = sparse.csr_array(cells, (rows, self.width)) @ weights
        return np.ascontiguousarray(sums.reshape(blocks, height, -1).swapaxes(1, 2))

    def written_out(self, numbers: Array, ones: Array) -> Array:
        inputs = np.zeros((len(numbers), self.width), numbers.dtype)
        inputs[:, self.numeric] = numbers
        inputs[np.arange(len(ones))[:, None], ones] = 1
        return inputs


class Inputs:
    """The rows of a table, to be taken again and again. Categories are written out when taken."""

    def __init__(self, design: Design, matrix: Array, dtype: Any) -> None:
        self._wiring = wiring = Wiring(design)
        self.numbers, self._ones = (
            np.ones((len(matrix), len(wiring.numeric)), dtype),
            wiring.ones(matrix),
        )
        step = STRETCH_CELLS // matrix.shape[1] + 1
        for at in range(0, len(matrix), step):
            design.write_numbers(matrix[at : at + step], self.numbers[at : at + step, 1:])

    def take(self, rows: Array) -> Array:
        """`rows` is blocks × rows, and the result has one more axis, for the units."""
        flat = rows.ravel()
        taken = self.numbers.take(flat, axis=0)
        if self._ones.shape[1]:
            taken = self._wiring.written_out(taken, self._ones[flat])
        return taken.reshape(*rows.shape, self._wiring.width)


class Blocks:
    """Where each block begins among `count` rows, and how many it has. None spans two batches."""

    def __init__(self, net: Net, count: int, batch: int) -> None:
        self.count, self.batch = count, min(batch, count)
        self.batches = -(-count // self.batch)
        self.per_batch = -(-self.batch // HEIGHT)
        self.height = padded(-(-self.batch // self.per_batch), net.weights.dtype)
        batches, parts = np.divmod(np.arange(self.batches * self.per_batch), self.per_batch)
        starts = batches * self.batch + parts * self.height
        ends = np.minimum((batches + 1) * self.batch, count)
        used = starts < ends
        self.starts, self.ends, self.of_batch = starts[used], ends[used], batches[used]
        self.keeps = (parts[used] > 0) * 1.0
        self.step = blocks_at_once(net, self.height, int(net.sizes[0]))

    def __len__(self) -> int:
        return len(self.starts)

    def spans(self, first: int = 0, end: int | None = None) -> list[slice]:
        end = len(self) if end is None else min(end, len(self))
        return [slice(at, min(at + self.step, end)) for at in range(first, end, self.step)]

    def places(self, span: slice) -> tuple[Array, Array]:
        """Blocks × rows: the place of each, and whether it is a row and not padding."""
        places = self.starts[span, None] + np.arange(self.height)
        return np.minimum(places, self.count - 1), places < self.ends[span, None]


def blocks_at_once(net: Net, height: int, inputs: int) -> int:
    """`inputs` counts the cells that are made ready for each row."""
    cells, weights = inputs + int(net.sizes[-1]), int(net.starts[-1])
    return min(max(min(STRETCH_CELLS // cells, STRETCH_WORK // weights) // height, 1), MOST_BLOCKS)


class Feed:
    """Some of a table's rows, with their targets and weights."""

    def __init__(
        self, net: Net, inputs: Inputs, target: Array, weight: Array, rows: Array, batch: int
    ) -> None:
        self.inputs, self.target, self.weight, self.rows = inputs, target, weight, rows
        self.blocks = Blocks(net, len(rows), batch)
        self.total = float(weight[rows].sum(dtype=float))
        self._kept: list[Stretch] = []

    def stretches(self, order: Array, first: int = 0, end: int | None = None) -> Iterator[Stretch]:
        """`order` is `rows`, perhaps shuffled. `first` and `end` count blocks."""
        blocks = self.blocks
        is_same = order is self.rows and not first and end is None and len(blocks) <= blocks.step
        if is_same and self._kept:
            yield from self._kept
            return
        starts = np.arange(0, len(order), blocks.batch)
        totals = np.add.reduceat(self.weight[order], starts, dtype=float)[blocks.of_batch]
        totals *= blocks.starts + blocks.height >= blocks.ends
        for span in blocks.spans(first, end):
            places, is_row = blocks.places(span)
            rows = order[places]
            target, weight = self.target[rows], self.weight[rows] * is_row
            losses = np.empty_like(weight), np.empty_like(weight)
            cells = self.inputs.take(rows), target, weight, *losses
            stretch = Stretch(*cells, blocks.keeps[span], totals[span])
            if is_same:
                self._kept = [stretch]
            yield stretch


def loss_of(stretch: Stretch) -> float:
    """The sum over its rows, once it has been through the network."""
    return float(((stretch.behind + np.log(stretch.sums)) * stretch.weight).sum(dtype=float))
