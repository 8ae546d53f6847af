"""NIST's Statistical Reference Datasets for linear least squares, which are in the public domain.

https://www.itl.nist.gov/div898/strd/
"""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

FOLDER = Path(__file__).parent / "linear"
NAMES = sorted(path.stem for path in FOLDER.glob("*.dat"))


class Reference(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    degree: int
    intercept: bool
    estimates: np.ndarray
    errors: np.ndarray
    r2: float

    @property
    def powers(self):
        return np.hstack([self.X**power for power in range(1, self.degree + 1)])


def read(name):
    text = (FOLDER / f"{name}.dat").read_text(encoding="ascii")
    table = np.loadtxt(text.splitlines()[60:], ndmin=2)
    places, *certified = np.array(re.findall(r"(?m)^\s+B(\d+)\s+(\S+)\s+(\S+)", text), float).T
    degree = int(places.max()) if table.shape[1] == 2 else 1
    r2 = float(re.search(r"R-Squared\s+(\S+)", text)[1])
    return Reference(table[:, 1:], table[:, 0], degree, bool(places[0] == 0), *certified, r2)


def digits(found, certified):
    """The fewest correct digits among the values; NIST certifies 15."""
    error = np.abs(np.subtract(found, certified)) / np.where(certified == 0, 1, np.abs(certified))
    return float(np.clip(-np.log10(max(np.max(error), 1e-15)), 0, 15))
