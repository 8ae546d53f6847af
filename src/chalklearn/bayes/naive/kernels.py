"""The two passes over a table: one that counts it, and one that scores it.

Both read the table where it lies, in any type and memory order, and count the odd cells that they
meet: an infinity, or among categories anything but a code. A gap is NaN, and is passed over.
"""

import math
from typing import NamedTuple

from chalklearn.compute import Kernel, inlined, unsigned
from chalklearn.compute.lanes import Lanes, load, smaller, store, where, width
from chalklearn.table.intake import Array

ORIGIN, WEIGHT, SUM, SQUARES = range(4)
JOINT, WINNER, CHANCES, LOG_CHANCES = range(4)
LARGEST_SQUARE = 1e300  # so that a sum over the columns stays finite
TIE = 1e-13  # equal products, such as 1/2 × 1/3 and 1/6, have logarithms this close


class Layout(NamedTuple):
    """The positions of each kind of column. All the categories are numbered in one run, in which
    those of column `categorical[c]` go from `starts[c]` up to `starts[c + 1]`.
    """

    numeric: Array
    categorical: Array
    starts: Array


class Factors(NamedTuple):
    """The logarithms to add up. Each array is flat, and its last axis is the classes, padded to a
    whole number of lanes.

    `chance` is ln P(category | class). A number x adds `peak` − ((x − `mean`) · `sharpness`)²,
    which is ln of its normal density.
    """

    prior: Array
    chance: Array
    mean: Array
    sharpness: Array
    peak: Array


@Kernel
def add_rows(
    matrix: Array,
    target: Array,
    weight: Array,
    span: tuple[int, int],
    layout: Layout,
    scale: Array,
    room: tuple[Array, Array, Array, Array],
) -> int:
    """Adds the rows in `span` to the room's totals [class], counts [class, category] and sums
    [class, 4, numeric column]. The columns are padded to whole lanes, as in the room's last array,
    which takes one row's numbers. An empty `weight` means 1 for each row.

    A number is multiplied by its column's `scale`, and measured from an origin, which is the
    class's first value unless one is given. So Σx² − (Σx)²/n keeps its digits at any offset.
    """
    (totals, counts, sums, line), odd = room, 0
    numeric, categorical, starts = layout
    count = width(line, len(line))
    for i in range(span[0], span[1]):
        row, k, w = matrix[i], unsigned(target[i]), weight[i] if len(weight) else 1.0
        totals[k] += w
        for c in range(len(categorical)):
            cell = row[unsigned(categorical[c])]
            if _is_code(cell, starts[c + 1] - starts[c]):
                counts[k, unsigned(starts[c] + int(cell))] += w
            elif cell == cell:
                odd += 1
        for c in range(len(numeric)):
            x = float(row[unsigned(numeric[c] if len(categorical) else c)]) * scale[c]
            line[c] = x
            odd += abs(x) == math.inf
        if w > 0:
            for at in range(0, len(line), count):
                _add_numbers(load(line, at, count), w, sums[k], at, count)
    return odd


@Kernel
def add_logs(matrix: Array, first: int, layout: Layout, factors: Factors, out: Array) -> int:
    """out[i, class] = ln P(class) + Σ ln P(cell | class), for the rows from `first` on.

    The lanes are classes, so each row's sums stay in registers while its cells go by.
    """
    numeric, categorical, starts = layout
    prior, chance, mean, sharpness, peak = factors
    size, odd = len(prior), 0
    count = width(prior, size)
    for i in range(len(out)):
        row = matrix[first + i]
        for at in range(0, size, count):
            total = load(prior, at, count)
            for c in range(len(categorical)):
                cell = row[unsigned(categorical[c])]
                if _is_code(cell, starts[c + 1] - starts[c]):
                    total += load(chance, (starts[c] + int(cell)) * size + at, count)
                elif cell == cell:
                    odd += 1
            for c in range(len(numeric)):
                x, place = row[unsigned(numeric[c])], c * size + at
                if abs(x) < math.inf:
                    z = (x - load(mean, place, count)) * load(sharpness, place, count)
                    total += load(peak, place, count) - smaller(z * z, LARGEST_SQUARE)
                elif x == x:
                    odd += 1
            store(out[i], at, total)
    return odd


@Kernel
def decide(logs: Array, prior: Array, order: Array, want: int, out: Array, winners: Array) -> None:
    """From each row of `logs`, the winner or else the probabilities; `logs` is used up.

    Where every class has a factor of zero, the prior decides. Classes that tie get the very same
    probability, and the first of them in `order` wins.
    """
    classes = len(order)
    for i in range(len(logs)):
        line = logs[i]
        top = _top(line, classes)
        if top == -math.inf:
            for k in range(classes):
                line[k] = prior[k]
            top = _top(line, classes)
        tied = top - TIE * (1 + min(abs(top), 1e4))
        if want == WINNER:
            best = 0
            for place in range(classes - 1, -1, -1):
                k = order[place]
                best = k if line[unsigned(k)] >= tied else best
            winners[i] = best
            continue
        total = 0.0
        for k in range(classes):
            line[k] = 0.0 if line[k] >= tied else line[k] - top
            out[i, k] = math.exp(line[k])
            total += out[i, k]
        shift = math.log(total) if want == LOG_CHANCES else 0.0
        for k in range(classes):
            out[i, k] = line[k] - shift if want == LOG_CHANCES else out[i, k] / total


@inlined
def _add_numbers(x: Lanes, w: float, sums: Array, at: int, count: int) -> None:
    origin = load(sums[ORIGIN], at, count)
    origin = where(origin == origin, origin, x)
    store(sums[ORIGIN], at, origin)
    is_known = x == x
    x = where(is_known, x - origin, 0.0)
    store(sums[WEIGHT], at, load(sums[WEIGHT], at, count) + where(is_known, x * 0.0 + w, 0.0))
    store(sums[SUM], at, load(sums[SUM], at, count) + x * w)
    store(sums[SQUARES], at, load(sums[SQUARES], at, count) + x * w * x)


@inlined
def _is_code(cell: float, size: int) -> bool:
    return 0 <= cell < size and cell == int(cell)


@inlined
def _top(line: Array, classes: int) -> float:
    top: float = line[0]
    for k in range(1, classes):
        top = max(top, line[k])
    return top
