"""Correct digits on NIST's 27 nonlinear sets, beside SciPy's curve_fit."""

import sys
import warnings
from pathlib import Path
from timeit import repeat

import numpy as np
from scipy.optimize import curve_fit

from chalklearn import CurveFit
from chalklearn.formulas.evaluation import Program
from chalklearn.formulas.parser import parse
from chalklearn.language import ChalkError

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from nist import nonlinear_sets as nist

ENOUGH = 4
TIGHT = {"ftol": 1e-15, "xtol": 1e-15, "maxfev": 100_000}


def ours(case, start):
    try:
        return nist.digits(CurveFit(case.formula, start).fit(case.X, case.y).params_, case.values)
    except ChalkError:
        return None


def scipys(case, start, **options):
    program = Program([parse(case.formula).right])

    def function(_, *values):
        return program(case.X | dict(zip(start, np.array(values), strict=True)))[0]

    try:
        with warnings.catch_warnings(action="ignore"):
            found, _ = curve_fit(function, case.y, case.y, list(start.values()), **options)
    except RuntimeError:
        return None
    return nist.digits(dict(zip(start, found, strict=True)), case.values)


def needs_no_start(case):
    """Two peaks or two decays may change places, so the minimum is known by its SSE."""
    try:
        sse = CurveFit(case.formula).fit(case.X, case.y).sse_
    except ChalkError:
        return False
    return bool(np.isclose(sse, case.sse, rtol=1e-8, atol=1e-20))


def lines():
    names = [f"{who}, start {k}" for who in ("Ours", "SciPy", "SciPy tight") for k in (1, 2)]
    yield "| Set | " + " | ".join(names) + " | Ours, no start |"
    yield "|---|" + "--:|" * 6 + "---|"
    counts = np.zeros(7, int)
    for name in nist.NAMES:
        case = nist.read(name)
        digits = [ours(case, start) for start in case.starts]
        digits += [scipys(case, start, **more) for more in ({}, TIGHT) for start in case.starts]
        is_found = needs_no_start(case)
        counts += [*((each or 0) >= ENOUGH for each in digits), is_found]
        cells = ["fails" if each is None else f"{each:.1f}" for each in digits]
        yield f"| {name} | {' | '.join(cells)} | {'found' if is_found else 'missed'} |"
    yield f"| **Sets with {ENOUGH} digits or more** | {' | '.join(map(str, counts))} |"


def times():
    """A million rows: the best of three runs, in seconds."""
    random = np.random.default_rng(0)
    x, start = random.uniform(0, 10, 10**6), [1, -1, 0]
    y = 5 * np.exp(-0.4 * x) + 2 + random.normal(0, 0.1, len(x))
    for name, fit in {
        "SciPy": lambda: curve_fit(lambda x, a, b, c: a * np.exp(b * x) + c, x, y, start),
        "Ours, same start": lambda: CurveFit("a*exp(b*x)+c", start).fit(x, y),
        "Ours, no start": lambda: CurveFit("a*exp(b*x)+c").fit(x, y),
    }.items():
        yield f"{name}: {min(repeat(fit, number=1, repeat=3)):.2f} s"


if __name__ == "__main__":
    print(*lines(), "", *times(), sep="\n")
