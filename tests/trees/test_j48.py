"""C4.5 against Weka 3.6.14's J48, on Weka's example files: run with --weka=FOLDER."""

import pytest
from pytest import approx

import chalklearn as ck

# (leaves, size, training rows right), pruned and then with -U
J48 = {
    "weather.nominal": [(5, 8, 14), (5, 8, 14)],
    "weather.numeric": [(5, 8, 14), (5, 8, 14)],
    "contact-lenses": [(4, 7, 22), (4, 7, 22)],
    "iris": [(5, 9, 147), (5, 9, 147)],
    "iris.2D": [(5, 9, 147), (5, 9, 147)],
    "labor": [(3, 5, 50), (13, 22, 55)],
    "vote": [(6, 11, 423), (19, 37, 426)],
    "soybean": [(61, 93, 658), (121, 175, 668)],
    "breast-cancer": [(4, 6, 217), (152, 179, 252)],
    "credit-g": [(103, 140, 855), (359, 466, 940)],
    "diabetes": [(20, 39, 646), (22, 43, 648)],
    "glass": [(30, 59, 206), (30, 59, 206)],
    "ionosphere": [(18, 35, 350), (18, 35, 350)],
    "segment-challenge": [(34, 67, 1485), (41, 81, 1490)],
    "segment-test": [(26, 51, 800), (26, 51, 800)],
    "unbalanced": [(1, 1, 844), (10, 19, 850)],
}


def example(folder, name):
    table = ck.read_table(folder / f"{name}.arff")
    return table[:, :-1], table[:, -1]


@pytest.mark.parametrize("name", J48)
def test_leaves_size_and_accuracy(name, weka, tier):
    X, y = example(weka, name)
    for pruning, expected in zip(("error", None), J48[name], strict=True):
        model = ck.C45Classifier(pruning=pruning).fit(X, y)
        right = round(model.score(X, y) * len(y))
        assert (model.get_n_leaves(), len(model.tree_), right) == expected


def test_leaf_weights_after_raising(weka, tier):
    rules = ck.C45Classifier().fit(*example(weka, "labor")).rules()
    assert [rule.answer for rule in rules] == ["bad", "bad", "good"]
    assert [rule.rows for rule in rules] == approx([15.27, 10.77, 30.96], abs=0.005)
    assert [rule.errors for rule in rules] == approx([2.27, 4.77, 1.0], abs=0.005)
    assert "wage-increase-first-year > 2.5 and statutory-holidays ≤ 10" in rules[1].to_text("en")
