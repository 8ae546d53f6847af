"""From training rows to what a search reads: sketches, tiles, and chains of equal rows."""

from typing import NamedTuple

import numpy as np

from chalklearn.compute import Kernel, inlined, unsigned
from chalklearn.neighbors.kernels.layout import TILE, Array

EDGE = 1e15  # of a sketch: the sum of any number of such squares is finite in float32
SLOTS = 4  # columns of a sketch, for a column of categories under the cosine
PRIME, MIXER = 2**31 - 1, 1_103_515_245


class Recipe(NamedTuple):
    """Column j of a sketch is (x − centre[j]) × factor[j], where x is column source[j] of a row."""

    source: Array
    centre: Array
    factor: Array
    slot: Array  # −1; or else x is the row's last cell if its category falls in this slot, or 0
    is_direct: bool  # source[j] is j, and there are no slots


@Kernel
def draw_sketches(rows: Array, recipe: Recipe, sketches: Array) -> None:
    if recipe.is_direct:  # the usual case, in a loop that the compiler puts on lanes
        for i in range(len(rows)):
            for j in range(len(recipe.source)):
                sketches[i, j] = _drawn(rows[i, j], recipe, j)
        return
    for i in range(len(rows)):
        for j in range(len(recipe.source)):
            cell = rows[i, unsigned(recipe.source[j])]
            if recipe.slot[j] >= 0:
                is_here = cell == cell and int(cell) % SLOTS == recipe.slot[j]
                cell = rows[i, rows.shape[1] - 1] if is_here else 0.0
            sketches[i, j] = _drawn(cell, recipe, j)


@inlined
def _drawn(cell: float, recipe: Recipe, j: int) -> float:
    """Halving first keeps x − centre finite. Clipping brings rows nearer, and never farther."""
    cell = (cell / 2 - recipe.centre[j] / 2) * (2 * recipe.factor[j])
    return EDGE if cell > EDGE else -EDGE if cell < -EDGE else cell


@inlined
def lay_by_column(sketches: Array, order: Array, start: int, end: int, cells: Array) -> None:
    """Writes the rows `order[start:end]` column by column, from `cells[start × s]`."""
    columns, size = sketches.shape[1], end - start
    for i in range(size):
        sketch = sketches[unsigned(order[unsigned(start + i)])]
        for j in range(columns):
            cells[unsigned(start * columns + j * size + i)] = sketch[j]


@Kernel
def lay_tiles(sketches: Array, order: Array, start: int, end: int, cells: Array) -> None:
    for at in range(start, end, TILE):
        lay_by_column(sketches, order, at, min(at + TILE, end), cells)


@Kernel
def link_twins(words: Array, start: int, end: int, table: Array, twins: Array) -> None:
    """Chains equal rows together, through a hash table that holds the first of each kind so far.

    `words` are the rows' bits as int32. Rows go in from the last, so each chain ascends. The
    table starts at −1, and its length is a power of two above the number of rows.
    """
    for row in range(end - 1, start - 1, -1):
        code = 0
        for word in words[row]:
            code = (code + int(word)) * MIXER
            code = (code ^ code >> 29) & PRIME
        place = code & (len(table) - 1)
        while table[place] >= 0 and not _are_equal(words[table[place]], words[row]):
            place = (place + 1) & (len(table) - 1)
        twins[row], table[place] = table[place], row


@inlined
def _are_equal(a: Array, b: Array) -> bool:
    differing = np.int32(0)
    for j in range(len(a)):
        differing |= a[j] ^ b[j]
    return differing == 0
