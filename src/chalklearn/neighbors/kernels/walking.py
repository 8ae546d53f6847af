"""Searching a kd-tree: down to the query's own leaf, then back up, crossing only near planes."""

import numpy as np

from chalklearn.compute import Kernel, inlined, unsigned
from chalklearn.compute.lanes import larger, smaller
from chalklearn.neighbors.kernels.keeping import limit, reach
from chalklearn.neighbors.kernels.layout import (
    AXIS,
    BOX_TOO_FAR,
    CAP,
    CROSSED,
    END,
    HIGH,
    LEFT,
    LOW,
    MEASURED,
    PLANE_TOO_FAR,
    RIGHT,
    START,
    Array,
    Lens,
    Nodes,
    Search,
)
from chalklearn.neighbors.kernels.screening import kinds_end, screen

# What a node and an exact distance cost, in rows screened.
NODE_COST, OFFER_COST = 24, 48


@Kernel
def walk(
    search: Search, nodes: Nodes, queries: Array, budget: int, path: Array, log: Array
) -> tuple[int, int]:
    """Answers `queries` until about `budget` rows are screened. Returns how many, and that cost.

    `path` has room for the tree's depth. If `log` has rows, each step fills one with what was
    done, the node, and the distance of the k-th row at that time.
    """
    links, cost, steps = nodes.links, 0, 0
    for done in range(len(queries)):
        if cost > budget:
            return done, cost
        query = unsigned(queries[done])
        sketch, plain = search.sketches[query], kinds_end(search, query)[0]
        near, most = reach(search, query), limit(search, query)
        node, depth, has_crossed = 0, 0, False
        while True:
            while node >= 0:
                is_leaf = links[unsigned(node), AXIS] < 0
                if len(nodes.boxes) and (has_crossed or is_leaf):
                    cost += NODE_COST
                    if _to_box(search.lens, plain, sketch, nodes.boxes[unsigned(node)]) > most:
                        steps = _note(search, query, log, steps, BOX_TOO_FAR, node)
                        break
                path[unsigned(depth)], depth, has_crossed = node, depth + 1, False
                if is_leaf:
                    break
                side = _side(nodes, node, sketch)
                steps = _note(search, query, log, steps, side, node)
                node = links[unsigned(node), unsigned(side)]
            if depth == 0:
                break
            depth -= 1
            here, node = unsigned(path[unsigned(depth)]), -1
            start, end = int(links[here, START]), int(links[here, END])
            if start < end:
                offers = screen(search, query, most, nodes.cells, nodes.order, start, end)
                cost += end - start + NODE_COST + OFFER_COST * offers
                if offers:
                    near, most = reach(search, query), limit(search, query)
                steps = _note(search, query, log, steps, MEASURED, here)
            if links[here, AXIS] >= 0:
                other = links[here, unsigned(LEFT + RIGHT - _side(nodes, here, sketch))]
                if other >= 0:
                    has_crossed = not _to_plane(search.lens, nodes, here, sketch) > near
                    node = other if has_crossed else -1
                    event = CROSSED if has_crossed else PLANE_TOO_FAR
                    steps = _note(search, query, log, steps, event, here)
    return len(queries), cost


@Kernel
def find_homes(nodes: Nodes, sketches: Array, homes: Array) -> None:
    """Where in `nodes.order` each query's own leaf is. Queries with one home share its cache."""
    for query in range(len(sketches)):
        node = home = 0
        while node >= 0:
            home = node
            if nodes.links[unsigned(node), AXIS] < 0:
                break
            node = nodes.links[unsigned(node), unsigned(_side(nodes, node, sketches[query]))]
        homes[query] = nodes.links[home, START]


@inlined
def _side(nodes: Nodes, node: int, sketch: Array) -> int:
    cell = sketch[unsigned(nodes.links[unsigned(node), AXIS])]
    return RIGHT - int(cell < nodes.split[unsigned(node)])


@inlined
def _to_plane(lens: Lens, nodes: Nodes, node: int, sketch: Array) -> np.float32:
    """No row beyond the plane differs by less in its column. NaN, for a gap, rules nothing out."""
    j = unsigned(nodes.links[node, AXIS])
    cap = lens.gap[j] if nodes.links[node, AXIS] >= lens.whole else lens.cap[j]
    far = abs(sketch[j] - nodes.split[node])
    return cap if far > cap else far


@inlined
def _to_box(lens: Lens, plain: int, sketch: Array, box: Array) -> np.float32:
    """The least sum that `screen` could find for a row in the box."""
    squares = total = largest = zero = np.float32(0)
    for j in range(len(sketch)):
        cell = sketch[j]
        far = larger(larger(box[LOW, j] - cell, cell - box[HIGH, j]), zero)
        if j >= plain:
            far = smaller(far, box[CAP, j]) if cell == cell else lens.gap[j]
        squares, total, largest = squares + far * far, total + far, larger(largest, far)
    return squares if lens.norm == 2 else total if lens.norm == 1 else largest


@inlined
def _note(search: Search, query: int, log: Array, steps: int, event: int, node: int) -> int:
    if steps < len(log):
        log[steps, 0], log[steps, 1] = event, node
        log[steps, 2] = search.found.distances[query, search.found.distances.shape[1] - 1]
    return steps + 1
