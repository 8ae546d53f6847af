"""NIST's 27 nonlinear least-squares sets, read from the files as NIST publishes them."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

FOLDER = Path(__file__).parent / "nonlinear"
NAMES = sorted(path.stem for path in FOLDER.glob("*.dat"))


class Certified(NamedTuple):
    formula: str
    X: dict
    y: np.ndarray
    starts: list[dict]
    values: dict
    errors: dict
    sse: float


def read(name):
    lines = (FOLDER / f"{name}.dat").read_text().splitlines()
    header, data = "\n".join(lines[:60]), np.loadtxt(lines[60:])
    left, formula = re.search(r"^ +(y|log\[y\]) += (.*?)\+ +e *$", header, re.S | re.M).groups()
    found = re.findall(r"^ +(b\d) = +(\S+) +(\S+) +(\S+) +(\S+)", header, re.M)
    *starts, values, errors = ({row[0]: float(row[k]) for row in found} for k in range(1, 5))
    X = dict(zip(lines[59].split()[2:], data[:, 1:].T, strict=True))
    y = data[:, 0] if left == "y" else np.log(data[:, 0])
    sse = float(re.search(r"Residual Sum of Squares: +(\S+)", header)[1])
    return Certified(" ".join(formula.split()), X, y, starts, values, errors, sse)


def digits(found, certified):
    """The correct significant digits of the worst value. NIST certifies 11."""
    worst = max(abs(found[name] / value - 1) for name, value in certified.items())
    return float(np.clip(-np.log10(max(worst, 1e-11)), 0, 11)) if np.isfinite(worst) else 0.0
