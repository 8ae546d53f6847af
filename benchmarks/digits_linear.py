"""Correct digits on NIST's linear sets, beside scikit-learn, statsmodels and SciPy."""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy.linalg
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

import chalklearn as ck

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from nist import linear_sets


def lines() -> Iterator[str]:
    yield "| Set | Ours | Ours, given the powers | scikit-learn | statsmodels | SciPy |"
    yield "|---|--:|--:|--:|--:|--:|"
    for name in linear_sets.NAMES:
        nist = linear_sets.read(name)
        cells, shape = sm.add_constant(nist.powers)[:, not nist.intercept :], nist.intercept
        with warnings.catch_warnings(action="ignore"):
            models = [
                ck.LinearRegression(fit_intercept=shape, degree=nist.degree).fit(nist.X, nist.y),
                ck.LinearRegression(fit_intercept=shape).fit(nist.powers, nist.y),
                LinearRegression(fit_intercept=shape).fit(nist.powers, nist.y),
            ]
            found = [np.r_[[model.intercept_] * shape, model.coef_] for model in models]
            found += [sm.OLS(nist.y, cells).fit().params, scipy.linalg.lstsq(cells, nist.y)[0]]
        digits = (f"{linear_sets.digits(each, nist.estimates):.1f}" for each in found)
        yield f"| {name} | {' | '.join(digits)} |"


if __name__ == "__main__":
    print(*lines(), sep="\n")
