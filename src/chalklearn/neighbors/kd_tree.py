"""Building and searching kd-trees: the textbook's, and one with many rows in each leaf."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from chalklearn.neighbors.kernels.building import finish, grow
from chalklearn.neighbors.kernels.layout import (
    AXIS,
    END,
    LEFT,
    RIGHT,
    START,
    TILE,
    Array,
    Lens,
    Nodes,
    Search,
)
from chalklearn.neighbors.kernels.walking import find_homes, walk
from chalklearn.neighbors.sketching import Crew

LEAF_SIZE = 128
SUBTREE_CELLS = 2**17  # a subtree this small is grown in one call, within the processor's cache
CALL_CELLS = 10**8  # screened in one call of `walk`
CHUNK = 256  # queries that a thread takes at a time


@dataclass(frozen=True)
class KDTree:
    nodes: Nodes

    @classmethod
    def textbook(cls, matrix: Array, sketches: Array, axes: Array) -> Self:
        """A row in every node: the upper median, on each column in turn.

        Nodes are numbered level by level. `axes` has each column's place in the sketches.
        """
        count, columns = matrix.shape
        links, order = np.full((count, 5), -1, np.int32), np.empty(count, np.int32)
        parts = [(np.arange(count), 0)]
        for node, (rows, depth) in enumerate(parts):  # the list grows as it is read
            axis, middle = depth % columns, len(rows) // 2
            rows = rows[np.lexsort((rows, matrix[rows, axis]))]
            order[node], links[node, START], links[node, END] = rows[middle], node, node + 1
            for side, part in ((LEFT, rows[:middle]), (RIGHT, rows[middle + 1 :])):
                if len(part):
                    links[node, AXIS], links[node, side] = axes[axis], len(parts)
                    parts.append((part, depth + 1))
        cells = np.concatenate([sketches[order].ravel(), np.zeros(TILE, np.float32)])
        boxes = np.empty((0, 3, columns), np.float32)
        return cls(Nodes(links, sketches[order, links[:, AXIS]], boxes, order, cells))

    @classmethod
    def grown(cls, sketches: Array, rows: Array, lens: Lens, leaf_size: int, crew: Crew) -> Self:
        """Large nodes are split once in a round, and small ones to the end, each by one thread."""
        columns, order, spare = sketches.shape[1], rows.copy(), np.empty_like(rows)
        small = max(SUBTREE_CELLS // columns, 4 * leaf_size)
        nodes = Nodes(
            np.array([[-1, -1, -1, 0, len(rows)]], np.int32),
            np.zeros(1, np.float32),
            np.empty((0, 3, columns), np.float32),
            order,
            np.zeros(len(rows) * columns + TILE, np.float32),
        )
        split, complete = crew.tier(grow), crew.tier(finish)

        def grow_part(part: tuple[int, int, int]) -> Array:
            return np.arange(part[1], split(sketches, lens, nodes, spare, leaf_size, *part))

        roots, rounds = np.zeros(1, np.int64), []
        while len(roots):
            sizes = _sizes(nodes, roots)
            room = np.where(sizes > small, 2, np.minimum(5 * sizes // leaf_size + 8, 2 * sizes))
            ends = len(nodes.links) + room.cumsum()
            nodes = _with_room(nodes, int(room.sum()))
            parts = zip(roots.tolist(), (ends - room).tolist(), ends.tolist(), strict=True)
            rounds.append(crew.map(grow_part, parts))
            roots = np.concatenate(rounds[-1])
            roots = roots[_sizes(nodes, roots) > leaf_size]

        nodes = nodes._replace(boxes=np.empty((len(nodes.links), 3, columns), np.float32))
        for parts_made in reversed([[np.zeros(1, np.int64)], *rounds]):
            crew.map(lambda made: complete(sketches, lens, nodes, made[::-1].copy()), parts_made)
        return cls(nodes)

    @property
    def is_textbook(self) -> bool:
        return not len(self.nodes.boxes)

    def search(self, search: Search, crew: Crew, advance: Callable[[float], None]) -> None:
        """Fills `search.found`, and tells `advance` of each number of queries done."""
        homes, step = np.empty(len(search.sketches), np.int32), crew.tier(walk)
        find = crew.tier(find_homes)
        crew.by_rows(
            lambda a, b: find(self.nodes, search.sketches[a:b], homes[a:b]), len(homes), 64
        )
        queries, budget = homes.argsort(), CALL_CELLS // (search.sketches.shape[1] + 4)

        def answer(first: int) -> None:
            waiting, path, log = queries[first : first + CHUNK], self._path(), np.empty((0, 3))
            while len(waiting) and not crew.stopped:
                done, _ = step(search, self.nodes, waiting, budget, path, log)
                waiting = waiting[done:]
                advance(done)

        crew.map(answer, range(0, len(queries), CHUNK))

    def cost(self, search: Search, crew: Crew, most: float) -> float:
        """Of one query, in rows screened. It gives up once the mean is sure to be above `most`."""
        queries = np.arange(len(search.sketches))
        budget, log = int(most * len(queries)), np.empty((0, 3))
        done, cost = crew.tier(walk)(search, self.nodes, queries, budget, self._path(), log)
        return cost / done

    def steps(self, search: Search, crew: Crew) -> Array:
        """Answers the first query, and returns the log of `walk`."""
        log = np.full((4 * len(self.nodes.links), 3), -1.0)
        crew.tier(walk)(search, self.nodes, np.zeros(1, np.int64), 0, self._path(), log)
        return log[log[:, 0] >= 0]

    def _path(self) -> Array:
        return np.empty(len(self.nodes.links), np.int32)


def _sizes(nodes: Nodes, chosen: Array) -> Array:
    return (nodes.links[chosen, END] - nodes.links[chosen, START]).astype(np.int64)


def _with_room(nodes: Nodes, count: int) -> Nodes:
    links = np.concatenate([nodes.links, np.full((count, 5), -1, np.int32)])
    split = np.concatenate([nodes.split, np.zeros(count, np.float32)])
    return nodes._replace(links=links, split=split)
