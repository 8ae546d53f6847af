"""Naive Bayes on the books' tables: Li Hang's example 4.1, the weather, and Zhou's melons."""

import numpy as np
import pytest
from pytest import approx
from tree_support import book
from working_support import check, result_of, rows_of

import chalklearn as ck

WEATHER = {"outlook": "sunny", "temperature": "cool", "humidity": "high", "windy": "true"}


def joint(model, row):
    scores = np.exp(model.predict_joint_log_proba(row)[0])
    return dict(zip(map(str, model.classes_), scores, strict=True))


@pytest.mark.parametrize(
    ("alpha", "plus", "minus", "lines"),
    [
        (0, 1 / 45, 1 / 15, "9/15 × 3/9 × 1/9 = 1/45; 6/15 × 2/6 × 3/6 = 1/15; = 3/4"),
        (1, 5 / 153, 28 / 459, "10/17 × 4/12 × 2/12 = 5/153; 7/17 × 3/9 × 4/9 = 28/459; = 28/43"),
    ],
)
def test_li_hang(alpha, plus, minus, lines, tier):
    model, row = ck.NaiveBayes(alpha=alpha).fit(*book("naive_bayes")), {"X1": 2, "X2": "S"}
    assert joint(model, [row]) == approx({"1": plus, "-1": minus})
    working = model.explain_prediction(row)
    check(working)
    assert result_of(working, "answer.posterior") == approx(minus / (plus + minus))
    for line in lines.split("; "):
        assert line in " ".join(working.to_text("en").split())


@pytest.mark.parametrize(
    ("alpha", "yes", "no", "chance"),
    [(0, (1, 189), (18, 875), 0.7954), (1, (5, 726), (15, 784), 0.7353)],
)
def test_weather(alpha, yes, no, chance, tier):
    model = ck.NaiveBayes(alpha=alpha).fit(*book("weather_nominal", "en"))
    assert joint(model, [WEATHER]) == approx({"yes": np.divide(*yes), "no": np.divide(*no)})
    assert model.predict_proba([WEATHER])[0, 0] == approx(chance, abs=5e-5)
    text = model.explain_prediction(WEATHER).to_text("en")
    assert all(f"= {top}/{bottom}\n" in text for top, bottom in (yes, no))


@pytest.mark.parametrize(
    ("table", "alpha", "good", "bad", "chance"),
    [
        ("watermelon_2.0", 0, 0.033928, 0.00086070, 0.9753),
        ("watermelon_2.0", 1, 0.016603, 0.00096912, 0.9448),
        ("watermelon_3.0", 0, 0.052379, 6.8584e-5, 0.9987),
    ],
)
def test_melons(table, alpha, good, bad, chance, tier):
    X, y = book(table)
    model = ck.NaiveBayes(alpha=alpha).fit(X, y)
    assert joint(model, X[0]) == approx({"是": good, "否": bad}, rel=5e-5)
    working = model.explain_prediction(X[0])
    check(working)
    assert [result_of(working, f"product{k}") for k in (2, 1)] == approx([good, bad], rel=5e-5)
    assert result_of(working, "answer.posterior") == approx(chance, abs=5e-5)


def test_the_melons_densities_use_n_minus_one():
    X, y = book("watermelon_3.0")
    model = ck.NaiveBayes(alpha=0).fit(X, y)
    working = model.explain_prediction(X[0])
    found = [result_of(working, f"density{j}.{k}") for k in (2, 1) for j in (7, 8)]
    assert found == approx([1.9590, 0.7881, 1.2033, 0.0662], abs=5e-5)
    steps = model.explain_fit(X, y)
    assert result_of(steps, "deviation7.2") == approx(X.filter(y == "是")["密度"].std())


def test_the_count_tables():
    X, y = book("naive_bayes")
    working = ck.NaiveBayes().fit(X, y).explain_fit(X, y, full=True)
    check(working)
    assert rows_of(working, "counts2") == [["L", 1, 4], ["M", 2, 4], ["S", 3, 1], ["Total", 6, 9]]
    assert result_of(working, "prior2") == approx(10 / 17)
    assert result_of(working, "share2.2.3") == approx(2 / 12)
