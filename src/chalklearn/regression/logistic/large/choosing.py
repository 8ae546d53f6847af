"""Whether a table is one for L-BFGS, and a quick proof that it is separated."""

import math
from typing import NamedTuple

import numpy as np

from chalklearn.features.framing import learn_terms, without_constant
from chalklearn.features.listing import MOST_LISTED, MOST_TERMS
from chalklearn.features.terms import MANY_LEVELS, Terms
from chalklearn.language import ChalkError
from chalklearn.regression.logistic.large.trail import LACKS_CLASS, Hold
from chalklearn.regression.logistic.learning import LEAST_STEP, sample_step
from chalklearn.regression.logistic.problem import MOST_CLASSES, MOST_UNKNOWNS, Recipe
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array
from chalklearn.table.rows import Rows

MOST_COEFFICIENTS = 2_000_000  # the memory of the last steps then takes 400 MB
# Seconds, as estimated from the table's shape alone, so that every machine makes the same choice.
QUICK = 0.02  # Newton's method is the more exact, and the plainer to follow
LONG = 2.0  # on a separated table it takes many times this


class Large(NamedTuple):
    terms: Terms
    hold: Hold


class Shape(NamedTuple):
    """Of the `terms`, some are `coded` 0 or 1, and L-BFGS would have some `written` out."""

    rows: int
    classes: int
    terms: int
    coded: int
    written: int

    @classmethod
    def of(cls, rows: int, classes: int, numbers: int, levels: list[int]) -> "Shape":
        """`levels` counts the terms of each column of categories."""
        few = sum(count for count in levels if count < MANY_LEVELS)
        return cls(rows, classes, numbers + sum(levels), sum(levels), min(numbers + few, rows))

    @property
    def newton_seconds(self) -> float:
        unknowns = (self.classes - 1) * self.terms
        if unknowns > MOST_UNKNOWNS or self.classes > MOST_CLASSES or self.terms > MOST_TERMS:
            return math.inf
        hessians = 1.5 if sample_step(self.rows, unknowns) >= LEAST_STEP else 8
        products = hessians * self.rows * unknowns**2 + 3 * unknowns**3
        return products / 3e10 + self.rows * self.coded * 2.5e-8

    @property
    def lbfgs_seconds(self) -> float:
        steps, equations = (40, 1) if self.classes == 2 else (200, self.classes)
        each_row = 10 + self.written / 2 + equations * (3 + self.written / 10)
        unknowns = equations * min(self.terms, self.rows)
        return steps * (2e5 + self.rows * each_row + 60 * unknowns) / 1e9

    def suits_newton(self, recipe: Recipe) -> bool:
        if recipe.solver != "auto":
            return recipe.solver == "newton"
        patience = LONG if math.isinf(recipe.C) else max(QUICK, self.lbfgs_seconds)
        return self.newton_seconds < patience


def choose(heading: Heading, rows: Rows, recipe: Recipe) -> Large | None:
    """None for Newton's method. Only that gives standard errors, so a fit with no penalty leaves it
    only if it is beyond its limits, or long and bound to end in separation.
    """
    sizes, counts = (len(rows.target), len(recipe.factors)), heading.schema.category_counts
    levels = counts[counts > 0].tolist()
    if Shape.of(*sizes, 1 + len(counts) - len(levels), levels).suits_newton(recipe):
        return None  # even if the rows have every category that the columns declare
    terms = learn_terms(heading.schema, rows.matrix, rows.weight, 1, MOST_LISTED)
    terms = terms if recipe.intercept else without_constant(terms)
    levels = np.bincount(terms.every.columns[terms.every.codes >= 0]).tolist()
    shape = Shape.of(*sizes, len(terms) - sum(levels), levels)
    if shape.suits_newton(recipe):
        return None
    if (count := (shape.classes - 1) * shape.terms) > MOST_COEFFICIENTS:
        facts = {"classes": shape.classes, "count": count, "limit": MOST_COEFFICIENTS}
        raise ChalkError("regression.logistic_far_too_large", **facts)
    if math.isfinite(recipe.C):
        return Large(terms, Hold())
    hold = _lacking(terms, rows, shape.classes)
    is_bound = recipe.solver == "lbfgs" or math.isinf(shape.newton_seconds)
    return Large(terms, hold) if is_bound or hold.reason or shape.terms > shape.rows else None


def _lacking(terms: Terms, rows: Rows, classes: int) -> Hold:
    """If no row of a category is of some class, lowering that class's score for that category makes
    those rows surer and changes no other. So it is with a column of one sign, where it is not 0.
    """
    matrix, target = rows.matrix, rows.target.astype(np.int64)
    for j, column in enumerate(terms.schema.columns):
        if column.kind == "categorical":
            codes = np.fmin(matrix[:, j], len(column.categories)).astype(np.int64)
            is_seen = np.bincount(codes) > 0  # far more may be declared
            seen, ranks = np.flatnonzero(is_seen), is_seen.cumsum() - 1
            counts = np.bincount(ranks[codes] * classes + target, minlength=len(seen) * classes)
            is_absent = counts.reshape(-1, classes) == 0
            if terms.reference[j] >= 0 and not terms.has_constant:  # its score may not be free
                is_absent[seen == terms.reference[j]] = False
            for rank, k in np.argwhere(is_absent)[:1].tolist():
                return Hold(LACKS_CLASS, j, int(seen[rank]), k)
    columns = terms.numbers[1]
    low, high = matrix.min(axis=0)[columns], matrix.max(axis=0)[columns]
    columns = columns[(low == 0) != (high == 0)]
    is_used: Array = matrix[:, columns] != 0
    for k in range(classes * bool(len(columns))):
        for j in columns[~is_used[target == k].any(axis=0)][:1].tolist():
            return Hold(LACKS_CLASS, j, -1, k)
    return Hold()
