"""FOIL gain, a rule's worth and description length, each with its numbers put in."""

from chalklearn.language import Value, amount, score
from chalklearn.symbolic.rules.examples import Tally
from chalklearn.symbolic.rules.growing import Step
from chalklearn.symbolic.rules.lengths import REDUNDANCY, Length, rule_bits
from chalklearn.working import Formula
from chalklearn.working.maths import Expr, call, frac, group, joined, log2, name, op, row, sub, var

MINUS, PLUS, TIMES = op("−"), op("+"), op("×")
p, n, P, N, k, m = map(var, "pnPNkm")
RULE, RULES, EXCEPTIONS = (sub(var("L"), name(word)) for word in ("r", "R", "E"))


def gain(id: str, step: Step) -> Formula:
    def written(p: Expr, n: Expr, P: Expr, N: Expr) -> Expr:
        after, before = (log2(frac(a, row(a, PLUS, b))) for a, b in ((p, n), (P, N)))
        return row(p, TIMES, group(after, MINUS, before))

    numbers = written(*map(amount, (*step.choice.covered, *step.before)))
    return Formula(id, name("Gain"), written(p, n, P, N), numbers, score(step.choice.gain))


def worth(id: str, covered: Tally, result: float) -> Formula:
    def written(p: Expr, n: Expr) -> Expr:
        return frac(row(p, MINUS, n), row(p, PLUS, n, PLUS, 2))

    return Formula(id, var("v"), written(p, n), written(*map(amount, covered)), score(result))


def subset(id: str) -> Formula:
    a, b = var("a"), var("b")
    terms = [row(part, log2(frac(row(a, PLUS, b), part))) for part in (a, b)]
    return Formula(id, call("S", a, b), joined("+", terms), None, None)


def _subset_terms(*parts: float) -> list[Expr]:
    """S with its numbers put in. It is 0 where either part is."""
    if any(amount(part) == 0 for part in parts):
        return [0]
    total = amount(sum(parts))
    return [row(part, TIMES, log2(frac(total, part))) for part in map(amount, parts)]


def rule_length(id: str, conditions: int, possible: int) -> Formula:
    symbols = row(REDUNDANCY, TIMES, group(log2(k), PLUS, call("S", k, row(m, MINUS, k))))
    terms = [log2(conditions), *_subset_terms(conditions, max(possible - conditions, 0))]
    numbers = row(REDUNDANCY, TIMES, group(joined("+", terms)))
    return Formula(id, RULE, symbols, numbers, score(rule_bits(conditions, possible)))


def exceptions_length(id: str, length: Length) -> Formula:
    parts = [call("S", sub(p, name(side)), sub(n, name(side))) for side in ("in", "out")]
    numbers = joined("+", [*_subset_terms(*length.covered), *_subset_terms(*length.left)])
    return Formula(id, EXCEPTIONS, joined("+", parts), numbers, score(length.exceptions))


def total_length(id: str, length: Length) -> Formula:
    parts: list[Value] = [score(length.rules), score(length.exceptions)]
    symbols = row(RULES, PLUS, EXCEPTIONS)
    return Formula(id, var("L"), symbols, joined("+", parts), score(length.bits))
