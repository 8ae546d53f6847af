"""Naive Bayes against scikit-learn, and against the definition written out row by row."""

import math
import statistics
from functools import reduce

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import norm
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from tree_support import tables
from working_support import check

import chalklearn as ck

AS_PEER = {"smooth_prior": False, "ddof": 0, "var_smoothing": 0}


def numbers(rows=300, columns=4, classes=3):
    random = np.random.default_rng(0)
    y = random.integers(classes, size=rows)
    return random.normal(size=(rows, columns)) + random.normal(size=(classes, columns))[y], y


def codes(rows):
    X, y = numbers(rows, 5)
    return (X * 2 + 5).clip(0, 11).astype(np.int64), y


@pytest.mark.parametrize("classes", [2, 11])
@pytest.mark.parametrize("order", ["C", "F"])
def test_gaussian(classes, order, tier):
    X, y = numbers(classes=classes)
    X, weight = np.array(X, order=order), np.random.default_rng(1).random(len(y))
    ours = ck.NaiveBayes(**AS_PEER).fit(X, y, weight)
    peer = GaussianNB(var_smoothing=0).fit(X, y, weight)
    for name in ("theta_", "var_", "class_count_", "class_prior_"):
        assert getattr(ours, name) == approx(getattr(peer, name))
    for name in ("predict", "predict_proba", "predict_log_proba", "predict_joint_log_proba"):
        assert getattr(ours, name)(X) == approx(getattr(peer, name)(X))


@pytest.mark.parametrize("rows", [300, 4_100])
def test_categorical(rows, tier):
    X, y = codes(rows)
    X = np.column_stack([np.unique(column, return_inverse=True)[1] for column in X.T])
    ours = ck.NaiveBayes(alpha=0.5, priors=[0.2, 0.3, 0.5], categorical=range(5)).fit(X, y)
    peer = CategoricalNB(alpha=0.5, class_prior=[0.2, 0.3, 0.5]).fit(X, y)
    for name in ("category_count_", "feature_log_prob_"):
        assert np.hstack(getattr(ours, name)) == approx(np.hstack(getattr(peer, name)))
    np.testing.assert_allclose(ours.predict_proba(X), peer.predict_proba(X))


@pytest.mark.parametrize("odd", [3.0, np.nan, 25.0, 900.0, -1.0, 2.5])
def test_a_large_array_is_read_as_a_table_of_columns_is(odd, compiled):
    X, y = codes(5_000)
    X = X * 2.0
    new = X.copy()
    X[1, 0] = new[2, 1] = odd
    direct = ck.NaiveBayes(categorical=[0, 1, 3]).fit(X, y)
    usual = ck.NaiveBayes(categorical=[0, 1, 3]).fit({f"x{j}": X[:, j] for j in range(5)}, y)
    assert direct.heading_.schema.columns == usual.heading_.schema.columns
    expected = usual.predict_proba({f"x{j}": new[:, j] for j in range(5)})
    np.testing.assert_allclose(direct.predict_proba(new), expected)


def test_the_definition_on_a_mixed_table_with_gaps(tier):
    random, (X, y) = np.random.default_rng(2), numbers(60, 2)
    size = [None if random.random() < 0.2 else x for x in X[:, 0]]
    word = [None if random.random() < 0.2 else "abcd"[int(x) % 4] for x in X[:, 1]]
    model = ck.NaiveBayes(alpha=2, var_smoothing=0).fit({"size": size, "word": word}, y)
    for x, v in [(0.3, "a"), (None, "b"), (1.0, None), (1.0, "new"), (None, None)]:
        expected = []
        for k in range(3):
            sizes, words = ([c[i] for i in np.flatnonzero(y == k) if c[i]] for c in (size, word))
            product = ((y == k).sum() + 2) / (60 + 3 * 2)
            if x:
                product *= norm.pdf(x, statistics.mean(sizes), statistics.stdev(sizes))
            if v in word and v:
                product *= (words.count(v) + 2) / (len(words) + 2 * len(set(word) - {None}))
            expected.append(math.log(product))
        assert model.predict_joint_log_proba([{"word": v, "size": x}])[0] == approx(expected)


def test_each_column_has_its_own_floor(tier):
    X = {"rate": [0.01, 0.02, 0.03, 0.07, 0.08, 0.09], "amount": np.r_[1, 5, 9, 2, 5, 8] * 1e6}
    assert ck.NaiveBayes().fit(X, [0, 0, 0, 1, 1, 1]).score(X, [0, 0, 0, 1, 1, 1]) == 1


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e-250), (0, 1e250), (-1e200, 1e195)])
def test_units_do_not_matter(offset, scale, tier):
    X, y = numbers(60)
    moved = X * scale + offset
    expected = ck.NaiveBayes().fit(X, y).predict_proba(X)
    assert ck.NaiveBayes().fit(moved, y).predict_proba(moved) == approx(expected, abs=1e-5)


