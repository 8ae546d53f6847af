"""Which of the candidates to report: one form for a set of columns, and none that others imply."""

from collections.abc import Iterable, Mapping, Sequence
from math import log
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from chalklearn.discovery.laws.fitting import EXACT
from chalklearn.discovery.laws.lines import MOST_POWER
from chalklearn.discovery.laws.settling import Candidate
from chalklearn.table.intake import Array

BENT_PRICE = 1.0  # some power plus a constant fits any gentle curve, so it must be e times closer
Verdict = Literal["law", "loose", "chance", "form", "implied"]


class Judged(NamedTuple):
    candidate: Candidate
    verdict: Verdict


def judge(
    candidates: Iterable[Candidate], cells: Mapping[str, Array], min_r2: float, significance: float
) -> list[Judged]:
    """Every candidate with its verdict, the closest fit first."""
    sizes = {name: float(np.log(np.abs(x[np.abs(x) > 0])).mean()) for name, x in cells.items()}
    judged: list[Judged] = []
    forms: dict[frozenset[str], Candidate] = {}
    for candidate in sorted(candidates, key=lambda each: _cost(each, sizes)):
        if not candidate.law.r2 >= min_r2:
            judged.append(Judged(candidate, "loose"))
        elif candidate.chance > log(significance):
            judged.append(Judged(candidate, "chance"))
        elif forms.setdefault(frozenset(candidate.law.columns), candidate) is not candidate:
            judged.append(Judged(candidate, "form"))
    place = {name: j for j, name in enumerate(cells)}

    def rank(candidate: Candidate) -> tuple[float, int, int, list[int]]:
        law = candidate.law
        # Of exact laws that say the same, the one with the plainest numbers is kept.
        numbers = [n for term in law.terms for n in (term.coefficient, *term.powers.values())]
        odd = sum(abs(number) != 1 for number in numbers) + bool(law.intercept)
        gap = 0.0 if candidate.is_exact else 1 - law.r2
        return gap, len(law.columns), odd, sorted(place[name] for name in law.columns)

    kept: list[set[str]] = []
    for candidate in sorted(forms.values(), key=rank):
        columns = set(candidate.law.columns)
        is_partial = any(_completes(other, candidate) for other in forms.values())
        is_new = not (is_partial or follows(columns, kept))
        kept += [columns] * is_new
        judged.append(Judged(candidate, "law" if is_new else "implied"))
    return sorted(judged, key=lambda each: rank(each.candidate))


def follows(columns: set[str], laws: Sequence[set[str]]) -> bool:
    """Whether the laws already tie these columns together, or one of them says more.

    Each equation can eliminate one column. If the laws cannot each be given a column of their own
    outside these, then eliminating all that can be leaves an equation among these alone.
    """
    if any(columns <= law for law in laws):
        return True
    outside = sorted(set().union(*laws) - columns)
    if not outside:
        return bool(laws)
    graph = csr_array([[int(name in law) for name in outside] for law in laws])
    return bool((maximum_bipartite_matching(graph, "column") < 0).any())


def _completes(longer: Candidate, shorter: Candidate) -> bool:
    """Whether a further column explains the outliers: total = price + a fee that is mostly 0."""
    a, b = longer.law, shorter.law
    has_fewer = 2 * len(a.outliers) * b.rows < len(b.outliers) * a.rows
    return has_fewer and set(b.columns) < set(a.columns)


def _cost(candidate: Candidate, sizes: Mapping[str, float]) -> tuple[float, int]:
    """Per row, the logarithm of the error, plus a price for each outlier and fitted number.

    R² would not do, as one form has it in logarithms and another for a different column. So the
    error is divided by how fast the equation changes with its columns, at their typical `sizes`
    (mean logarithms).
    """
    law = candidate.law
    free = sum(not choice.is_simple for choice in candidate.choices) + bool(law.intercept)
    free += sum(abs(p) > MOST_POWER for term in law.terms for p in term.powers.values())
    if candidate.is_exact:
        return -1e9 + len(law.outliers), free
    rates = [-sizes[law.target] * law.is_log]
    for term in law.terms:
        level = log(abs(term.coefficient)) + sum(p * sizes[n] for n, p in term.powers.items())
        rates += [log(abs(p)) - sizes[n] + level * (not law.is_log) for n, p in term.powers.items()]
    outliers = len(law.outliers) * (1 - log(max(1 - law.r2, EXACT)) / 2)
    price = (outliers + free * max(log(law.rows), 4) / 2) / law.rows + 0.01 * free
    price += BENT_PRICE * bool(candidate.lines and law.intercept)
    return log(law.error) - sum(rates) / len(rates) + price, free
