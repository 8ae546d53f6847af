"""The formula for a leaf's estimated errors in C4.5's pruning."""

from chalklearn.language import amount, score
from chalklearn.trees.error_based import ErrorBased
from chalklearn.trees.kernels import raising as log
from chalklearn.trees.kernels.layout import Array
from chalklearn.working import Formula
from chalklearn.working.maths import Expr, frac, group, name, op, row, sqrt, sub, sup, var

PLUS, MINUS, TIMES = op("+"), op("−"), op("×")


def estimate_formula(id: str, node: int, entry: Array, stage: ErrorBased) -> Formula:
    weight, errors = float(entry[log.WEIGHT]), float(entry[log.ERRORS])
    n, e = amount(weight), amount(errors)
    symbols: Expr = None
    numbers: Expr = None
    if e == 0:
        symbols, numbers = _no_errors(var("N"), name("CF")), _no_errors(n, stage.confidence)
    elif 1 <= errors < weight - 0.5:
        symbols = _wilson(var("N"), var("f"), var("z"))
        numbers = _wilson(n, score((errors + 0.5) / weight), score(stage.z))
    label = row(sub(name("U"), node), group(n, op(","), e))
    return Formula(id, label, symbols, numbers, score(entry[log.AS_LEAF]))


def _no_errors(n: Expr, confidence: Expr) -> Expr:
    return row(n, TIMES, group(1, MINUS, sup(confidence, row(1, op("/"), n))))


def _wilson(n: Expr, f: Expr, z: Expr) -> Expr:
    z2 = sup(z, 2)
    variance = frac(row(f, TIMES, group(1, MINUS, f)), n)
    spread = sqrt(variance, PLUS, frac(z2, row(4, TIMES, sup(n, 2))))
    top = row(f, PLUS, frac(z2, row(2, TIMES, n)), PLUS, z, TIMES, spread)
    return row(n, TIMES, frac(top, row(1, PLUS, frac(z2, n))))
