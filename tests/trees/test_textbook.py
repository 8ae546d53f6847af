"""The worked examples of Quinlan, 李航 and 周志华, recomputed to four decimals."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from tree_support import book, nested, node_where, parsed
from working_support import exact, result_of, rows_of

import chalklearn as ck
from chalklearn.trees.kernels.raising import estimated_errors

pytestmark = pytest.mark.usefixtures("tier")

PLAIN = {"corrections": False, "pruning": None}


def near(expected):
    return approx(expected, abs=5.1e-5)


def explained(model, name, lang="zh"):
    X, y = book(name, lang)
    return model.fit(X, y).explain_fit(X, y)


def column_of(working, where, position=2):
    return {
        row[0]: row[position] for row in rows_of(working, f"{node_where(working, where)}.gains")
    }


ROOT = "all rows"
# table, language, node, entropy, then each column's (gain, gain ratio)
SCORES = [
    ("weather_nominal", "en", ROOT, 0.9403, {"outlook": (0.2467, 0.1564), "windy": (0.0481, 0.0488), "temperature": (0.0292, 0.0188), "humidity": (0.1518, 0.1518)}),
    ("weather_nominal", "en", "outlook = sunny", 0.9710, {"windy": (0.0200, 0.0206), "temperature": (0.5710, 0.3751), "humidity": (0.9710, 1)}),
    ("weather_nominal", "en", "outlook = rain", 0.9710, {"windy": (0.9710, 1), "temperature": (0.0200, 0.0206), "humidity": (0.0200, 0.0206)}),
    ("golf", "en", ROOT, 0.9403, {"outlook": (0.2467, 0.1564), "windy": (0.0481, 0.0488), "temperature": (0.1134, 0.3055), "humidity": (0.1022, 0.1087)}),
    ("golf", "en", "outlook = sunny", 0.9710, {"windy": (0.0200, 0.0206), "temperature": (0.4200, 0.4325), "humidity": (0.9710, 1)}),
    ("golf", "en", "outlook = rain", 0.9710, {"windy": (0.9710, 1), "temperature": (0.3219, 0.4459), "humidity": (0.3219, 0.4459)}),
    ("loan", "zh", ROOT, 0.9710, {"年龄": (0.0830, 0.0524), "有工作": (0.3237, 0.3524), "有自己的房子": (0.4200, 0.4325), "信贷情况": (0.3630, 0.2319)}),
    ("loan", "zh", "有自己的房子 = 否", 0.9183, {"年龄": (0.2516, 0.1644), "有工作": (0.9183, 1), "信贷情况": (0.4739, 0.3404)}),
    ("contact_lenses", "en", ROOT, 1.3261, {"age": (0.0394, 0.0249), "prescription": (0.0395, 0.0395), "astigmatism": (0.3770, 0.3770), "tear_rate": (0.5488, 0.5488)}),
    ("contact_lenses", "en", "tear_rate = normal", 1.5546, {"age": (0.2213, 0.1396), "prescription": (0.0954, 0.0954), "astigmatism": (0.7704, 0.7704)}),
    ("watermelon_3.0", "zh", ROOT, 0.9975, {"色泽": (0.1081, 0.0684), "根蒂": (0.1427, 0.1018), "敲声": (0.1408, 0.1056), "纹理": (0.3806, 0.2631), "脐部": (0.2892, 0.1867), "触感": (0.0060, 0.0069), "密度": (0.2624, 0.3334), "含糖率": (0.3493, 0.3997)}),
    ("watermelon_3.0", "zh", "纹理 = 清晰", 0.7642, {"色泽": (0.0431, 0.0309), "根蒂": (0.4581, 0.3389), "敲声": (0.3309, 0.2702), "脐部": (0.4581, 0.3389), "触感": (0.4581, 0.4989), "密度": (0.7642, 1), "含糖率": (0.2248, 0.2268)}),
    ("watermelon_3.0", "zh", "纹理 = 稍糊", 0.7219, {"色泽": (0.3219, 0.2115), "根蒂": (0.0729, 0.1010), "敲声": (0.3219, 0.3316), "脐部": (0.1710, 0.1761), "触感": (0.7219, 1), "密度": (0.7219, 1), "含糖率": (0.1710, 0.1761)}),
]  # fmt: skip


@pytest.mark.parametrize(("name", "lang", "where", "entropy", "scores"), SCORES)
def test_gains_and_ratios(name, lang, where, entropy, scores):
    working = explained(ck.ID3Classifier(), name, lang)
    assert result_of(working, f"{node_where(working, where)}.impurity") == near(entropy)
    assert column_of(working, where) == near({c: gain for c, (gain, _) in scores.items()})

    X, y = book(name, lang)
    here = (
        np.ones(len(X), bool)
        if where == ROOT
        else X[where.split(" = ")[0]] == where.split(" = ")[1]
    )
    X, y = X.filter(here), y.filter(here)
    ratios = column_of(ck.C45Classifier(**PLAIN).fit(X, y).explain_fit(X, y), ROOT, 4)
    assert ratios == near({c: ratio for c, (_, ratio) in scores.items()})


TREES = [
    (ck.ID3Classifier, "golf", "en", "outlook {overcast: yes; sunny: humidity {≤77.5: yes; >: no}; rain: windy {false: yes; true: no}}"),
    (ck.C45Classifier, "golf", "en", "outlook {overcast: yes; sunny: humidity {≤75: yes; >: no}; rain: windy {false: yes; true: no}}"),
    (ck.ID3Classifier, "weather_nominal", "en", "outlook {overcast: yes; sunny: humidity {normal: yes; high: no}; rain: windy {false: yes; true: no}}"),
    *[(cls, "loan", "zh", "有自己的房子 {是: 是; 否: 有工作 {是: 是; 否: 否}}") for cls in (ck.ID3Classifier, ck.C45Classifier, ck.CARTClassifier)],
    (ck.ID3Classifier, "contact_lenses", "en", "tear_rate {reduced: none; normal: astigmatism {no: age {young: soft; pre-presbyopic: soft; presbyopic: prescription {myope: none; hypermetrope: soft}}; yes: prescription {myope: hard; hypermetrope: age {young: hard; pre-presbyopic: none; presbyopic: none}}}}"),
    (ck.C45Classifier, "contact_lenses", "en", "tear_rate {reduced: none; normal: astigmatism {no: soft; yes: prescription {myope: hard; hypermetrope: none}}}"),
    (ck.ID3Classifier, "watermelon_2.0", "zh", "纹理 {清晰: 根蒂 {蜷缩: 是; 稍蜷: 色泽 {青绿: 是; 乌黑: 触感 {硬滑: 是; 软粘: 否}; 浅白: 是}; 硬挺: 否}; 稍糊: 触感 {硬滑: 否; 软粘: 是}; 模糊: 否}"),
    (ck.ID3Classifier, "watermelon_3.0", "zh", "纹理 {清晰: 密度 {≤0.3815: 否; >: 是}; 稍糊: 触感 {硬滑: 否; 软粘: 是}; 模糊: 否}"),
    (ck.ID3Classifier, "watermelon_2.0_alpha", "zh", "纹理 {清晰: 根蒂 {蜷缩: 是; 稍蜷: 色泽 {青绿: 是; 乌黑: 触感 {硬滑: 是; 软粘: 否}; 浅白: 是}; 硬挺: 否}; 稍糊: 敲声 {浊响: 脐部 {凹陷: 否; 稍凹: 是; 平坦: 是}; 沉闷: 否; 清脆: 否}; 模糊: 色泽 {青绿: 否; 乌黑: 是; 浅白: 否}}"),
    (ck.C45Classifier, "watermelon_2.0", "zh", "纹理 {清晰: 触感 {硬滑: 是; 软粘: 否}; 稍糊: 否; 模糊: 否}"),
    (ck.C45Classifier, "watermelon_2.0_alpha", "zh", "纹理 {清晰: 是; 稍糊: 否; 模糊: 否}"),
    (ck.C45Classifier, "watermelon_3.0", "zh", "纹理 {清晰: 密度 {≤0.36: 否; >: 是}; 稍糊: 否; 模糊: 否}"),
    (ck.C45Classifier, "iris", "en", "petal_width {≤0.6: setosa; >: petal_width {≤1.7: petal_length {≤4.9: versicolor; >: petal_width {≤1.5: virginica; >: versicolor}}; >: virginica}}"),
]  # fmt: skip


@pytest.mark.parametrize(("cls", "name", "lang", "expected"), TREES)
def test_the_books_trees(cls, name, lang, expected):
    assert nested(cls().fit(*book(name, lang))) == parsed(expected)


def test_numeric_watermelons():
    X, y = book("watermelon_3.0")
    expected = "含糖率 {≤0.126: 否; >: 密度 {≤0.3815: 否; >: 含糖率 {≤0.2045: 密度 {≤0.56: 是; >: 否}; >: 是}}}"
    assert nested(ck.ID3Classifier().fit(X["密度", "含糖率"], y)) == parsed(expected)


def test_best_cuts_of_golf():
    working = explained(ck.ID3Classifier(), "golf", "en")
    for where, cuts in {
        ROOT: ("≤ 84", "≤ 82.5"),
        "outlook = sunny": ("≤ 77.5", "≤ 77.5"),
        "outlook = rain": ("≤ 66.5", "≤ 75"),
    }.items():
        tests = column_of(working, where, 1)
        assert (tests["temperature"], tests["humidity"]) == cuts


def test_each_correction_of_c45_can_be_switched():
    def root(name, lang, corrections):
        return nested(
            ck.C45Classifier(corrections=corrections, pruning=None).fit(*book(name, lang))
        )

    assert root("golf", "en", False)[0] == "temperature"
    assert root("golf", "en", ["average"])[0] == "outlook"
    assert root("watermelon_3.0", "zh", False)[0] == "含糖率"
    assert root("watermelon_2.0", "zh", False)[1]["清晰"][0] == "触感"

    working = explained(ck.C45Classifier(), "golf", "en")
    assert result_of(working, "node-1.column-1.penalty") == near(-0.1811)
    assert result_of(working, "node-1.column-2.penalty") == near(-0.0824)
    sunny = node_where(working, "outlook = sunny")
    assert result_of(working, f"{sunny}.column-2.penalty") == near(0.7710)
    assert result_of(working, f"{sunny}.column-2.ratio") == near(0.7940)
    assert "that meets it is 75" in working.to_text("en")


def test_binary_gini():
    working = explained(ck.CARTClassifier(), "loan")
    assert result_of(working, "node-1.impurity") == near(0.48)
    best = {"年龄": 0.44, "有工作": 0.32, "有自己的房子": 0.2667, "信贷情况": 0.32}
    assert column_of(working, ROOT) == near(best)
    for column, alone in {
        0: {"青年": 0.44, "中年": 0.48, "老年": 0.44},
        3: {"一般": 0.32, "好": 0.4741, "非常好": 0.3636},
    }.items():
        trials = rows_of(working, f"node-1.column-{column}.trials")
        assert {min(row[0].split(" | "), key=len): row[-1] for row in trials} == near(alone)
    for name, lang, column, alone, gini in [
        ("weather_nominal", "en", "outlook", "overcast", 0.3571),
        ("watermelon_2.0", "zh", "纹理", "清晰", 0.2859),
    ]:
        model = ck.CARTClassifier()
        assert column_of(explained(model, name, lang), ROOT)[column] == near(gini)
        assert nested(model)[0] == column and alone in nested(model)[1]


def test_fractional_rows():
    working = explained(ck.ID3Classifier(), "watermelon_2.0_alpha")
    for where, gains in {
        ROOT: [0.2520, 0.1712, 0.1448, 0.4236, 0.2888, 0.0057],
        "纹理 = 清晰": [0.0071, 0.3878, 0.2186, 0.2972, 0.3477],
        "纹理 = 稍糊": [0.3051, 0.0408, 0.3814, 0.2160, 0.2971],
        "纹理 = 模糊": [0.3228, 0.3228, 0.0627, 0.3228, 0.0627],
    }.items():
        assert list(column_of(working, where).values()) == near(gains)
    assert result_of(working, "node-1.column-0.known") == near(0.9852)
    assert [row[2] for row in rows_of(working, "node-1.children")] == near([3.4, 7.9333, 5.6667])
    assert "0.467 of row 8, 0.467 of row 10" in working.to_text("en")

    rules = ck.C45Classifier().fit(*book("watermelon_2.0_alpha")).rules()
    assert [rule.errors for rule in rules] == approx([0.2, 1.47, 1.33], abs=0.005)


class TestPruningOnWatermelons:
    def fitted(self, pruning, prefer=("脐部", "是"), **parameters):
        X, y = book("watermelon_2.0")
        train, held = (
            np.array([1, 2, 3, 6, 7, 10, 14, 15, 16, 17]) - 1,
            np.array([4, 5, 8, 9, 11, 12, 13]) - 1,
        )
        held_out = {"X_val": X[held], "y_val": y.gather(held)}
        model = ck.ID3Classifier(pruning=pruning, prefer=prefer, **parameters)
        model.fit(X[train], y.gather(train), **held_out)
        right = (held[model.predict(X[held]) == y.gather(held).to_numpy()] + 1).tolist()
        return model, right, model.explain_fit(X[train], y.gather(train), **held_out)

    def test_unpruned(self):
        model, right, working = self.fitted(None)
        assert list(column_of(working, ROOT).values()) == near(
            [0.2755, 0.1145, 0.1735, 0.1735, 0.2755, 0]
        )
        assert nested(model) == parsed(
            "脐部 {凹陷: 色泽 {青绿: 是; 乌黑: 是; 浅白: 否}; 稍凹: 根蒂 {蜷缩: 否; 稍蜷: 色泽 {青绿: 是;"
            "乌黑: 纹理 {清晰: 否; 稍糊: 是; 模糊: 是}; 浅白: 是}; 硬挺: 是}; 平坦: 否}"
        )
        assert right == [4, 11, 12]

    def test_pre_pruning(self):
        model, right, working = self.fitted("pre")
        assert nested(model) == parsed("脐部 {凹陷: 是; 稍凹: 是; 平坦: 否}")
        assert right == [4, 5, 8, 11, 12]
        shown = [block.id for block in working.find("steps").blocks if hasattr(block, "id")]
        assert shown == ["node-1", "node-2", "node-4", "pruning"]
        assert "a leaf gets 4 wrong, and the split 2. That is better" in working.to_text("en")
        sevenths = {r[1]: [round(7 * a) for a in r[5:7]] for r in rows_of(working, "pruning.table")}
        assert sevenths == {ROOT: [3, 5], "脐部 = 凹陷": [5, 4], "脐部 = 稍凹": [5, 5]}

    def test_post_pruning(self):
        model, right, working = self.fitted("rep")
        assert nested(model) == parsed(
            "脐部 {凹陷: 是; 稍凹: 根蒂 {蜷缩: 否; 稍蜷: 色泽 {青绿: 是; 乌黑: 是; 浅白: 是}; 硬挺: 是}; 平坦: 否}"
        )
        assert len(right) == 5
        sevenths = [[round(7 * a) for a in row[5:7]] for row in rows_of(working, "pruning.table")]
        assert sevenths == [[4, 3], [4, 4], [5, 4], [5, 5], [3, 5]]
        assert nested(self.fitted("rep", prune_ties=True)[0]) == nested(self.fitted("pre")[0])

    @pytest.mark.parametrize(
        ("prefer", "right"),
        [(["是"], [2, 4, 4]), (["是", "触感", "脐部", "纹理", "敲声", "根蒂"], [6, 6, 6])],
    )
    def test_other_tie_rules(self, prefer, right):
        assert [len(self.fitted(pruning, prefer)[1]) for pruning in (None, "pre", "rep")] == right


def test_pessimistic_pruning():
    model = ck.ID3Classifier(pruning="pep")
    rows = rows_of(explained(model, "contact_lenses", "en"), "pruning.table")
    # N, e, E, L, E′, SE, e + ½
    expected = [
        [24, 9, 0, 9, 4.5, 1.9121, 9.5],
        [12, 7, 0, 8, 4, 1.6330, 7.5],
        [6, 1, 0, 4, 2, 1.1547, 1.5],
        [6, 2, 0, 4, 2, 1.1547, 2.5],
    ]
    assert np.array([row[2:9] for row in rows]) == near(np.array(expected))
    assert [row[-1] for row in rows] == ["keep", "keep", "make a leaf", "make a leaf"]
    assert model.get_n_leaves() == 3
    assert model.score(*book("contact_lenses", "en")) == 21 / 24


def test_mingers_example():
    counts = {"a": (8, 3), "b": (7, 2), "c": (3, 6), "d": (2, 4)}
    rows = [(x, y) for x, pair in counts.items() for y in (0, 1) for _ in range(pair[y])]
    table = pl.DataFrame(rows, ["x", "y"], orient="row")
    X, y = table[:, :1], table["y"]
    (row,) = rows_of(ck.ID3Classifier(pruning="pep").fit(X, y).explain_fit(X, y), "pruning.table")
    assert row[2:9] == near([35, 15, 10, 4, 12, 2.8082, 15.5])
    assert row[-1] == "keep"


@pytest.mark.parametrize(
    ("weight", "errors", "estimate"),
    [(1, 0, 0.75), (6, 0, 1.237797), (2, 0.5, 1.395747), (2, 1, 1.791493), (16, 1, 2.475715), (14, 5, 6.761120)],
)  # fmt: skip
def test_error_estimates(weight, errors, estimate):
    assert estimated_errors(weight, errors, 0.25, 0.6744897502) == approx(estimate, abs=1e-6)


def test_quinlans_three_leaves_are_pruned():
    X, y = [["n"]] * 6 + [["y"]] * 9 + [["u"]], ["d"] * 15 + ["r"]
    model = ck.ID3Classifier(pruning="error").fit(X, y)
    (row,) = rows_of(model.explain_fit(X, y), "pruning.table")
    assert row[4:6] == near([2.4757, 3.2726])
    assert model.get_n_leaves() == 1


def test_regression_tree():
    model = ck.CARTRegressor(max_depth=2)
    working = explained(model, "regression_tree")
    assert result_of(working, "node-1.impurity") == near(19.1142)
    cuts, left, right, loss = zip(*rows_of(working, "node-1.column-0.trials"), strict=True)
    assert cuts == tuple(f"≤ {i}.5" for i in range(1, 10))
    assert left == near((5.56, 5.63, 5.7233, 5.8925, 6.074, 6.2367, 6.6171, 6.8775, 7.1133))
    assert right == near((7.5011, 7.7263, 7.9857, 8.25, 8.54, 8.9125, 8.9167, 9.025, 9.05))
    assert loss == near((15.7231, 12.0834, 8.3656, 5.7755, 3.9113, 1.93, 8.0098, 11.7354, 15.7386))
    halves = [row[-1] for n in (2, 3) for row in rows_of(working, f"node-{n}.column-0.trials")]
    assert halves == near([1.3087, 0.754, 0.2771, 0.4367, 1.0643, 0.0717, 0.02125, 0.0467])
    assert [rule.answer for rule in model.rules()] == near([5.7233, 6.75, 8.8, 9.025])
    assert model.predict([[10]]) == approx([9.025])
    line = working.find("steps.plot").layers[1]
    assert line.x[1:-1] == [3.5, 3.5, 6.5, 6.5, 8.5, 8.5]
    assert [exact(y) for y in line.y[::2]] == near([5.7233, 6.75, 8.8, 9.025])
