"""The formulas of growing, each in symbols and with a node's numbers in it."""

from collections.abc import Sequence

from chalklearn.language import Number, Value, amount, quantity, score
from chalklearn.trees.kernels import layout as k
from chalklearn.trees.recording import Candidate, Part, Trial
from chalklearn.working import Formula
from chalklearn.working.maths import (
    MOST_TERMS,
    Expr,
    added,
    call,
    frac,
    group,
    log2,
    op,
    row,
    sigma,
    size,
    sub,
    sup,
    var,
)

D, V, K, A = var("D"), var("v"), var("k"), var("a")
KNOWN = sub(D, var("a"))  # the rows that have a value of a
MINUS, TIMES = op("−"), op("×")


def measure(criterion: int, value: float, apart: Sequence[float] = ()) -> Number:
    """A squared error is in the user's units, so it keeps significant digits, not decimals."""
    return quantity(value, apart) if criterion == k.SQUARED else score(value, apart)


def impurity(
    id: str, criterion: int, part: Part, rows: Expr, target: Sequence[float] = ()
) -> Formula:
    """`target` has the values of a regression node whose rows all weigh 1."""
    total = amount(part.weight)
    shares = [frac(amount(float(count)), total) for count in part.value if count > 0]
    p = sub(var("p"), K)
    if criterion == k.ENTROPY:
        symbols = row(MINUS, sigma(K, p, log2(p)))
        numbers = row(MINUS, group(added([row(share, log2(share)) for share in shares])))
        return Formula(id, call("Ent", rows), symbols, numbers, score(part.impurity))
    if criterion == k.GINI:
        squares = [sup(group(share), 2) for share in shares]
        symbols, numbers = row(1, MINUS, sigma(K, sup(p, 2))), row(1, MINUS, group(added(squares)))
        return Formula(id, call("Gini", rows), symbols, numbers, score(part.impurity))
    symbols = sigma(var("i"), sup(group(sub(var("y"), var("i")), MINUS, var("ȳ")), 2))
    mean = float(part.value[0])
    sign, shift = MINUS if mean >= 0 else op("+"), abs(mean)
    squares = [sup(group(float(y), sign, shift), 2) for y in target[: MOST_TERMS + 1]]
    sse = part.impurity * part.weight
    return Formula(id, call("SSE", rows), symbols, added(squares) if squares else None, sse)


def gain(
    id: str, name: str, node: Part, known: Part | None, trial: Trial, result: Value
) -> Formula:
    """With fractional rows, the drop is measured on the known rows, and scaled by their share."""
    rows, measured = (KNOWN, known) if known else (D, node)
    branch = sup(D, V)
    symbols = row(
        call("Ent", rows), MINUS, sigma(V, frac(size(branch), size(rows)), call("Ent", branch))
    )
    numbers = row(score(measured.impurity), MINUS, group(_weighted(trial, measured)))
    if known:
        symbols = row(frac(size(rows), size(D)), TIMES, group(symbols))
        numbers = row(frac(amount(known.weight), amount(node.weight)), TIMES, group(numbers))
    return Formula(id, call("Gain", D, name), symbols, numbers, result)


def gini_index(id: str, name: str, node: Part, trial: Trial, result: Value) -> Formula:
    symbols = sigma(V, frac(size(sup(D, V)), size(D)), call("Gini", sup(D, V)))
    return Formula(id, call("Gini", D, name), symbols, _weighted(trial, node), result)


def squared_loss(id: str, name: str, trial: Trial, result: Value) -> Formula:
    symbols = added([call("SSE", sup(D, v)) for v in (1, 2)])
    numbers = added([part.impurity * part.weight for part in trial.branches])
    return Formula(id, call("SSE", D, name), symbols, numbers, result)


def penalised_gain(id: str, name: str, node: Part, found: Candidate, raw: Value) -> Formula:
    symbols = row(call("Gain", D, name), MINUS, frac(log2(var("T")), size(D)))
    numbers = row(raw, MINUS, frac(log2(int(found.fields[k.N_CUTS])), amount(node.weight)))
    return Formula(id, call("Gain′", D, name), symbols, numbers, score(found.fields[k.GAIN]))


def split_information(id: str, name: str, node: Part, found: Candidate, trial: Trial) -> Formula:
    weights = [part.weight for part in trial.branches]
    weights += [node.weight - found.known.weight] if found.known else []
    shares = [frac(amount(weight), amount(node.weight)) for weight in weights]
    share = frac(size(sup(D, V)), size(D))
    numbers = row(MINUS, group(added([row(part, log2(part)) for part in shares])))
    symbols = row(MINUS, sigma(V, share, log2(share)))
    return Formula(id, call("IV", name), symbols, numbers, score(found.fields[k.SPLIT_INFO]))


def gain_ratio(id: str, name: str, penalised: bool, parts: Sequence[Value]) -> Formula:
    """`parts` are the gain, the split information and their ratio."""
    symbols = frac(call("Gain′" if penalised else "Gain", D, name), call("IV", name))
    return Formula(id, call("GainRatio", D, name), symbols, frac(parts[0], parts[1]), parts[2])


def average_gain(id: str, label: Value, gains: Sequence[Value], average: float) -> Formula:
    symbols = frac(sigma(A, call("Gain", D, A)), var("m"))
    return Formula(id, label, symbols, frac(added(gains), len(gains)), score(average))


def _weighted(trial: Trial, whole: Part) -> Expr:
    total = amount(whole.weight)
    return added(
        [row(frac(amount(p.weight), total), TIMES, score(p.impurity)) for p in trial.branches]
    )
