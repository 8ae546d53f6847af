"""Peak memory and time on two million rows, each fit in a process of its own. Linux only."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import chalklearn as ck

COLUMNS = 20
CASES = {
    "CART, 2 classes": (ck.CARTClassifier, 0.0),
    "CART, regression": (ck.CARTRegressor, 0.0),
    "C4.5": (ck.C45Classifier, 0.0),
    "C4.5, 2% gaps": (ck.C45Classifier, 0.02),
    "kNN, with 1,000 queries": (ck.KNNClassifier, 0.0),
    "Linear SVM": (partial(ck.SVMClassifier, kernel="linear"), 0.0),
    "Least squares": (ck.LinearRegression, 0.0),
}


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def fit(case, rows):
    """The table's size, and the seconds that the fit took."""
    cls, gaps = CASES[case]
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, COLUMNS))
    y = X[:, 0] * X[:, 1] + X[:, 2] + np.abs(X[:, 3]) + random.normal(size=rows)
    y = y if cls in (ck.CARTRegressor, ck.LinearRegression) else y > 1
    for j in range(COLUMNS):
        X[random.random(rows) < gaps, j] = np.nan
    start = time.perf_counter()
    model = cls().fit(X, y)
    if cls is ck.KNNClassifier:  # it builds its index when it is first asked
        model.predict(X[:1000])
    return X.nbytes / 2**20, time.perf_counter() - start


def measure(case):
    os.environ["CHALKLEARN_TIER"] = "compiled"  # so that every size is timed on the same tier
    fit(case, 50_000)  # libraries and kernels are loaded, and are no part of the fit's memory
    before = megabytes("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    table, seconds = fit(case, 2_000_000)
    peak = megabytes("VmHWM") - before
    tenth = fit(case, 200_000)[1]
    cells = (
        case,
        f"{peak:.0f} MB",
        f"{peak / table:.1f}×",
        f"{seconds:.{1 + (seconds < 1)}f} s",
        f"{seconds / tenth:.0f}×",
    )
    print("|", " | ".join(cells), "|")


def lines() -> Iterator[str]:
    yield f"| 2,000,000 × {COLUMNS} | Peak | In tables | Time | Against a tenth of the rows |"
    yield "|---|--:|--:|--:|--:|"
    for case in CASES:
        yield subprocess.check_output([sys.executable, __file__, case], encoding="utf-8").strip()


if __name__ == "__main__":
    measure(sys.argv[1])