def test_a_far_first_row_of_little_weight_costs_no_digits(tier):
    X, weight = np.array([[1e9], [1], [2], [3], [7], [9]]), [1e-30, 1, 1, 1, 1, 1]
    model = ck.NaiveBayes(**AS_PEER).fit(X, [0, 0, 0, 0, 1, 1], weight)
    assert model.var_[:, 0] == approx([2 / 3, 1])


def test_thousands_of_columns(compiled):
    X, y = numbers(40, 3_000)
    model = ck.NaiveBayes(**AS_PEER).fit(X, y)
    expected = GaussianNB(var_smoothing=0).fit(X, y).predict_log_proba(X)
    assert model.predict_log_proba(X) == approx(expected)
    working = model.explain_prediction(X[0])
    check(working)
    assert len(working.to_text("en")) < 8_000 and "logarithms are added" in working.to_text("en")


def test_thin_classes_and_constant_columns(tier):
    X = {"x": [1, 3, 10, 14, 30, None], "same": [0.1] * 6}
    model = ck.NaiveBayes().fit(X, list("aabbcd"))
    pooled, whole = (2 + 8) / 2, statistics.variance([1, 3, 10, 14, 30])
    assert model.var_[:, 0] == approx([2, 8, pooled, whole])
    assert model.theta_[:, 0] == approx([2, 12, 30, 11.6])
    assert model.predict([[28, 1e9], [2, -5]]).tolist() == ["c", "a"]
    text = model.describe().to_text("en")
    assert all(words in text for words in ["borrow", "no value at all", "play no part: same"])


def test_with_every_class_at_zero_the_prior_decides(tier):
    model = ck.NaiveBayes(alpha=0).fit([["a", "u"], ["b", "v"], ["b", "v"]], [0, 1, 1])
    assert model.predict_proba([["a", "v"], ["a", "u"]]) == approx(np.array([[1, 2], [3, 0]]) / 3)
    working = model.explain_prediction(["a", "v"])
    check(working)
    assert "Every class has a factor of 0" in working.to_text("en")


@pytest.mark.parametrize("order", [["p", "q"], ["q", "p"]])
def test_a_tie_goes_to_the_first_declared_class(order, tier):
    """3/10 × 2/3 and 7/10 × 2/7 are equal, and their logarithms need not be."""
    y = pl.Series(["p"] * 3 + ["q"] * 7, dtype=pl.Enum(order))
    model = ck.NaiveBayes(alpha=0).fit({"x": list("aabaabbbbb")}, y)
    assert model.predict([["a"]])[0] == order[0]
    assert model.predict_proba([["a"]]).tolist() == [[0.5, 0.5]]
    assert "equally likely" in model.explain_prediction(["a"]).to_text("en")


@given(tables(), st.integers(1, 9))
@settings(max_examples=30)
def test_parts_add_up_to_the_whole(tier, table, step):
    X, y, weight = table
    X, y, weight = pl.DataFrame(X), np.array(y), np.ones(len(y)) if weight is None else weight
    cuts = [slice(at, at + step) for at in range(0, len(y), step)]
    assume(len(set(y)) > 1 and all(any(weight[cut]) for cut in cuts))
    whole, parts = ck.NaiveBayes().fit(X, y, weight), ck.NaiveBayes()
    for cut in cuts:
        parts.partial_fit(X[cut], y[cut], sample_weight=weight[cut])
    each = [ck.NaiveBayes().partial_fit(X[cut], y[cut], None, weight[cut]) for cut in cuts[::-1]]
    for model in (parts, reduce(ck.NaiveBayes.merge, each)):
        assert model.predict_joint_log_proba(X) == approx(whole.predict_joint_log_proba(X))
        assert model.explain_fit(X, y, weight).find("steps")


def test_weights_are_repeats(tier):
    X, y = codes(50)
    weight = np.arange(50) % 3 + 1
    weighted = ck.NaiveBayes(categorical=[0]).fit(X, y, weight)
    repeated = ck.NaiveBayes(categorical=[0]).fit(X.repeat(weight, 0), y.repeat(weight))
    assert weighted.predict_proba(X) == approx(repeated.predict_proba(X))


def test_threads_change_no_bit(compiled):
    X, y = numbers(120_000, 10)
    one, many = (ck.NaiveBayes(n_jobs=n).fit(X, y) for n in (1, 3))
    assert (one.predict_proba(X) == many.predict_proba(X)).all()
    np.testing.assert_allclose(one.var_[0], X[y == 0].var(axis=0, ddof=1), rtol=1e-7)
