"""The arrays that the kernels share. There are n training rows of d columns, and m queries."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]

COSINE = 0.0  # as a `power`
QUICK_POWERS = (COSINE, 1, 2, np.inf)  # which need no `pow`
NO_ROW = 2**31 - 1  # sorts after every row
LANES = 16  # numbers of four bytes in one vector
TILE = 4 * LANES  # rows that are screened together

# How a column of the sketch is compared.
PLAIN, CATEGORY, WITH_GAPS = range(3)
# The columns of `Nodes.links`. A child of −1 is none.
AXIS, LEFT, RIGHT, START, END = range(5)
# The middle axis of `Nodes.boxes`.
LOW, HIGH, CAP = range(3)
# What a walk through a kd-tree did at a node, apart from going LEFT or RIGHT.
MEASURED, CROSSED, PLANE_TOO_FAR, BOX_TOO_FAR = range(3, 7)


class Space(NamedTuple):
    """All that an exact distance depends on."""

    rows: Array  # (n, d) float64. For cosines: of length 1, with one more column; see `cosine`
    factor: Array  # (d,) 1 / standard deviation, or 1
    is_category: Array  # (d,)
    gap: Array  # (d,) what a missing cell counts as
    power: float  # Minkowski's p, from 0.1 to infinity; or COSINE


class Found(NamedTuple):
    """Each query's nearest rows so far, in order of (distance, row)."""

    distances: Array  # (m, k) float64, from infinity
    rows: Array  # (m, k) int32, from NO_ROW

    def first(self, k: int) -> "Found":
        return Found(self.distances[:, :k], self.rows[:, :k])


class Lens(NamedTuple):
    """How to read a sketch: float32 rows of s columns, whose distances are never too large."""

    plain: int  # so many columns come first, with plain numbers
    whole: int  # up to here are categories, and from here the columns that have gaps
    cap: Array  # (s,) float32: a mismatch, for a category; otherwise infinity
    gap: Array  # (s,) float32
    unit: float  # an exact distance of 1, in the sketch
    norm: float  # the power that the sketch is measured with: 1, 2 or infinity
    widening: float  # the most by which that measure can exceed the exact one


class Search(NamedTuple):
    """One job. Of equal training rows only the first is searched, and `twins` leads to the rest."""

    space: Space
    lens: Lens
    twins: Array  # (n,) int32: the next equal row, or −1. Empty if none were looked for
    queries: Array  # (m, d) laid out as `space.rows`
    sketches: Array  # (m, s) float32
    margins: Array  # (m,) what rounding a query and a row to float32 can add to their distance
    has_gaps: Array  # (m,)
    found: Found


class Nodes(NamedTuple):
    """A kd-tree, with its root at 0. A node's own rows are `order[START:END]`."""

    links: Array  # (nodes, 5) int32
    split: Array  # (nodes,) float32: smaller values are on the left, and gaps on the right
    boxes: Array  # (nodes, 3, s) float32: the range of the rows below. Empty for a textbook tree
    order: Array  # (distinct rows,) int32
    cells: Array  # float32: each node's own rows of the sketch, column by column
