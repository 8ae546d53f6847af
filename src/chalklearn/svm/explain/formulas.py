"""The symbols of the working, and the kernel function in symbols and with two rows in it."""

from collections.abc import Sequence

import numpy as np

from chalklearn.language import Number, denoised, quantity
from chalklearn.svm.kernels.tiles import LINEAR, POLY, RBF
from chalklearn.svm.points import Points
from chalklearn.svm.similarity import Similarity
from chalklearn.svm.sums import KernelRows
from chalklearn.table.intake import Array
from chalklearn.working import Formula
from chalklearn.working.maths import (
    Expr,
    added,
    call,
    group,
    norm,
    op,
    row,
    signed,
    sub,
    sup,
    var,
)

NOISE = 1e-9  # the values shown are of the order of 1, and are solved to about 1e-12
X, Y, Z, W, B, I, J = map(var, "xyzwbij")  # noqa: E741
ALPHA, BETA, GAMMA, EPSILON = map(var, "αβγε")
PLUS, MINUS, TIMES, DOT = map(op, "+−×·")


def shown(value: float, scale: float = 1.0) -> Number:
    """`scale` is the size of the numbers that it was computed from."""
    return quantity(denoised(value, NOISE * scale))


def factor(value: float, scale: float = 1.0) -> Expr:
    return signed(shown(value, scale))


def coefficient(index: Expr, is_regression: bool) -> Expr:
    """What multiplies a support vector."""
    return sub(BETA, index) if is_regression else row(sub(ALPHA, index), sub(Y, index))


def kernel_values(similarity: Similarity, rows: Points, centres: Points) -> Array:
    return KernelRows(similarity, centres, np.float64)(rows)[:, : len(centres)]


def kernel_definition(similarity: Similarity) -> Formula:
    dot, distance = row(X, DOT, Z), sup(norm(row(X, MINUS, Z)), 2)
    symbols = _kernel(similarity, dot, distance, [GAMMA], var("c"), var("d"))
    numbers = None if similarity.is_linear else _with_parameters(similarity, dot, distance, [])
    return Formula("model.kernel", call("K", X, Z), symbols, numbers, None)


def kernel_worked(
    id: str, similarity: Similarity, pair: Points, names: tuple[Expr, Expr], value: float
) -> Formula:
    """K for two rows. A categorical column adds 1 to x·z where they agree, and 2 to ‖x − z‖²
    where they differ.
    """
    cells, agree = pair.cells.T.tolist(), (pair.codes[0] == pair.codes[1]).tolist()
    products: list[Expr] = [row(factor(a), TIMES, factor(b)) for a, b in cells]
    squares: list[Expr] = [sup(group(shown(a), MINUS, shown(b)), 2) for a, b in cells]
    dot = added([*products, *map(int, agree)])
    distance = added([*squares, *(0 if same else 2 for same in agree)])
    is_bare = similarity.terms == [(LINEAR, 1)]
    numbers = dot if is_bare else _with_parameters(similarity, group(dot), group(distance), [TIMES])
    x, z = names
    apart = sup(norm(row(x, MINUS, z)), 2)
    symbols = _kernel(similarity, row(x, DOT, z), apart, [GAMMA], var("c"), var("d"))
    return Formula(id, call("K", x, z), symbols, numbers, shown(value, min(pair.norms.max(), 1)))


def _with_parameters(similarity: Similarity, dot: Expr, distance: Expr, times: list[Expr]) -> Expr:
    gamma = [quantity(similarity.gamma), *times] * (similarity.gamma != 1)
    constant = quantity(similarity.coef0)
    return _kernel(similarity, dot, distance, gamma, constant, similarity.degree, times)


def _kernel(
    similarity: Similarity,
    dot: Expr,
    distance: Expr,
    gamma: Sequence[Expr],
    constant: Expr,
    degree: Expr,
    times: Sequence[Expr] = (),
) -> Expr:
    terms: list[Expr] = []
    inner = row(*gamma, dot, *[PLUS, constant] * bool(similarity.coef0))
    for curve, weight in similarity.terms:
        if curve == LINEAR:
            body = dot
        elif curve == RBF:
            body = call("exp", row(MINUS, *gamma, distance))
        else:
            body = sup(group(inner), degree) if curve == POLY else call("tanh", inner)
        terms.append(body if weight == 1 else row(quantity(weight), *times, body))
    return added(terms)
