"""The posterior, and the predictions that follow from it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chalklearn.bayes.linear.evidence import Round, Search, measure, posterior, rounds, second_start
from chalklearn.bayes.linear.problem import Problem
from chalklearn.compute import one_blas_thread
from chalklearn.features.moments import Summary
from chalklearn.features.ranges import Ranges
from chalklearn.features.stored import take
from chalklearn.features.terms import Terms
from chalklearn.language import ChalkError
from chalklearn.table.intake import Array
from chalklearn.table.schema import Schema

BETTER = 0.01  # in the logarithm of the evidence; less is the same peak, reached another way


@dataclass(frozen=True)
class Model:
    """`search` is the one that led to `last`, in so many `steps`."""

    problem: Problem
    search: Search
    last: Round
    steps: int

    @classmethod
    def learn(cls, problem: Problem, search: Search, may_restart: bool) -> "Model":
        def run(search: Search) -> Model:
            *earlier, last = rounds(problem.spectrum, search)
            return cls(problem, search, last, len(earlier))

        with np.errstate(all="ignore"):
            model = run(search)
            if may_restart and (start := second_start(problem.spectrum, search)):
                other = run(start)
                model = other if other.log_evidence > model.log_evidence + BETTER else model
        if not math.isfinite(model.log_evidence):
            raise ChalkError("features.overflow")
        return model

    @property
    def terms(self) -> Terms:
        return self.problem.summary.terms

    @property
    def noise(self) -> float:
        """Its standard deviation, in y's own unit."""
        return self.problem.unit / math.sqrt(self.last.alpha)

    @property
    def log_evidence(self) -> float:
        """Of y in its own unit, so that fits with and without scaling can be compared."""
        problem = self.problem
        return self.last.log_evidence - problem.spectrum.freedom * math.log(problem.unit)

    @cached_property
    def standard(self) -> tuple[Array, Array]:
        """For the weights of Φ: their mean, and a matrix L such that LLᵀ is their covariance."""
        spectrum, directions = self.problem.decomposition
        mean, precision = posterior(spectrum, self.last.alpha, self.last.lambda_)
        with one_blas_thread():
            return directions @ mean, directions / np.sqrt(precision)

    @cached_property
    def weights(self) -> Array:
        """The mean for the summary's terms."""
        weights, top = self.problem.to_terms(self.standard[0]), self.problem.summary.factor[0]
        if self.problem.first:
            weights[0] += top[-1] / top[0]
        return weights

    @cached_property
    def root(self) -> Array:
        """L for the summary's terms. The last column is the doubt about y's own mean."""
        with one_blas_thread():
            root = np.pad(self.problem.to_terms(self.standard[1]), ((0, 0), (0, 1)))
        root[0, -1] = self.problem.counts_intercept * self.noise / self.problem.summary.weight**0.5
        return root

    @cached_property
    def deviations(self) -> Array:
        """Of every term's coefficient, in the user's units."""
        return np.asarray(np.hypot.reduce(self.terms.to_units @ self.root, axis=1, initial=0))

    def mean(self, matrix: Array) -> Array:
        return self.terms.project(matrix, self.weights)

    def doubt(self, matrix: Array) -> Array:
        """The standard deviation of the line itself at each row, without the noise."""
        terms, root, out = self.terms, self.root / self.noise, np.empty(len(matrix))
        for part in terms.stretches(len(matrix)):
            moves = terms.dense(matrix[part]) @ root
            out[part] = np.einsum("ij,ij->i", moves, moves)
        return np.asarray(np.sqrt(out) * self.noise)

    def deviation(self, matrix: Array) -> Array:
        """Of a new row's y."""
        return np.asarray(np.hypot(self.doubt(matrix), self.noise))

    @property
    def freedom(self) -> float:
        """What the weights leave of the rows to measure the noise by. With as many terms as rows,
        the doubt is mostly the prior's, which all the rows measure.
        """
        rows = self.problem.spectrum.freedom
        return max(self.last.spare if len(self.problem.items) < rows else rows, 1.0)

    def multiple(self, confidence: float) -> float:
        """The deviations to each side of an interval. If the noise had to be learned it is itself
        in doubt, and the normal curve becomes Student's t.
        """
        from scipy.special import ndtri, stdtrit

        share, freedom = (1 + confidence) / 2, self.freedom
        return float(stdtrit(freedom, share) if self.search.learns_alpha else ndtri(share))

    def to_arrays(self) -> dict[str, Array]:
        problem, summary = self.problem, self.problem.summary
        found = {
            **{"factor": summary.factor, "count": summary.count, "weight": summary.weight},
            **{"scale": problem.scale, "counts_intercept": problem.counts_intercept},
            **{f"search_{name.rstrip('_')}": v for name, v in self.search._asdict().items()},
            **{"alpha": self.last.alpha, "lambda": self.last.lambda_},
            **{"steps": self.steps, "converged": self.last.is_settled},
        }
        arrays = {name: np.asarray(value) for name, value in found.items()}
        return arrays | summary.terms.to_arrays() | summary.ranges.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], schema: Schema) -> "Model":
        """Raises ValueError or LookupError unless they make a model."""

        def number(name: str, is_positive: bool = False) -> float:
            return float(take(arrays, name, least=math.ulp(0) * is_positive))

        terms, ranges = (
            Terms.from_arrays(schema, arrays),
            Ranges.from_arrays(arrays, len(schema.columns)),
        )
        factor = take(arrays, "factor", len(terms) + 1, len(terms) + 1)
        if terms.left_out or not len(terms) or (terms.has_constant and not factor[0, 0]):
            raise ValueError("the sums do not match the terms")
        summary = Summary(terms, factor, int(number("count", True)), number("weight", True), ranges)
        problem = Problem(summary, bool(number("scale")), bool(number("counts_intercept")))
        search = Search._make(
            kind(number(f"search_{name.rstrip('_')}", name in ("alpha", "lambda_")))
            for name, kind in Search.__annotations__.items()
        )
        last = measure(problem.spectrum, number("alpha", True), number("lambda", True))
        last = last._replace(is_settled=bool(number("converged")))
        return cls(problem, search, last, int(number("steps")))
