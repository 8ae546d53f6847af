"""From columns that belong together to a law: its left side, its form and its numbers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import log

import numpy as np

from chalklearn.discovery.laws import simplifying
from chalklearn.discovery.laws.chance import chance
from chalklearn.discovery.laws.fitting import EXACT, Fit, Space, fit, most_outliers
from chalklearn.discovery.laws.law import Law, Powers, Term, product
from chalklearn.discovery.laws.lines import SCALES, Line, by_ratios, by_scanning
from chalklearn.discovery.laws.searching import Search
from chalklearn.discovery.laws.simplifying import CONSTANT, Choice, Equation, Trial
from chalklearn.table.intake import Array

TIGHT = 0.01  # unexplained; a law this tight can be solved for any of its columns without bias
MOST_TERM_COLUMNS = 5


@dataclass(frozen=True)
class Candidate:
    """A law with its evidence. A row that misses by more than `cut` breaks it.

    `needs` has the R² that is left without each column, and `chance` is a logarithm.
    """

    law: Law
    cut: float
    chance: float
    choices: Sequence[Choice]
    needs: dict[str, float] = field(default_factory=dict)
    trials: Sequence[Trial] = ()
    lines: Sequence[Line] = ()

    @property
    def is_exact(self) -> bool:
        return 1 - self.law.r2 <= 2 * EXACT


@dataclass(frozen=True)
class Settler:
    """`matrix` has the rows that are searched, and `target` the column that must be on the left."""

    matrix: Array
    names: list[str]
    target: int | None

    @property
    def cells(self) -> dict[str, Array]:
        return dict(zip(self.names, self.matrix.T, strict=True))

    def candidates(self, search: Search, found: Fit) -> Iterator[Candidate]:
        settle = self._product if search.space.is_log else self._sum
        for left in self._left_sides(found):
            turned = search.fit(left, tuple(j for j in found.columns if j != left))
            lean = search.pruned(turned)  # a column may have been needed only for another left side
            if lean is not turned and self.target is None:
                break
            if lean and (candidate := self._checked(settle(search.space, lean))):
                yield candidate
                if candidate.is_exact:
                    return
                break
        if search.space.is_log and len(found.columns) <= MOST_TERM_COLUMNS:
            yield from filter(None, [self._hinted(search.space, found)])

    def scanned(self, space: Space, most_columns: int) -> Iterator[Candidate]:
        """The straight lines in short terms, which need no hint. `space` is not of logarithms."""
        for left, lines in by_scanning(self.matrix, space, self.names, most_columns - 1).items():
            if self.target in (None, left):
                yield from filter(None, [self._line(left, lines[0].powers, lines)])

    def _left_sides(self, found: Fit) -> list[int]:
        """Best first: the later of two columns; the one that stands alone, as a total does; or
        else the one that the others explain best.
        """
        if self.target is not None:
            return [self.target]
        if len(found.others) == 1:
            return sorted(found.columns, reverse=True)
        signs, order = np.sign([*found.slopes, -1]), []
        for j, sign, gap in zip(found.columns, signs, self._gaps(found), strict=True):
            order.append((not (np.sum(signs == sign) == 1 and gap < TIGHT), gap, j))
        return [j for *_, j in sorted(order)]

    def _gaps(self, found: Fit) -> Array:
        """The share of each column's variance that the law misses, if solved for that column."""
        sizes = np.abs([*found.slopes, 1]) * found.spreads
        return found.unexplained * (sizes[-1] / np.maximum(sizes, 1e-100)) ** 2

    def _evidence(self, space: Space, found: Fit) -> tuple[float, float, dict[str, float]]:
        names = [self.names[j] for j in found.others]
        luck = chance(found, space, self.matrix[:, found.columns], len(self.names))
        needs = dict(zip(names, np.maximum(1 - found.without, 0).tolist(), strict=True))
        return found.cut * space.scale[found.target], luck, needs

    def _sum(self, space: Space, found: Fit) -> Candidate:
        block = self.matrix[:, found.columns][found.rows]
        equation = Equation(block[:, :-1], block[:, -1])
        simplifying.settle_sum(equation)
        cut, luck, needs = self._evidence(space, found)
        terms = tuple(Term(b, {name: 1.0}) for name, b in zip(needs, equation.slopes, strict=True))
        law = Law(self.names[found.target], terms, equation.choices[CONSTANT].chosen, False)
        return Candidate(law, cut, luck, list(equation.choices.values()), needs)

    def _product(self, space: Space, found: Fit) -> Candidate | None:
        """It is fitted to sizes. Signs then have to agree, which `measured` checks."""
        block = self.matrix[:, found.columns][found.rows]
        logs = np.log(np.abs(block))
        equation = Equation(logs[:, :-1], logs[:, -1])
        order = np.argsort(-found.without, kind="stable").tolist()
        trials, factor = simplifying.settle_product(equation, order)
        signs = np.sign(block[:, :-1]) ** equation.slopes
        if np.isnan(signs).any():  # a root of a negative number
            return None
        sign = 1 if signs.prod(axis=1) @ np.sign(block[:, -1]) >= 0 else -1
        cut, luck, needs = self._evidence(space, found)
        term = Term(sign * factor.chosen, dict(zip(needs, equation.slopes, strict=True)))
        law = Law(self.names[found.target], (term,), 0.0, True)
        return Candidate(law, cut, luck, [*map(equation.choices.get, order), factor], needs, trials)  # type: ignore[list-item]

    def _hinted(self, space: Space, found: Fit) -> Candidate | None:
        """The closest straight line of one of the columns in a simple term of the others."""
        names = [self.names[j] for j in found.columns]
        slopes = np.array([*found.slopes, -1]) / space.scale[list(found.columns)]
        exponents = sorted(zip(found.columns, names, slopes.tolist(), strict=True))
        rows = found.rows[space.is_tame(found.rows, found.columns)]
        cells = {name: self.matrix[rows, j] for j, name, _ in exponents}
        tried = {
            left: list(by_ratios(cells[name], {n: e for _, n, e in exponents if n != name}, cells))
            for left, name, _ in reversed(exponents)
            if self.target in (None, left)
        }
        scored = [(line, left) for left, lines in tried.items() for line in lines]
        if not scored:
            return None
        best, left = max(scored, key=lambda pair: round(pair[0].r2, 12))
        return self._line(left, best.powers, tried[left])

    def _line(self, left: int, powers: Powers, tried: list[Line]) -> Candidate | None:
        pair = np.column_stack([product(powers, self.cells), self.matrix[:, left]])
        plane = Space.of(pair, False)
        if not (straight := fit(plane, 1, (0,))):
            return None
        equation = Equation(pair[straight.rows, :1], pair[straight.rows, 1])
        simplifying.settle_sum(equation)
        term = Term(equation.slopes[0], powers)
        law = Law(self.names[left], (term,), equation.choices[CONSTANT].chosen, False)
        columns = self.matrix[:, [self.names.index(name) for name in law.columns]]
        tries = log(len(SCALES) * len(law.columns))
        luck = min(chance(straight, plane, columns, len(self.names)) + tries, 0)
        choices = list(equation.choices.values())
        return self._checked(
            Candidate(law, straight.cut * plane.scale[1], luck, choices, lines=tried)
        )

    def _checked(self, candidate: Candidate | None) -> Candidate | None:
        return candidate and measured(candidate, self.cells)


