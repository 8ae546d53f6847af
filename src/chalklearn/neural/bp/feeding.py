"""Rows as the input units get them, and cut into the batches and blocks of an epoch."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from chalklearn.compute.lanes import padded
from chalklearn.features.design import Design
from chalklearn.neural.bp.kernels import Net, Stretch
from chalklearn.table.intake import Array

HEIGHT = 256  # rows in a block, at most
STRETCH_CELLS = 2**17  # so that a stretch stays in the processor's cache
STRETCH_WORK = 2**30  # rows × weights, so that Ctrl-C is heard soon
MOST_BLOCKS = 1024


class Inputs:
    """A 1, then a unit for each of the design's terms. Categories are written out when taken."""

    def __init__(self, design: Design, matrix: Array, dtype: Any) -> None:
        self.width, count = 1 + len(design.terms), len(design.numeric)
        self.numbers = np.ones((len(matrix), 1 + count), dtype)
        step = STRETCH_CELLS // self.width + 1
        for at in range(0, len(matrix), step):
            design.write_numbers(matrix[at : at + step], self.numbers[at : at + step, 1:])
        # A gap that training never had has no unit. It sets the 1, which is set already.
        units = np.zeros(count + design.code_counts.sum(), np.int32)
        units[[term.place for term in design.terms]] = np.arange(1, self.width)
        self._numeric = np.r_[0, units[:count]]
        firsts = count + np.cumsum(design.code_counts) - design.code_counts
        self._ones = units[design.codes(matrix).astype(np.int32) + firsts.astype(np.int32)]

    def take(self, rows: Array) -> Array:
        """`rows` is blocks × rows, and the result has one more axis, for the units."""
        flat = rows.ravel()
        taken = self.numbers.take(flat, axis=0)
        if self._ones.shape[1]:
            numbers, taken = taken, np.zeros((len(flat), self.width), taken.dtype)
            taken[:, self._numeric] = numbers
            taken[np.arange(len(flat))[:, None], self._ones[flat]] = 1
        return taken.reshape(*rows.shape, self.width)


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
        most = min(STRETCH_CELLS // (net.sizes[0] + net.sizes[-1]), STRETCH_WORK // net.starts[-1])
        self.step = int(np.clip(most // self.height, 1, MOST_BLOCKS))

    def __len__(self) -> int:
        return len(self.starts)

    def spans(self, first: int = 0, end: int | None = None) -> list[slice]:
        end = len(self) if end is None else min(end, len(self))
        return [slice(at, min(at + self.step, end)) for at in range(first, end, self.step)]

    def places(self, span: slice) -> tuple[Array, Array]:
        """Blocks × rows: the place of each, and whether it is a row and not padding."""
        places = self.starts[span, None] + np.arange(self.height)
        return np.minimum(places, self.count - 1), places < self.ends[span, None]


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
