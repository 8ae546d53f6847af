"""Growing a large kd-tree: each split is at the mean of a few rows, and leaves hold many rows."""

import numpy as np

from chalklearn.compute import Kernel, helper, inlined, unsigned
from chalklearn.compute.lanes import larger, smaller
from chalklearn.neighbors.kernels.layout import (
    AXIS,
    CAP,
    END,
    HIGH,
    LEFT,
    LOW,
    RIGHT,
    START,
    Array,
    Lens,
    Nodes,
)
from chalklearn.neighbors.kernels.preparing import lay_by_column

SAMPLE = 24  # rows that choose a split


@Kernel
def grow(
    sketches: Array,
    lens: Lens,
    nodes: Nodes,
    spare: Array,
    leaf_size: int,
    root: int,
    first: int,
    last: int,
) -> int:
    """Splits `root` and then its descendants, level by level, while nodes `first:last` are free.

    Returns the first node that is still free. `spare` is as long as `nodes.order`.
    """
    links, node, following, free = nodes.links, root, first, first
    while free + 2 <= last:
        start, end = int(links[node, START]), int(links[node, END])
        if end - start > leaf_size:
            step = max((end - start) // SAMPLE, 1)
            axis, split = _widest(sketches, lens, nodes.order[start:end], step)
            if axis < 0:
                axis, split = _widest(sketches, lens, nodes.order[start:end], 1)
            middle = start + _partition(
                sketches, max(axis, 0), np.float32(split), nodes.order[start:end], spare[start:end]
            )
            if start < middle < end:
                links[node, AXIS], links[node, LEFT], links[node, RIGHT] = axis, free, free + 1
                nodes.split[node], links[node, END] = split, start
                links[free, START], links[free, END] = start, middle
                links[free + 1, START], links[free + 1, END] = middle, end
                free += 2
        if following == free:
            break
        node, following = following, following + 1
    return free


@helper
def _widest(sketches: Array, lens: Lens, rows: Array, step: int) -> tuple[int, float]:
    """The column that varies most among every `step`-th row, and its mean; −1 if none varies.

    Two categories are never more than a mismatch apart. Gaps may be what varies most, and a
    split at infinity then parts them from the values.
    """
    axis, split, most = -1, np.inf, 0.0
    count = (len(rows) + step - 1) // step
    for j in range(sketches.shape[1]):
        known, base, total, squares = 0, 0.0, 0.0, 0.0
        for i in range(count):
            cell = float(sketches[unsigned(rows[unsigned(i * step)]), j])
            if cell == cell:
                base = base if known else cell
                known, total, squares = (
                    known + 1,
                    total + (cell - base),
                    squares + (cell - base) ** 2,
                )
        if known:
            share, mean, cap = known / count, total / known, float(lens.cap[j])
            of_values = share * min(squares / known - mean * mean, cap * cap)
            of_gaps = 2 * share * (1 - share) * (float(lens.gap[j]) ** 2 + 1e-30)
            if max(of_values, of_gaps) > most:
                axis, most = j, max(of_values, of_gaps)
                split = base + mean if of_values >= of_gaps else np.inf
    return axis, split


@helper
def _partition(sketches: Array, axis: int, split: np.float32, rows: Array, spare: Array) -> int:
    """Moves the rows below `split` to the front, and counts them.

    Each row is written to both sides, and only one side moves on: there is no branch to guess.
    """
    left = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[unsigned(left)] = spare[unsigned(i - left)] = row
        left += int(sketches[unsigned(row), unsigned(axis)] < split)
    right = rows[left:]
    for i in range(len(right)):
        right[i] = spare[i]
    return left


@Kernel
def finish(sketches: Array, lens: Lens, nodes: Nodes, chosen: Array) -> None:
    """Lays out each chosen leaf's rows, and finds each chosen node's box. Children come first.

    A box's CAP is the most that a column can be said to differ by, however far its range is:
    a mismatch for a category, and the distance of a gap if the box has one.
    """
    for node in chosen:
        links, box = nodes.links[node], nodes.boxes[node]
        if links[LEFT] < 0:
            lay_by_column(sketches, nodes.order, int(links[START]), int(links[END]), nodes.cells)
            _enclose(lens, nodes.cells, int(links[START]), int(links[END]), box)
        else:
            left, right = nodes.boxes[links[LEFT]], nodes.boxes[links[RIGHT]]
            for j in range(box.shape[1]):
                box[LOW, j] = smaller(left[LOW, j], right[LOW, j])
                box[HIGH, j] = larger(left[HIGH, j], right[HIGH, j])
                box[CAP, j] = smaller(left[CAP, j], right[CAP, j])


@inlined
def _enclose(lens: Lens, cells: Array, start: int, end: int, box: Array) -> None:
    columns, size = box.shape[1], end - start
    for j in range(columns):
        low, high, has_gap = np.float32(np.inf), np.float32(-np.inf), False
        for i in range(size):
            cell = cells[unsigned(start * columns + j * size + i)]
            low, high = cell if cell < low else low, cell if cell > high else high
            has_gap |= cell != cell
        box[LOW, j], box[HIGH, j] = low, high
        box[CAP, j] = lens.gap[j] if has_gap else lens.cap[j]