def measured(candidate: Candidate, cells: dict[str, Array], slack: float = 1) -> Candidate | None:
    """With the law's scores on these rows, as it is printed. None if too many rows break it."""
    law = candidate.law
    if not all(term.coefficient and all(term.powers.values()) for term in law.terms):
        return None
    actual, predicted = cells[law.target], law.apply(cells)
    rows = np.flatnonzero(~np.isnan(actual + predicted))
    actual, predicted = actual[rows], predicted[rows]
    if law.is_log:
        is_zero = (actual == 0) & (predicted == 0)
        y, miss = np.log(np.abs(actual)), np.where(is_zero, 0, np.log(actual / predicted))
    else:
        y, miss = actual, actual - predicted
    # Simpler numbers moved the line a little, and no row is an outlier just for that.
    is_kept = np.isfinite(miss) & (np.abs(miss) <= 1.25 * candidate.cut)
    y, miss = y[is_kept & np.isfinite(y)], miss[is_kept & np.isfinite(y)]
    if len(np.unique(y[:10_000])) < 3 or np.sum(~is_kept) > slack * most_outliers(len(rows)):
        return None
    unit = np.abs(y).max()
    error = float(np.sqrt(np.mean((miss / unit) ** 2)))
    r2 = float(1 - error**2 / np.var(y / unit))
    scores = {"r2": r2, "error": float(error * unit), "rows": len(rows), "outliers": rows[~is_kept]}
    return replace(candidate, law=replace(law, **scores))  # type: ignore[arg-type]
