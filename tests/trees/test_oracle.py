"""The grower and the pruners against brute force, and against scikit-learn."""

import math
from collections import Counter
from itertools import combinations, pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.datasets import make_classification, make_regression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tree_support import tables

import chalklearn as ck
from chalklearn.trees.conditions import entering

pytestmark = pytest.mark.usefixtures("tier")


def weight(rows):
    return sum(w for _, _, w in rows)


def impurity(criterion, rows):
    """`rows` are (cells, target, weight)."""
    if criterion == "squared_error":
        mean = sum(y * w for _, y, w in rows) / weight(rows)
        return sum(w * (y - mean) ** 2 for _, y, w in rows) / weight(rows)
    shares = [weight([r for r in rows if r[1] == y]) / weight(rows) for y in {r[1] for r in rows}]
    if criterion == "gini":
        return 1 - sum(p * p for p in shares)
    return -sum(p * math.log2(p) for p in shares)


def gain(criterion, parts):
    rows = [row for part in parts for row in part]
    after = sum(weight(part) * impurity(criterion, part) for part in parts if part)
    return impurity(criterion, rows) - after / weight(rows)


def two_way_splits(rows, name):
    """Every cut with the gaps on either side, or every subset of the values and the gap."""
    values = sorted({cells[name] for cells, _, _ in rows} - {None})
    if values and isinstance(values[0], str):
        lefts = [set(s) for n in range(len(values) + 1) for s in combinations(values, n)]
    else:
        lefts = [set(values[:n]) for n in range(len(values) + 1)]
    for left in [*lefts, *(left | {None} for left in lefts)]:
        yield [[row for row in rows if (row[0][name] in left) == side] for side in (True, False)]


def meets(condition, value):
    if value is None:
        return condition.gaps
    if condition.codes is not None:
        return condition.column.categories.index(value) in condition.codes
    low = condition.above.value if condition.above else -math.inf
    return condition.known and low < value <= (
        condition.at_most.value if condition.at_most else math.inf
    )


def as_rows(X, y, weights):
    return list(zip(X.to_dicts(), y, weights or [1.0] * len(y), strict=True))


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@given(data=st.data(), least=st.sampled_from([1, 1, 2, 3]))
def test_cart_takes_the_best_split_at_every_node(criterion, data, least):
    X, y, weights = data.draw(tables(regression=criterion == "squared_error"))
    cls = ck.CARTRegressor if criterion == "squared_error" else ck.CARTClassifier
    model = cls(criterion=criterion, min_samples_leaf=least).fit(X, y, weights)
    tree, schema, reached = model.tree_, model.heading_.schema, model.apply(X).tolist()
    everything = as_rows(X, y, weights)
    stack = [(0, everything)]
    while stack:
        node, rows = stack.pop()
        assert tree.nodes.weight[node] == approx(weight(rows))
        best = {
            name: max(gain(criterion, parts) for parts in splits)
            for name in X.columns
            if (splits := [p for p in two_way_splits(rows, name) if min(map(len, p)) >= least])
        }
        if tree.is_leaf[node]:
            assert not best or len({target for _, target, _ in rows}) == 1
            assert reached.count(tree.number[node]) == len(rows)
            continue
        conditions = [entering(schema, tree, child) for child in tree.children(node)]
        name = conditions[0].column.name
        parts = [[row for row in rows if meets(c, row[0][name])] for c in conditions]
        assert sum(map(len, parts)) == len(rows) and min(map(len, parts)) >= least
        assert gain(criterion, parts) == approx(max(best.values()), abs=1e-9)
        assert name == next(c for c in best if best[c] > max(best.values()) - 1e-9)
        stack += zip(tree.children(node), parts, strict=True)


def naive_id3(rows, names, negligible):
    """A function from a row's cells to its class shares, grown as the book describes."""
    counts = Counter()
    for _, y, w in rows:
        counts[y] += w
    shares = np.array([counts[y] / weight(rows) for y in range(4)])
    best = None
    for name in names if weight(rows) - max(counts.values()) >= negligible else []:
        known = [row for row in rows if row[0][name] is not None]
        values = sorted({row[0][name] for row in known})
        tests = [
            lambda v, t=(a + b) / 2: v > t for a, b in pairwise(values) if isinstance(a, float)
        ]
        for test in tests or ([str] if len(values) > 1 else []):
            parts = {test(v): [r for r in known if test(r[0][name]) == test(v)] for v in values}
            score = gain("entropy", parts.values()) * weight(known) / weight(rows)
            if best is None or score > best[0] + 1e-9:
                best = score, name, test, parts, weight(known)
    if best is None:
        return lambda cells: shares
    _, name, test, parts, known = best
    below = {}
    for key, part in parts.items():
        share = weight(part) / known
        gaps = [(cells, y, w * share) for cells, y, w in rows if cells[name] is None]
        below[key] = share, naive_id3(part + gaps, names, negligible)

    def answer(cells):
        if cells[name] is None:
            return sum(share * child(cells) for share, child in below.values())
        return below[test(cells[name])][1](cells) if test(cells[name]) in below else shares

    return answer


