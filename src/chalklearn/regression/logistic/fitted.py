"""What a fit leaves behind, and its arrays for the model file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from scipy.special import chdtrc

from chalklearn.estimator import Heading
from chalklearn.features.ranges import Ranges
from chalklearn.features.terms import Terms
from chalklearn.language import to_words
from chalklearn.regression.inference import Inference
from chalklearn.regression.logistic.learning import Course
from chalklearn.regression.logistic.newton import solve
from chalklearn.regression.logistic.problem import Recipe
from chalklearn.regression.logistic.verdict import Verdict, free_coefficients
from chalklearn.table.intake import Array


@dataclass(frozen=True)
class Fitted:
    """`weights` is (classes − 1) × kept terms: the log-odds of each of `recipe.others` against the
    reference. `errors` is the same for every term, in the user's units, or NaN.
    `totals` has each class's weight, and `verdict` is None unless the data are separated.
    """

    recipe: Recipe
    terms: Terms
    ranges: Ranges
    verdict: Verdict | None
    weights: Array
    errors: Array
    totals: Array
    log_likelihood: float
    steps: int
    converged: bool

    @classmethod
    def of(cls, course: Course, totals: Array) -> "Fitted":
        problem, newton = course.last.problem, course.last.newton
        recipe, summary, theta = problem.recipe, problem.summary, newton.theta
        penalty = 0.0 if newton.penalty is None else float(theta @ newton.penalty @ theta) / 2
        verdict = Verdict.of(course) if course.separation else None
        errors = np.full((len(recipe.others), len(summary.terms.every)), np.nan)
        is_plain = math.isinf(recipe.C) and (recipe.factors == 1).all() and newton.converged
        if is_plain and not (course.separation and course.separation.is_complete):
            errors = _errors(course)
        found = problem.weights(theta), errors, totals * recipe.factors, penalty - newton.loss
        ending = len(course.first.newton.steps), newton.converged
        return cls(recipe, summary.terms, summary.ranges, verdict, *found, *ending)

    @property
    def C(self) -> float:
        return self.verdict.C if self.verdict else self.recipe.C

    @property
    def inference(self) -> Inference:
        return Inference(self.weights @ self.terms.to_units.T, self.errors, None)

    @property
    def null_log_likelihood(self) -> float:
        """Of the model that gives every row the classes' shares."""
        return float(self.totals @ np.log(self.totals / self.totals.sum()))

    @property
    def pseudo_r2(self) -> float:
        return 1 - self.log_likelihood / self.null_log_likelihood

    @property
    def ratio_test(self) -> tuple[float, int, float]:
        """χ², its degrees of freedom and p, which is NaN where the test does not hold."""
        statistic = max(2 * (self.log_likelihood - self.null_log_likelihood), 0.0)
        freedom = len(self.weights) * (len(self.terms) - self.terms.has_constant)
        holds = self.terms.has_constant and not self.verdict and np.isfinite(self.errors).any()
        return (
            statistic,
            freedom,
            float(chdtrc(freedom, statistic)) if holds and freedom else np.nan,
        )

    def summary(self, heading: Heading, confidence: float) -> dict[str, Any]:
        names = [to_words(self.terms.name(term), "en") for term in self.terms.every]
        equations = zip(self.recipe.others, self.inference.estimates, self.errors, strict=True)
        statistic, freedom, p = self.ratio_test
        return {
            "reference": to_words(heading.labels[self.recipe.reference], "en"),
            "terms": [
                {"class": to_words(heading.labels[k], "en")} | record
                for k, estimates, errors in equations
                for record in Inference(estimates, errors, None).records(names, confidence)
            ],
            "log_likelihood": self.log_likelihood,
            "null_log_likelihood": self.null_log_likelihood,
            "pseudo_r2": self.pseudo_r2,
            "lr": statistic,
            "lr_freedom": freedom,
            "lr_p": None if math.isnan(p) else p,
            "separated": self.verdict is not None,
        }

    def scores(self, matrix: Array) -> Array:
        """Rows × classes, with 0 for the reference."""
        scores = np.zeros((len(matrix), len(self.totals)))
        scores[:, self.recipe.others] = self.terms.project(matrix, self.weights.T)
        return np.nan_to_num(scores, copy=False, posinf=1e300, neginf=-1e300)

    def winners(self, scores: Array, heading: Heading) -> Array:
        """The class of the highest score; of equals, the first in the order of ties."""
        assert heading.classes
        order = heading.classes.order
        return order[scores[:, order].argmax(axis=1)]

    def to_arrays(self) -> dict[str, Array]:
        facts = {field.name: getattr(self, field.name) for field in fields(self)[4:]}
        facts |= self.recipe._asdict()
        if self.verdict:
            facts |= {f"separated_{name}": v for name, v in self.verdict._asdict().items()}
        arrays = {name: np.asarray(value) for name, value in facts.items()}
        return arrays | self.terms.to_arrays() | self.ranges.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], heading: Heading) -> "Fitted":
        terms, classes = Terms.from_arrays(heading.schema, arrays), len(heading.labels)
        ranges = Ranges.from_arrays(arrays, len(heading.schema.columns))
        weights = arrays["weights"].astype(np.float64).reshape(classes - 1, len(terms))
        errors = arrays["errors"].astype(np.float64).reshape(classes - 1, len(terms.every))
        totals, factors = (
            arrays[n].astype(np.float64).reshape(classes) for n in ("totals", "factors")
        )
        C, tol, log_likelihood = (float(arrays[n]) for n in ("C", "tol", "log_likelihood"))
        most, reference, steps = (int(arrays[n]) for n in ("max_iter", "reference", "steps"))
        intercept, scale, converged = (bool(arrays[n]) for n in ("intercept", "scale", "converged"))
        positive = np.r_[totals, factors, tol, most]
        is_finite = np.isfinite(np.r_[weights.ravel(), positive, log_likelihood]).all()
        if not (is_finite and positive.min() > 0 and C > 0 and 0 <= reference < classes):
            raise ValueError("the coefficients do not make a model")
        recipe = Recipe(C, intercept, scale, tol, most, reference, factors)
        verdict = None
        if "separated_C" in arrays:
            verdict = Verdict.from_arrays(arrays, classes, len(terms.every))
        found = weights, errors, totals, log_likelihood, steps, converged
        return cls(recipe, terms, ranges, verdict, *found)


def _errors(course: Course) -> Array:
    """The roots of the diagonal of H⁻¹, in the user's units.

    Along the free directions of separated data H is flat. Any curvature may stand in there, since
    the coefficients that keep an error do not move along them.
    """
    problem, hessian = course.first.problem, course.first.newton.hessian
    change, size = problem.summary.terms.to_units @ problem.mix, len(problem.mix)
    if course.separation:
        free = course.separation.free
        hessian = hessian + free @ free.T * hessian.diagonal().mean()
    covariance = solve(hessian, np.eye(len(hessian)))
    own = [covariance[at : at + size, at : at + size] for at in range(0, len(hessian), size)]
    lengths = np.abs(change).max(axis=1)  # taken out, so that no square overflows
    change = change / np.where(lengths > 0, lengths, np.nan)[:, None]
    errors = np.sqrt(np.abs([(change @ block * change).sum(axis=1) for block in own])) * lengths
    if course.separation:
        errors[free_coefficients(problem, course.separation)] = np.nan
    return errors
