"""Running the grower: its memory, and its threads.

Threads share the columns of a large node, and then take whole subtrees. Either way the same
kernel makes the same choices, so the number of threads never changes the tree.
"""

import math
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from chalklearn.compute import Job, Workers
from chalklearn.language import ChalkError, say
from chalklearn.progress import progress
from chalklearn.table.rows import Rows
from chalklearn.trees.joining import Part, finished_part, join_parts
from chalklearn.trees.kernels import layout
from chalklearn.trees.kernels.categories import MOST_GROUPS_TO_TRY_ALL
from chalklearn.trees.kernels.growing import DEAL, DESCRIBE, EVERY_PHASE, SCORE, SPLIT, advance
from chalklearn.trees.kernels.layout import Array, Bench, Columns, Growth, Nodes, Settings
from chalklearn.trees.merging import Merged, merged
from chalklearn.trees.sorting import sorted_streams
from chalklearn.trees.tree import Tree, blank_nodes, lengthened

MOST_NODES = 20_000_000  # beyond the two that each row may account for
MOST_COUNTS = 200_000_000  # of those nodes, each of which has one for every class
CELLS_FOR_THREADS = 40_000  # below this, handing work to a thread costs more than it saves
CELLS_BETWEEN_CHECKS = 30_000_000  # about a tenth of a second, so that Ctrl-C is felt at once
MARGIN = 64  # items, and so at least a cache line


class Plan(NamedTuple):
    """How to grow a tree on one set of rows."""

    settings: Settings
    columns: Columns
    class_order: Array  # the classes in the order in which they win ties; empty for regression
    threads: int


class Subtrees(NamedTuple):
    """Entries of the stack (node, start, end, depth) that are set aside for one thread. Their
    stretches of `g` follow one another.
    """

    roots: Array
    g: Growth

    @property
    def size(self) -> int:
        return int(self.roots[-1, 2] - self.roots[0, 1])


def python_seconds(plan: Plan, rows: int) -> float:
    """Roughly how long plain Python would take to grow the tree."""
    depth = min(plan.settings.max_depth, 1.3 * math.log2(rows + 1))
    subsets = 0.0
    if not plan.settings.multiway and len(plan.class_order) > 2:
        groups = np.minimum(plan.columns.n_categories, MOST_GROUPS_TO_TRY_ALL)
        subsets = float(np.sum(2.0**groups)) * len(plan.class_order) * math.sqrt(rows) / 10
    step = 1e-6 if len(plan.class_order) else 1.7e-6  # a tree for a quantity is deeper
    return step * (rows * (len(plan.columns.column) + 1) * depth + subsets)


def expect_trees(plan: Plan, rows: int, count: int) -> None:
    """Before several trees are grown, so that the first is in the tier that suits them all."""
    advance.expect(count * python_seconds(plan, rows))


def grow(plan: Plan, rows: Rows) -> Tree:
    kernel = advance.tier(python_seconds(plan, len(rows.target)))
    table = merged(rows, plan.settings.criterion == layout.SQUARED)
    with threads_for(plan, table.rows, kernel) as workers:
        parts = Grower(plan, table, kernel, workers).grow_all()
        progress(say("trees.growing"), 1.0)
        return join_parts(parts, plan.class_order, workers)


