"""The sums of products of a table's columns, and their ranges, in one reading of it."""

from chalklearn.compute import Kernel, inlined, unsigned
from chalklearn.compute.lanes import fma, larger, load, prefetch, smaller, store, width
from chalklearn.table.intake import Array

LINES = 6  # as many as AVX2's registers hold


@Kernel
def add_rows(
    cells: Array,
    pitch: int,
    columns: int,
    y: Array,
    origin: Array,
    block: Array,
    sums: Array,
    low: Array,
    high: Array,
) -> None:
    """Adds the products of [x − origin, y − its origin, 1] to the lower triangle of `sums`, and
    widens the ranges. `origin` has one for each column, and last that of y.

    `cells` is the flat matrix. In column order, its columns start `pitch` apart. In row order
    `pitch` is 0, and there is room to read a whole number of lanes from each row: what is read
    beyond a row's end is never used. `block` is room for some rows, as wide as `sums`, which has
    LINES − 1 lines to spare.
    """
    (height, breadth), flat = block.shape, block.reshape(block.size)
    for start in range(0, len(y), height):
        rows = min(height, len(y) - start)
        if pitch:
            _turn(cells[start:], pitch, columns, block[:rows])
            _shift(flat, breadth, origin, block[:rows], low, high)
        else:
            _shift(cells[start * columns :], columns, origin, block[:rows], low, high)
        for i in range(rows):
            block[i, columns], block[i, columns + 1] = y[start + i] - origin[-1], 1.0
        ahead = 0 if pitch else (start + rows) * columns
        _add_products(block[:rows], columns + 2, sums, cells, ahead)


@inlined
def _turn(cells: Array, pitch: int, columns: int, block: Array) -> None:
    """Copies the top of each column into `block`, and fetches the cells for the next block."""
    for j in range(columns):
        for i in range(0, len(block), 8):
            prefetch(cells, j * pitch + len(block) + i)
        for i in range(len(block)):
            block[unsigned(i), unsigned(j)] = cells[unsigned(j * pitch + i)]


@inlined
def _shift(cells: Array, step: int, origin: Array, block: Array, low: Array, high: Array) -> None:
    """Writes x − origin into `block`, from rows that start `step` apart, and widens the ranges."""
    count = width(low, len(low))
    for at in range(0, len(low), count):
        least, most = load(low, at, count), load(high, at, count)
        shift = load(origin, at, count)
        for i in range(len(block)):
            x = load(cells, i * step + at, count)
            least, most = smaller(x, least), larger(x, most)
            store(block[unsigned(i)], at, x - shift)
        store(low, at, least)
        store(high, at, most)


@inlined
def _add_products(block: Array, size: int, sums: Array, cells: Array, ahead: int) -> None:
    """Six lines of `sums` stay in registers while the rows go by. Meanwhile the next block is
    fetched from `cells`, so that reading the table and multiplying take place together.
    """
    count, end = width(sums[0], len(sums)), ahead + len(block) * size
    for at in range(0, size, count):
        for first in range(at, size, LINES):
            j = unsigned(first)
            a, b = load(sums[j], at, count), load(sums[first + 1], at, count)
            c, d = load(sums[first + 2], at, count), load(sums[first + 3], at, count)
            e, f = load(sums[first + 4], at, count), load(sums[first + 5], at, count)
            step = 4 if ahead < end else 0
            for i in range(len(block)):
                row = block[unsigned(i)]
                x = load(row, at, count)
                a, b = fma(x, row[j], a), fma(x, row[j + unsigned(1)], b)
                c, d = fma(x, row[j + unsigned(2)], c), fma(x, row[j + unsigned(3)], d)
                e, f = fma(x, row[j + unsigned(4)], e), fma(x, row[j + unsigned(5)], f)
                prefetch(cells, ahead)
                ahead += step
            store(sums[j], at, a)
            store(sums[first + 1], at, b)
            store(sums[first + 2], at, c)
            store(sums[first + 3], at, d)
            store(sums[first + 4], at, e)
            store(sums[first + 5], at, f)