@given(tables(most_rows=14))
def test_id3_equals_a_naive_one_with_fractional_rows(table):
    X, y, weights = table
    model = ck.ID3Classifier().fit(X, y, weights)
    naive = naive_id3(as_rows(X, y, weights), X.columns, 0.1 * min(weights or [1]) - 1e-9)
    mixed = X.with_columns(pl.first().reverse())  # new rows, which may reach empty branches
    for frame in (X, mixed):
        expected = np.array([naive(cells)[model.classes_] for cells in frame.to_dicts()])
        assert model.predict_proba(frame) == approx(expected)


@pytest.mark.parametrize(
    "cls", [ck.ID3Classifier, ck.C45Classifier, ck.CARTClassifier, ck.CARTRegressor]
)
@given(table=tables(), shuffler=st.randoms(use_true_random=False))
def test_row_order_plays_no_part(cls, table, shuffler):
    X, y, weights = table
    order = shuffler.sample(range(len(y)), len(y))
    shuffled = X[order], [y[i] for i in order], weights and [weights[i] for i in order]
    first, second = cls().fit(X, y, weights), cls().fit(*shuffled)
    assert [r.conditions for r in first.rules()] == [r.conditions for r in second.rules()]
    assert first.predict(X) == approx(second.predict(X))


@given(tables(), st.floats(0.001, 0.3))
def test_cost_complexity_gives_the_cheapest_subtree(table, alpha):
    full, pruned = (ck.CARTClassifier(ccp_alpha=a).fit(*table).tree_ for a in (0.0, alpha))

    def as_leaf(tree, node):
        return tree.nodes.impurity[node] * tree.nodes.weight[node] / tree.nodes.weight[0] + alpha

    def costs(node):
        if full.is_leaf[node]:
            return {as_leaf(full, node)}
        left, right = map(costs, full.children(node))
        return {as_leaf(full, node)} | {round(a + b, 13) for a in left for b in right}

    cost = sum(as_leaf(pruned, node) for node in np.flatnonzero(pruned.is_leaf))
    assert cost == approx(min(costs(0)))


@pytest.mark.parametrize(
    "parameters",
    [
        {"max_depth": 3},
        {"min_samples_leaf": 25},
        {"min_samples_leaf": 0.08},
        {"min_samples_split": 120},
        {"min_impurity_decrease": 0.02},
        {"ccp_alpha": 0.02},
    ],
)
@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_scikit_learns_parameters_mean_the_same(criterion, parameters):
    if criterion == "squared_error":
        X, y = make_regression(500, 4, noise=10, random_state=1)
        y, ours, theirs = y / y.std(), ck.CARTRegressor, DecisionTreeRegressor
    else:
        X, y = make_classification(500, 5, n_informative=3, n_classes=3, flip_y=0.2, random_state=1)
        ours, theirs = ck.CARTClassifier, DecisionTreeClassifier
    X, weights = X.astype(np.float32), np.random.default_rng(0).uniform(0.1, 1, 500)
    a, b = (cls(criterion=criterion, **parameters).fit(X, y, weights) for cls in (ours, theirs))
    assert (a.get_n_leaves(), a.get_depth()) == (b.get_n_leaves(), b.get_depth())
    assert a.predict(X) == approx(b.predict(X))
    if "min_samples_leaf" in parameters:  # in smaller nodes, scikit-learn breaks ties at random
        assert a.feature_importances_ == approx(b.feature_importances_)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize("classes", [2, 4, 12])
@pytest.mark.parametrize("weighted", [False, True])
def test_long_runs_and_gaps_agree_with_scikit_learn(criterion, classes, weighted):
    rng = np.random.default_rng(classes)
    X = rng.normal(size=(1500, 3))
    y = np.digitize(X.sum(axis=1) + rng.normal(size=1500), np.linspace(1, 3, classes - 1))
    X[:, :2] = X[:, :2].round()
    X = np.where(rng.uniform(size=X.shape) < 0.1, np.nan, X).astype(np.float32)
    weights = rng.uniform(1, 2, 1500) if weighted else None
    pair = (ck.CARTClassifier, DecisionTreeClassifier)
    pair = (ck.CARTRegressor, DecisionTreeRegressor) if criterion == "squared_error" else pair
    a, b = (cls(criterion=criterion, max_depth=3).fit(X, y, weights) for cls in pair)
    assert a.predict(X) == approx(b.predict(X))


def test_cross_validated_alpha_finds_the_planted_tree():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(400, 3))
    y = ((X[:, 0] > 0.5) & (X[:, 1] > 0.4)) ^ (rng.uniform(size=400) < 0.1)
    model = ck.CARTClassifier(pruning="ccp").fit(X, y)
    assert model.get_n_leaves() == 3 < 40 < ck.CARTClassifier().fit(X, y).get_n_leaves()
    assert ck.CARTClassifier(ccp_alpha=model.ccp_alpha_).fit(X, y).tree_.same_as(model.tree_)


def test_least_gain_stops_below_it():
    X, y = [[v] for v in (0, 0, 0, 1, 1, 1, 1, 1)], [0, 0, 0, 0, 1, 1, 1, 1]  # the gain is 0.5488
    assert [ck.ID3Classifier(min_gain=g).fit(X, y).get_n_leaves() for g in (0.548, 0.549)] == [2, 1]


def test_many_categories_of_many_classes_are_still_parted():
    codes = np.arange(600) % 30
    model = ck.CARTClassifier(categorical=[0]).fit(codes[:, None], codes * 7 % 3)
    assert model.get_n_leaves() == 3 and model.score(codes[:, None], codes * 7 % 3) == 1
