"""Tables for the tests of nearest neighbours, and a slow oracle that shares no code with them."""

import math
from itertools import combinations

import numpy as np
from hypothesis import strategies as st

import chalklearn as ck

METRICS = [
    {"metric": "euclidean"},
    {"metric": "manhattan"},
    {"metric": "chebyshev"},
    {"p": 3},
    {"p": 1.2},
    {"p": 8},
    {"p": 0.5},
    {"metric": "cosine"},
]
WAYS = [
    {"algorithm": "brute"},
    {"algorithm": "kd_tree"},
    {"algorithm": "kd_tree", "leaf_size": 2},
    {"algorithm": "auto"},
]


def golf():
    table = ck.datasets.load("golf", "en")
    return table.drop("play"), table["play"]


@st.composite
def tables(draw, gaps=True, extreme=True):
    """Training rows, queries, and the columns of categories. Twins, ties and gaps are common."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    rows, kinds = draw(st.integers(2, 40)), ["whole", "normal", "tenths", "offset", "constant"]
    kinds += ["outlier", "huge", "tiny"] * extreme + [
        "category",
        "many categories",
        "two categories",
    ]
    kinds = draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=4))
    size = rows + 5
    columns = {
        "whole": lambda: rng.integers(-2, 3, size),
        "normal": lambda: rng.normal(size=size),
        "tenths": lambda: rng.integers(0, 30, size) / 10,
        "offset": lambda: 1.7e9 + rng.integers(0, 4, size),
        "constant": lambda: np.zeros(size),
        "outlier": lambda: np.where(rng.random(size) < 0.2, 1e30, rng.normal(size=size)),
        "huge": lambda: rng.integers(-3, 4, size) * 1e200,
        "tiny": lambda: rng.integers(-3, 4, size) * 1e-200,
        "category": lambda: rng.integers(0, 4, size),
        "many categories": lambda: rng.integers(0, 20, size),
        "two categories": lambda: rng.integers(0, 2, size),
    }
    X = np.column_stack([columns[kind]() for kind in kinds]).astype(float)
    if gaps:
        X[rng.random(X.shape) < draw(st.sampled_from([0, 0, 0.1, 0.5]))] = np.nan
    if draw(st.booleans()):
        X = X[rng.integers(0, size // 2, size)]
    return X[:rows], X[rows:], [j for j, kind in enumerate(kinds) if "categor" in kind]


def oracle(X, queries, categorical=(), scale=True, metric="minkowski", p=2):
    """Every distance, straight from the definitions in the manual."""
    p = {"euclidean": 2, "manhattan": 1, "chebyshev": math.inf}.get(metric, p)
    known = [[x for x in column.tolist() if x == x] for column in X.T]
    means = [math.fsum(cells) / max(len(cells), 1) for cells in known]
    spreads = [
        math.hypot(*(x - mean for x in cells)) / len(cells) ** 0.5
        if scale and len(set(cells)) > 1
        else (math.inf if scale else 1)  # a column that never varied counts for nothing
        for cells, mean in zip(known, means, strict=True)
    ]

    def apart(j, a, b):
        return float(a != b) if j in categorical else abs(a - b) / spreads[j]

    def mean_distance(j):
        pairs = [apart(j, a, b) for a, b in combinations(known[j], 2)]
        top, q = max(pairs, default=0), min(p, 4)
        return top and top * (math.fsum((pair / top) ** q for pair in pairs) / len(pairs)) ** (
            1 / q
        )

    gaps = [mean_distance(j) for j in range(X.shape[1])]

    def is_gap(j, cell):
        return cell != cell or not known[j] or (j in categorical and cell not in known[j])

    def minkowski(a, b):
        steps = [
            gaps[j] if is_gap(j, a[j]) or is_gap(j, b[j]) else apart(j, a[j], b[j])
            for j in range(len(a))
        ]
        top = max(steps)
        if p == math.inf or not top:
            return top
        return top * math.fsum((step / top) ** p for step in steps) ** (1 / p)

    def vector(row, owner):
        axes = {}
        for j, cell in enumerate(row):
            if not known[j]:
                continue
            if j in categorical:
                axes[j, owner if is_gap(j, cell) else cell] = 1.0
            else:
                centre = means[j] if len(set(known[j])) > 1 else known[j][0]
                axes[j] = ((centre if cell != cell else cell) - centre * scale) / spreads[j]
        length = math.hypot(*axes.values())
        return {axis: value / length for axis, value in axes.items() if length}

    def cosine(a, b):
        u, v = vector(a, "query"), vector(b, "row")
        return 1 - sum(value * v.get(axis, 0) for axis, value in u.items())

    measure = cosine if metric == "cosine" else minkowski
    return np.array([[measure(a, b) for b in X.tolist()] for a in queries.tolist()])


def sorted_distances(model, queries, k):
    """A stable sort of all the model's own exact distances: what every search must equal."""
    metric = model.memory_.metric
    distances = metric.distances(metric.place(model._matrix(queries)))
    rows = distances.argsort(axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, rows, 1), rows


def assert_same(found, expected):
    np.testing.assert_array_equal(found[0], expected[0])
    np.testing.assert_array_equal(found[1], expected[1])