def threads_for(plan: Plan, rows: Rows, kernel: Job[..., bool]) -> Workers:
    """Each thread has scratch arrays as long as a column, so their number bounds the memory."""
    if not kernel.is_compiled or rows.matrix.size < CELLS_FOR_THREADS:
        return Workers(1)
    return Workers(min(plan.threads, max(2, rows.matrix.shape[1] // 3)))


class Grower:
    """The sorted streams of one table, and the node stack that works through them."""

    def __init__(self, plan: Plan, table: Merged, kernel: Job[..., bool], workers: Workers) -> None:
        settings, rows, none = plan.settings, table.rows, np.empty(0)
        self.matrix, (self.n_rows, self.n_streams) = rows.matrix, rows.matrix.shape
        self.advance, self.workers, self._local = kernel, workers, threading.local()
        self._finished: list[int] = []  # the sizes of the subtrees
        self._classes = max(1, len(plan.class_order))
        self._most = max(2, int(plan.columns.n_categories.max()))  # branches
        regression = settings.criterion == layout.SQUARED
        keys, near, has_gaps = sorted_streams(
            rows.matrix,
            None if regression else rows.target,
            plan.columns,
            settings.min_step,
            workers,
        )
        self.spills = settings.multiway and has_gaps
        weights = np.ones(self.n_rows * self.spills) if rows.weight is None else rows.weight.copy()
        n_log_n = none
        is_whole = rows.weight is None or rows.weight is table.copies
        if settings.criterion == layout.ENTROPY and is_whole and not self.spills:
            whole = np.arange((weights.sum() or self.n_rows) + 1.0)
            n_log_n = whole * np.log2(np.maximum(whole, 1.0))
        shared: dict[str, Any] = dict.fromkeys(Growth._fields, none) | {
            "settings": settings,
            "columns": plan.columns,
            "target": np.array(rows.target) if regression else none,
            "copies": table.copies,
            "spread": table.spread,
            "n_log_n": n_log_n,
            "near": near,
            "keys": keys,
            "weights": weights,
            "trace": np.empty((0, 4)),
        }
        root = np.array([[0, 0, self.n_rows, 0]])
        self.g = self._with_own_stack(Subtrees(root, Growth._make(shared.values())))

    def _with_own_stack(self, subtrees: Subtrees) -> Growth:
        """A growth of these nodes over the same streams, with this thread's row arrays."""
        g, size, count, most = subtrees.g, subtrees.size, len(subtrees.roots), self._most
        stack = np.empty((64 + count + most, 4), np.int64)
        stack[:count], stack[:count, 0] = subtrees.roots, range(count)
        state = np.zeros(16, np.int64)  # a whole cache line and more, shared with no other thread
        state[layout.HEIGHT] = state[layout.N_NODES] = count
        if not hasattr(self._local, "rows"):
            weight = np.empty(self.n_rows if len(g.weights) else 0)
            amount = np.empty(len(g.target))
            self._local.rows = weight, amount, np.empty(self.n_rows, np.uint16)
        weight, amount, branch = self._local.rows
        expected = 2 * size if len(g.target) else size // 2
        return g._replace(
            row_weight=weight,
            row_amount=amount,
            row_branch=branch,
            candidates=np.zeros((self.n_streams, layout.N_FIELDS)),
            offsets=_apart(most + 1, np.int64),
            shares=_apart(most, np.float64),
            stack=stack,
            state=state,
            nodes=blank_nodes(expected + most + count, self._classes),
            subsets=np.zeros(4 * most, np.uint8),
        )

    def bench(self, g: Growth) -> Bench:
        """This thread's scratch space, long enough for `g`."""
        bench: Bench | None = getattr(self._local, "bench", None)
        places = g.keys.shape[1] + 1
        if bench is None or len(bench.spare_keys) < places:
            classes, groups = self._classes, self._most + 1
            bench = self._local.bench = Bench(
                left=_apart(classes, np.float64),
                total=_apart(classes, np.float64),
                terms=_apart(classes, np.float64),
                group_rank=_apart(groups, np.int64),
                group_rows=_apart(groups, np.int64),
                group_weight=_apart(groups, np.float64),
                group_tally=_apart(groups * classes, np.float64).reshape(groups, classes),
                group_left=_apart(groups, np.bool_),
                order=_apart(groups, np.int64),
                spare_keys=np.empty(places, np.int64),
                spare_weights=np.empty(places if len(g.weights) else 0),
            )
        return bench

    def run(self, g: Growth, phases: int, streams: tuple[int, int] | None = None) -> Growth:
        """One call of the kernel, made again with longer arrays for as long as it asks."""
        first, last = streams or (0, self.n_streams + 1)
        cells = CELLS_BETWEEN_CHECKS if self.advance.is_compiled else CELLS_BETWEEN_CHECKS // 500
        budget = max(1, cells // self.n_streams)
        while not self.advance(g, self.bench(g), phases, first, last, budget):
            self._check_size(g)
            g = _with_more_room(g)
        return g

    def _check_size(self, g: Growth) -> None:
        """Only branches with no rows, or fractions of rows, can make so many nodes."""
        limit = min(MOST_NODES, MOST_COUNTS // self._classes)
        if sum(self._finished) + g.state[layout.N_NODES] > limit + 2 * self.n_rows:
            raise ChalkError("trees.too_many_nodes", limit=limit)

    def run_shared(self, phase: int) -> None:
        """Scores or deals the top node, with a share of the streams for each thread."""
        shares = self.workers.shares(self.n_streams + (phase == DEAL))
        self.workers.map(lambda streams: self.run(self.g, phase, streams), shares)

    def grow_all(self) -> list[Part]:
        """The parts of the tree: the top, then subtrees with the nodes where they belong."""
        if self.workers.count == 1:
            return [self._finish(self.g, report=True)]
        parts: list[Part] = []
        waiting: list[Subtrees] = []
        # Subtrees that need copies of their streams are kept small, and grown a few at a time.
        pieces = (6 if self.spills else 2) * self.workers.count
        small = max(self.n_rows // pieces, CELLS_FOR_THREADS // self.n_streams)
        while height := self.g.state[layout.HEIGHT]:
            _, start, end, _ = self.g.stack[height - 1]
            if end - start <= small:
                waiting.append(self._set_aside(small // 8))
            elif self.run(self.g, DESCRIBE).state[layout.HEIGHT] == height:  # else a leaf
                progress(say("trees.growing"), 0.0)
                self.run_shared(SCORE)
                self.g = self.run(self.g, SPLIT)
                self.run_shared(DEAL)
            copied = sum(each.size for each in waiting) if self.spills else 0
            if copied > self.n_rows // 3 or not self.g.state[layout.HEIGHT]:
                waiting.sort(key=lambda each: -each.size)
                parts += self.workers.map(self._grow_subtrees, waiting, say("trees.growing"))
                waiting = []
        return [self._finish(self.g), *parts]

    def _set_aside(self, rows: int) -> Subtrees:
        """Takes the top node off the stack, with as many more as fit in `rows`: a column with a
        thousand categories makes a thousand nodes that are too small to be a job each.
        """
        stack = self.g.stack[: self.g.state[layout.HEIGHT]]
        height = stack[:-1, 1].searchsorted(stack[-1, 2] - rows)
        self.g.state[layout.HEIGHT], roots = height, stack[height:].copy()
        if not self.spills:
            return Subtrees(roots, self.g)
        start, end = roots[0, 1], roots[-1, 2]  # rows would spill over the end into another's
        roots[:, 1:3] -= start
        own = self.g._replace(keys=self.g.keys[:, start:end], weights=self.g.weights[start:end])
        return Subtrees(roots, _with_places(own, (end - start) * 5 // 4))

    def _grow_subtrees(self, subtrees: Subtrees) -> Part:
        return self._finish(self._with_own_stack(subtrees), subtrees.roots[:, 0].tolist())

    def _finish(self, g: Growth, places: Sequence[int] = (), report: bool = False) -> Part:
        while (height := g.state[layout.HEIGHT]) and not self.workers.stopped:
            if report:
                progress(say("trees.growing"), max(0.0, 1 - g.stack[height - 1, 2] / self.n_rows))
            g = self.run(g, EVERY_PHASE)
        self._check_size(g)
        self._finished.append(count := int(g.state[layout.N_NODES]))
        nodes = Nodes._make([array[:count] for array in g.nodes])
        return finished_part(places, nodes, g.subsets[: g.state[layout.N_BYTES]], self.matrix)


def _apart(length: int, dtype: type) -> Array:
    """A short array with room around it. Threads that write to one cache line slow each other."""
    return np.zeros(length + 2 * MARGIN, dtype)[MARGIN:-MARGIN]


def _with_places(g: Growth, places: int) -> Growth:
    keys = np.empty((len(g.keys), places), np.int64)
    keys[:, : g.keys.shape[1]] = g.keys
    return g._replace(keys=keys, weights=lengthened(g.weights, places))


def _with_more_room(g: Growth) -> Growth:
    """Lengthens whichever array stopped the split of the top node."""
    most, state = len(g.shares), g.state
    if state[layout.N_NODES] + most > len(g.nodes.stop):
        length = 2 * len(g.nodes.stop) + most
        return g._replace(nodes=Nodes(*(lengthened(array, length) for array in g.nodes)))
    if state[layout.HEIGHT] + most > len(g.stack):
        return g._replace(stack=lengthened(g.stack, 2 * len(g.stack)))
    if state[layout.N_BYTES] + most > len(g.subsets):
        return g._replace(subsets=lengthened(g.subsets, 2 * len(g.subsets)))
    return _with_places(g, g.keys.shape[1] * 5 // 4 + 16)
