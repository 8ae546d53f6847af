"""Least squares, against sklearnex and scikit-learn."""

from collections.abc import Iterator

import numpy as np
import sklearn.linear_model
import sklearnex.linear_model
from timing import Row, best_times

import chalklearn as ck


def compare(name, X, y, peers=("sklearnex",)):
    modules = {"sklearnex": sklearnex.linear_model, "scikit-learn": sklearn.linear_model}
    ours, theirs = ck.LinearRegression(), [modules[peer].LinearRegression() for peer in peers]
    for _ in range(50):  # until the kernel is compiled
        ours.fit(X, y)
    jobs = [lambda model=model: model.fit(X, y) for model in (*theirs, ours)]
    *times, mine = best_times(*jobs, runs=15, patience=2)
    for peer, model, seconds in zip(peers, theirs, times, strict=True):
        np.testing.assert_allclose(ours.predict(X[:999]), model.predict(X[:999]), atol=1e-6)
        yield Row(f"Least squares, {name}, {len(X):,} × {X.shape[1]}", peer, seconds, mine, 1.7)


def table(rows, columns):
    rng = np.random.default_rng(0)
    X = rng.normal(rng.uniform(-50, 50, columns), rng.uniform(1, 9, columns), (rows, columns))
    return X, X @ rng.normal(size=columns) + rng.normal(size=rows)


def rows() -> Iterator[Row]:
    X, y = table(700_000, 32)
    yield from compare("an array", X, y, ("sklearnex", "scikit-learn"))
    yield from compare("in column order", np.asfortranarray(X), y)
    yield from compare("narrow", *table(2_000_000, 8))
    yield from compare("wide", *table(100_000, 200))
