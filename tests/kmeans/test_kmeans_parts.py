"""Learning from parts of a table gives the model of the whole."""

import pickle
from functools import reduce
from operator import add

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import chalklearn as ck
from chalklearn.discovery.kmeans.parts import Moments, Part
from chalklearn.table.intake import as_source
from chalklearn.table.schema import Schema


def sent(value):
    return pickle.loads(pickle.dumps(value))


class Parts:
    def __init__(self, matrices):
        self.matrices = matrices

    def moments(self):
        return reduce(add, (sent(Moments.of(matrix)) for matrix in self.matrices))

    def take(self, places):
        return np.vstack(self.matrices)[places], None

    def statistics(self, space, centres):
        return reduce(add, (sent(Part(sent(space), m).statistics(centres)) for m in self.matrices))

    def review(self, space, centres):
        return reduce(add, (sent(Part(space, m).review(centres)) for m in self.matrices))


@pytest.mark.parametrize(
    ("rows", "settings"),
    [
        (11_000, {"n_clusters": 4, "n_init": 2}),
        (300, {"n_clusters": "auto", "n_init": 2, "max_clusters": 4}),
        (300, {"n_clusters": 3, "start_rows": [290, 2, 150]}),
        (300, {"n_clusters": 3, "init": [[0, 0, 1], [1e4, 0, 1], [2e4, 0, 1]], "scale": False}),
    ],
)
def test_parts_give_the_model_of_the_whole(tier, rows, settings):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 3)) + 4 * random.integers(3, size=(rows, 1))
    X[:, 2], X[:40, 1] = random.integers(3, size=rows), np.nan
    schema = Schema.learn(as_source(X), [2])
    parts = Parts(np.split(schema.encode(as_source(X)), [0, 30, 31, 200]))
    whole = ck.KMeans(categorical=[2], **settings).fit(X)
    merged = ck.KMeans(**settings).fit_parts(schema, parts)
    assert_allclose(merged.cluster_centers_, whole.cluster_centers_, atol=1e-10)
    assert_allclose(merged.inertia_, whole.inertia_)
    assert_array_equal(merged.predict(X), whole.labels_)
    assert merged.n_iter_ == whole.n_iter_
    assert merged.explain_fit(X).to_text("en") == whole.explain_fit(X).to_text("en")


@pytest.mark.parametrize("unit", [1e-250, 1, 1e250])
def test_moments_add_up_at_any_size(tier, unit):
    random = np.random.default_rng(0)
    X, weight = random.normal(size=(90, 2)) + [1e6, 0], random.uniform(1, 2, 90)  # noqa: RUF005
    total = Moments.of(X[:9] * unit, weight[:9]) + Moments.of(X[9:] * unit, weight[9:])
    mean = np.average(X, 0, weight)
    assert_allclose(total.mean / unit, mean)
    assert_allclose(total.deviation / unit, np.sqrt(np.average((X - mean) ** 2, 0, weight)))
