"""A table in parts, as k-means asks its questions of it."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import accumulate
from operator import add
from typing import Any

import numpy as np

from chalklearn.discovery.kmeans import parts as kmeans
from chalklearn.language import say
from chalklearn.table.intake import Array, as_source
from chalklearn.table.parts.part import Part
from chalklearn.table.parts.reading import Reader
from chalklearn.table.parts.surveying import PartedTable
from chalklearn.table.schema import Schema
from chalklearn.workflow.partitions.running import Runner


class HeldTable:
    """Each part is read and encoded once, and then held for all the rounds."""

    def __init__(self, table: PartedTable, schema: Schema, runner: Runner) -> None:
        job, task = partial(_matrix, table.reader, schema), say("workflow.parts_learning")
        self._runner, self._held = runner, runner.hold(job, table.parts, task)
        self._starts = list(accumulate(table.sizes, initial=0))

    def moments(self) -> kmeans.Moments:
        return self._total(_moments)

    def take(self, places: Array) -> tuple[Array, None]:
        job = partial(_taken, places, self._starts)
        return np.vstack(list(self._runner.over(job, self._held))), None

    def statistics(self, space: kmeans.Space, centres: Array) -> kmeans.Statistics:
        return self._total(partial(_statistics, space, centres))

    def review(self, space: kmeans.Space, centres: Array) -> kmeans.Review:
        return self._total(partial(_review, space, centres))

    def _total(self, function: Callable[[int, Array], Any]) -> Any:
        return reduce(add, self._runner.over(function, self._held))


def _matrix(reader: Reader, schema: Schema, part: Part) -> Array:
    return schema.encode(as_source(reader.read(part)[1]))


def _moments(_: int, matrix: Array) -> kmeans.Moments:
    return kmeans.Moments.of(matrix)


def _taken(places: Array, starts: Sequence[int], at: int, matrix: Array) -> Array:
    return matrix[places[(starts[at] <= places) & (places < starts[at + 1])] - starts[at]]


def _statistics(space: kmeans.Space, centres: Array, _: int, matrix: Array) -> kmeans.Statistics:
    return kmeans.Part(space, matrix).statistics(centres)


def _review(space: kmeans.Space, centres: Array, _: int, matrix: Array) -> kmeans.Review:
    return kmeans.Part(space, matrix).review(centres)
