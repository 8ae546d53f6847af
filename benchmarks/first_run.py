"""The first `chalklearn fit` on a small table, against the script that it replaces."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from timing import Row, best_times

SCRIPT = """
import pandas as pd
from sklearn.metrics import classification_report
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, export_text
table = pd.read_csv("table.csv")
X, y = pd.get_dummies(table.drop(columns="y")), table["y"]
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
tree = DecisionTreeClassifier(random_state=0).fit(X_train, y_train)
print(export_text(tree, feature_names=list(X.columns)))
print(classification_report(y_test, tree.predict(X_test)))
"""


def rows() -> Iterator[Row]:
    random = np.random.default_rng(0)
    X = random.normal(size=(500, 8)).round(2)
    words = {name: random.choice(["north", "south", "east", "west"], 500) for name in "ab"}
    y = np.where(X[:, 0] + (words["a"] == "east") + random.normal(size=500) > 0, "yes", "no")
    with tempfile.TemporaryDirectory() as folder:
        pl.DataFrame(X).with_columns(**words, y=y).write_csv(Path(folder) / "table.csv")
        cache = Path(folder) / "cache"
        # Both sides keep Python's bytecode, as after an ordinary install.
        bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path(folder) / "pyc")}
        environment = os.environ | bytecode | {"CHALKLEARN_CACHE": str(cache)}
        run = partial(subprocess.run, cwd=folder, env=environment, capture_output=True, check=True)
        ours = [sys.executable, "-m", "chalklearn", "fit", "table.csv", "--target", "y"]
        times = best_times(
            partial(run, [sys.executable, "-c", SCRIPT]), partial(run, ours), runs=9, patience=30
        )
        assert not cache.exists(), "something was compiled"
    yield Row("First `chalklearn fit`, 500 × 10", "pandas + scikit-learn script", *times, 0.8)
