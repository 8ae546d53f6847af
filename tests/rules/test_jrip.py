"""Against Weka 3.6.14's JRip, on Weka's example files: run with --weka=FOLDER."""

import numpy as np

import chalklearn as ck
from chalklearn.holdout import fold_rows

# (% right, mean number of rules) over these same folds, from benchmarks/rules.py
JRIP = {
    "breast-cancer": (70.6, 2.8),
    "contact-lenses": (83.3, 3.0),
    "credit-g": (72.3, 4.3),
    "diabetes": (76.2, 4.0),
    "glass": (67.3, 7.9),
    "ionosphere": (88.3, 5.5),
    "iris": (92.0, 3.4),
    "labor": (78.9, 3.5),
    "segment-challenge": (93.7, 18.9),
    "soybean": (91.2, 26.8),
    "unbalanced": (98.6, 1.0),
    "vote": (95.4, 2.9),
    "weather.nominal": (64.3, 2.6),
    "weather.numeric": (57.1, 1.3),
}


def cross_validated(path):
    table = ck.read_table(path)
    X, y, right, rules = table[:, :-1], table[:, -1], 0, 0
    for train, test in fold_rows(y.to_physical().to_numpy(), 10, 0):
        model = ck.RuleClassifier().fit(X[train], y[train])
        right += np.sum(model.predict(X[test]) == y[test].to_numpy())
        rules += len(model.rules())
    return 100 * right / len(y), rules / 10


def test_as_accurate_with_as_few_rules(weka):
    ours = np.array([cross_validated(weka / f"{name}.arff") for name in JRIP])
    theirs = np.array(list(JRIP.values()))
    ahead = ours[:, 0] - theirs[:, 0]
    assert ahead.mean() > -2 and ahead.min() > -4, dict(zip(JRIP, ahead, strict=True))
    assert ours[:, 1].sum() < 1.15 * theirs[:, 1].sum()
