"""A fitted curve: what it predicts, how sure it is, and its arrays in a model file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from chalklearn.regression.curve.curve import Curve
from chalklearn.regression.curve.inputs import Inputs
from chalklearn.regression.curve.problem import BLOCK
from chalklearn.regression.curve.solvers import SOLVERS, Settings
from chalklearn.regression.curve.starts import GIVEN, SEARCHED, SOLVED, Start
from chalklearn.regression.inference import Inference
from chalklearn.table.intake import Array
from chalklearn.table.schema import Schema


@dataclass(frozen=True)
class Fitted:
    """At the fitted `theta`, JᵀJ = rootᵀ root. `total` is the SSE of the best constant.

    `weight` is the mean weight of the `rows` that were used, and `gaps` counts those left out.
    """

    curve: Curve
    inputs: Inputs
    start: Start
    settings: Settings
    theta: Array
    root: Array
    sse: float
    total: float
    weight: float
    rows: int
    gaps: int
    steps: int

    @property
    def freedom(self) -> int:
        return self.rows - len(self.theta)

    @property
    def deviation(self) -> float:
        """s, the residual standard deviation."""
        return math.sqrt(self.sse / self.freedom) if self.freedom else math.nan

    @property
    def r2(self) -> float:
        return 1 - self.sse / self.total if self.total else math.nan

    @property
    def spread(self) -> float:
        """The size of the target's changes, or of the curve if there are none."""
        return math.sqrt(self.total) or float(np.abs(self.theta * self.lengths).max())

    @cached_property
    def lengths(self) -> Array:
        return np.hypot.reduce(self.root, axis=0, initial=0.0)

    @cached_property
    def factor(self) -> Array:
        """The covariance s²(JᵀJ)⁻¹ is this times its transpose. A square might underflow."""
        return np.linalg.inv(self.root / self.lengths) / self.lengths[:, None] * self.deviation

    @cached_property
    def inference(self) -> Inference:
        errors = np.hypot.reduce(self.factor, axis=1, initial=0.0)
        return Inference(self.theta, errors, self.freedom)

    def values(self, x: Array) -> Array:
        starts = range(0, x.shape[1], BLOCK)
        return np.hstack([self.curve.value(x[:, at : at + BLOCK], self.theta) for at in starts])

    def curve_errors(self, x: Array) -> Array:
        """The standard error of the curve itself at each row, from its tangent in θ."""
        with np.errstate(all="ignore"):
            return np.linalg.norm(self.factor.T @ self.curve.expand(x, self.theta)[:-1], axis=0)

    def row_errors(self, x: Array) -> Array:
        """The standard error of a new row of the usual weight."""
        return np.hypot(self.curve_errors(x), self.deviation / math.sqrt(self.weight))

    def to_arrays(self) -> dict[str, Array]:
        curve, start, settings = self.curve, self.start, self.settings
        arrays = {
            "formula": curve.text,
            "variables": curve.variables,
            "parameters": curve.parameters,
            "values": self.theta,
            "root": self.root,
            "sums": [self.sse, self.total, self.weight],
            "counts": [self.rows, self.gaps, self.steps, start.tries],
            "start": start.theta,
            "start_sources": start.sources,
            "solver": settings.solver,
            "settings": [settings.max_iter, settings.tol, settings.rate, settings.seed],
        }
        return {name: np.array(value) for name, value in arrays.items()} | self.inputs.to_arrays()

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], schema: Schema) -> "Fitted":
        names = [[str(name) for name in arrays[key]] for key in ("variables", "parameters")]
        try:
            curve = Curve(str(arrays["formula"]), *names)
        except ValueError as error:  # it is the file that is wrong, not something the user typed
            raise ValueError("the formula is damaged") from error
        inputs, size = Inputs.from_arrays(arrays, schema), len(curve.parameters)
        theta, first, sums, root = (
            np.asarray(arrays[key], float) for key in ("values", "start", "sums", "root")
        )
        rows, gaps, steps, tries = map(int, arrays["counts"])
        most, tol, rate, seed = map(float, arrays["settings"])
        settings = Settings(str(arrays["solver"]), int(most), tol, rate, int(seed))
        start = Start(first, arrays["start_sources"], tries)
        sse, total, weight = map(float, sums)
        if not (
            theta.shape == first.shape == start.sources.shape == (size,)
            and root.shape == (size, size)
            and len(inputs.places) == len(curve.variables)
            and all(np.isfinite(array).all() for array in (theta, first, sums, root))
            and root.diagonal().all()
            and np.isin(start.sources, [GIVEN, SOLVED, SEARCHED]).all()
            and min(sse, total, rows - size, gaps, steps, tol, rate, seed) >= 0 < weight
            and settings.solver in SOLVERS
        ):
            raise ValueError("the arrays do not make a curve")
        facts = sse, total, weight, rows, gaps, steps
        return cls(curve, inputs, start, settings, theta, np.triu(root), *facts)
