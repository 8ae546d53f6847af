"""Finding repeats by hashing: equal rows of a table, or equal values of a column."""

from chalklearn.compute import Kernel, unsigned
from chalklearn.trees.kernels.layout import RANK_SHIFT, Array, Cells

MIXER = 0x2545F4914F6CDD1D  # odd, with no pattern in its bits
LOW_BITS = (1 << 62) - 1  # keeps Python's unbounded integers equal to compiled ones


@Kernel
def group_rows(
    bits: Cells, columns: int, classes: Array, slots: Array, firsts: Array, group: Array
) -> int:
    """Numbers the distinct rows from 0, and returns their count; -1 if they prove too many.

    `bits` is the matrix seen as int64, and `classes` one more column, or empty. `slots` is a hash
    table of zeros, a power of two long. `firsts` gets each group's first row, and its length is
    the most groups allowed. `group` gets each row's group.
    """
    values, count, mask = bits.values, 0, len(slots) - 1
    for row in range(len(group)):
        if row == len(group) // 8 and count > 0.9 * row:  # hardly a repeat so far
            return -1
        label = int(classes[row]) if len(classes) else 0
        mixed, start = label, row * bits.row_step
        for j in range(columns):
            cell = int(values[unsigned(start + j * bits.column_step)])
            mixed = (mixed ^ cell ^ (cell >> 32)) * MIXER & LOW_BITS
        slot = (mixed ^ (mixed >> 31)) * MIXER >> 32 & mask
        while slots[slot]:
            other = firsts[unsigned(slots[slot] - 1)]
            differs = label ^ int(classes[unsigned(other)]) if len(classes) else 0
            for j in range(columns):
                at = j * bits.column_step
                differs |= (
                    values[unsigned(start + at)] ^ values[unsigned(other * bits.row_step + at)]
                )
            if not differs:
                break
            slot = slot + 1 & mask
        if not slots[slot]:
            if count == len(firsts):
                return -1
            firsts[count] = row
            count += 1
            slots[slot] = count
        group[row] = slots[slot] - 1
    return count


@Kernel
def counting_sort(group: Array, ranks: Array, cursor: Array, keys: Array, stream: Array) -> None:
    """Fills a stream, given each row's group and each group's rank. `cursor` starts as zeros."""
    for row in range(len(group)):
        cursor[unsigned(ranks[unsigned(group[row])] + 1)] += 1
    for rank in range(1, len(cursor)):
        cursor[rank] += cursor[rank - 1]
    for row in range(len(group)):
        rank = ranks[unsigned(group[row])]
        stream[unsigned(cursor[unsigned(rank)])] = rank << RANK_SHIFT | keys[row]
        cursor[unsigned(rank)] += 1
