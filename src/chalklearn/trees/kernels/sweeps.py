"""The innermost loops: moving rows one at a time from the right of a cut to its left.

Each starts at place `start`, and stops at the next cut where the gain × the node's weight is above
`bar`, or else at `last`. A move changes just one class's term of the purity (see impurity.py),
and fractions are compared without dividing. An empty `row_weight` means that each row weighs 1.
"""

from chalklearn.compute import inlined, unsigned
from chalklearn.trees.kernels.impurity import x_log_x
from chalklearn.trees.kernels.layout import CLASS_MASK, CLASS_SHIFT, RANK_SHIFT, ROW_MASK, Array


@inlined
def differs(stream: Array, i: int) -> bool:
    return bool((stream[unsigned(i)] ^ stream[unsigned(i + 1)]) >> RANK_SHIFT)


@inlined
def sweep_sum(
    stream: Array,
    start: int,
    last: int,
    bar: float,
    n: float,
    n_left: float,
    d: float,
    mean: float,
    row_weight: Array,
    row_amount: Array,
    by_class: bool,
) -> tuple[int, float, float]:
    """For squared error, one sum is enough: d = Σ w·(y − mean) on the left.

    The gain × n is d²·n / (n_left·n_right). With `by_class`, y is the class, 0 or 1, and the
    Gini gain is twice that. `bar` is already divided by these factors. Returns (i, n_left, d).
    """
    for i in range(start, last):
        key = stream[unsigned(i)]
        w = row_weight[key & ROW_MASK] if len(row_weight) else 1.0
        n_left += w
        d += w * (((key >> CLASS_SHIFT) & 1) - mean) if by_class else row_amount[key & ROW_MASK]
        if (d * d > bar * n_left * (n - n_left)) & differs(stream, i):
            return i, n_left, d
    return last, n_left, d


@inlined
def sweep_gini(
    stream: Array,
    start: int,
    last: int,
    bar: float,
    n: float,
    n_left: float,
    a: float,
    b: float,
    left: Array,
    total: Array,
    row_weight: Array,
) -> tuple[int, float, float, float]:
    """a and b are Σ c² on the left and the right, and `bar` is for a/n_left + b/n_right."""
    for i in range(start, last):
        key = stream[unsigned(i)]
        c = (key >> CLASS_SHIFT) & CLASS_MASK
        w = row_weight[key & ROW_MASK] if len(row_weight) else 1.0
        n_left += w
        count = left[c]
        left[c] = count + w
        a += w * (count + count + w)
        b -= w * (2.0 * (total[c] - count) - w)
        n_right = n - n_left
        if (a * n_right + b * n_left > bar * n_left * n_right) & differs(stream, i):
            return i, n_left, a, b
    return last, n_left, a, b


@inlined
def sweep_entropy(
    stream: Array,
    start: int,
    last: int,
    bar: float,
    n: float,
    n_left: float,
    a: float,
    left: Array,
    total: Array,
    terms: Array,
    row_weight: Array,
    table: Array,
    commonest: int,
) -> tuple[int, float, float, float]:
    """a is the sum of `terms`, each class's c·log₂ c on both sides. Returns the purity too.

    With whole weights, `table` has n·log₂ n ready for every n. Otherwise logarithms are the cost,
    and most can be spared. Moving weight w of a class raises the purity by at most
    w·log₂(n_right / its weight on the right), and log₂ x ≤ (x − 1)/ln 2. For the `commonest`
    class that is little, so its rows pass unmeasured until they could have reached the bar.
    """
    after, room, passed = 0.0, 0.0, False
    for i in range(start, last):
        key = stream[unsigned(i)]
        c = (key >> CLASS_SHIFT) & CLASS_MASK
        w = row_weight[key & ROW_MASK] if len(row_weight) else 1.0
        left[c] += w
        n_left += w
        if len(table) == 0:
            if c == commonest and total[c] - left[c] > 1e-6 * n:
                room -= w * 1.443 * ((n - n_left + w) / (total[c] - left[c]) - 1.0)
                if room > 0.0:
                    passed = True
                    continue
            elif passed:
                a += renewed(terms, commonest, left, total, table)
            passed = False
        a += renewed(terms, c, left, total, table)
        after = a - both_sides(n_left, n, table)
        room = bar - after
        if (after > bar) & differs(stream, i):
            return i, n_left, a, after
    return last, n_left, a, after


@inlined
def renewed(terms: Array, c: int, left: Array, total: Array, table: Array) -> float:
    """Brings a class's term up to date, and returns the change."""
    old, terms[c] = terms[c], both_sides(left[c], total[c], table)
    return float(terms[c] - old)


@inlined
def both_sides(part: float, whole: float, table: Array) -> float:
    if len(table):
        return float(table[unsigned(int(part))] + table[unsigned(int(whole - part))])
    return x_log_x(part) + x_log_x(whole - part)
