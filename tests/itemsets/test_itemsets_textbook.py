"""Han and Kamber's AllElectronics baskets, and the inputs that other miners get wrong."""

import polars as pl
import pytest
from pytest import approx
from working_support import check, result_of, rows_of

import chalklearn as ck
from chalklearn.language import ChalkError
from chalklearn.progress import Listener, listening

BOOK = ck.datasets.load("allelectronics", lang="en")
TWINS = [list(range(30))] * 2


def short(items):
    return "".join(items)


def test_the_thirteen_sets(tier):
    found = ck.frequent_itemsets(BOOK, min_support=2)
    assert isinstance(found, pl.DataFrame) and len(found) == 13
    assert {short(items): count for items, count in found["itemset", "count"].rows()} == {
        **{"I1": 6, "I2": 7, "I3": 6, "I4": 2, "I5": 2, "I1I2I3": 2, "I1I2I5": 2},
        **{"I1I2": 4, "I1I3": 4, "I1I5": 2, "I2I3": 4, "I2I4": 2, "I2I5": 2},
    }


def test_the_levels(tier):
    working = ck.frequent_itemsets(BOOK, min_support=2).explain()
    check(working)
    assert rows_of(working, "levels") == [
        *([1, 5, 0, 5, 5], [2, 10, 0, 10, 6], [3, 6, 4, 2, 2], [4, 1, 1, 0, 0])
    ]
    pairs = {name: count for name, count, fate in rows_of(working, "level-2-candidates")}
    assert {name: count for name, count in pairs.items() if count < 2} == {
        **{"{I1, I4}": 1, "{I3, I5}": 1, "{I3, I4}": 0, "{I4, I5}": 0}
    }
    assert [row for row in rows_of(working, "level-3-candidates") if row[1] is None] == [
        ["{I1, I3, I5}", None, "pruned: {I3, I5} is not frequent"],
        ["{I2, I3, I4}", None, "pruned: {I3, I4} is not frequent"],
        ["{I2, I3, I5}", None, "pruned: {I3, I5} is not frequent"],
        ["{I2, I4, I5}", None, "pruned: {I4, I5} is not frequent"],
    ]


def test_the_six_rules(tier):
    rules = ck.association_rules(BOOK, 2, 0.7)
    lifts = {
        (short(a), short(b)): lift
        for a, b, lift in rules["antecedent", "consequent", "lift"].rows()
    }
    assert lifts == approx(
        {("I4", "I2"): 9 / 7, ("I5", "I1"): 1.5, ("I5", "I2"): 9 / 7, ("I5", "I1I2"): 2.25}
        | {("I1I5", "I2"): 9 / 7, ("I2I5", "I1"): 1.5}
    )
    assert rules["confidence"].to_list() == [1] * 6 and rules["lift"].is_sorted(descending=True)
    check(working := rules.explain())
    assert result_of(working, "rule-1-lift") == 2.25
    tried = {row[0]: row[1:3] for row in rows_of(working, "rules-tried") if "dropped" in row[-1]}
    failed = ("{I1, I2} → {I5}", "{I1} → {I2, I5}", "{I2} → {I1, I5}")
    assert [tried[rule] for rule in failed] == [[2, 4], [2, 6], [2, 7]]
    assert rules.equals(ck.association_rules(ck.frequent_itemsets(BOOK, 2), min_confidence="70%"))


@pytest.mark.parametrize("support", [0.07, "7%", "0,07", 7, "7"])
def test_seven_in_a_hundred_is_kept(support):
    found = ck.frequent_itemsets([["a"]] * 7 + [["b"]] * 6 + [[]] * 87, min_support=support)
    assert found.rows() == [(["a"], 1, 7, 0.07)]


def test_one_is_a_count_and_one_point_zero_is_all():
    baskets = [["a", "b"], ["a"]]
    assert [len(ck.frequent_itemsets(baskets, least)) for least in (1, 1.0)] == [3, 1]


@pytest.mark.parametrize("baskets", [TWINS, [*TWINS, [99]]])
def test_two_equal_baskets_stop_before_any_triple_is_counted(baskets):
    class Watcher(Listener):
        def progress(self, task, done):
            assert task.values["size"] == 2

    with listening(Watcher()), pytest.raises(ChalkError, match=r"1000000 sets.*30 items.*closed"):
        ck.frequent_itemsets(baskets, min_support=2)
    closed = ck.frequent_itemsets(baskets, min_support=2, closed=True)
    assert closed["itemset", "count"].rows() == [(list(range(30)), 2)]
    check(closed.explain())
    assert len(ck.frequent_itemsets(baskets, min_support=2, max_length=2)) == 30 + 435


def test_a_budget_is_exact():
    assert len(ck.frequent_itemsets(BOOK, 2, max_sets=13)) == 13
    assert len(ck.association_rules(BOOK, 2, 0.7, max_rules=6)) == 6
    with pytest.raises(ChalkError, match="budget of 12 sets"):
        ck.frequent_itemsets(BOOK, 2, max_sets=12)
    with pytest.raises(ChalkError, match="budget of 5"):
        ck.association_rules(BOOK, 2, 0.7, max_rules=5)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        *[({"min_support": bad}, "support cannot") for bad in (0, -1, 2.5, True, "much", "120%")],
        ({"min_support": 30}, "only 9. For a share"),
        ({"min_confidence": 70}, "0.7 or 70%"),
        ({"max_length": 0}, "max_length must"),
        ({"sort_by": "lfit"}, "Did you mean “lift”"),
        ({"form": "wide"}, "onehot"),
        ({"item": "itme"}, "Did you mean “item”"),
    ],
)
def test_mistakes(settings, words):
    with pytest.raises(ChalkError, match=words):
        ck.association_rules(BOOK, **settings)


def test_results_that_cannot_give_rules_say_why():
    found = ck.frequent_itemsets(BOOK, 2)
    for given, least, words in [
        (found, 0.7, "min_confidence="),
        (found.filter(pl.col("size") > 1), None, "filter afterwards"),
        (ck.frequent_itemsets(BOOK, 2, closed=True), None, "only the closed"),
    ]:
        with pytest.raises(ChalkError, match=words):
            ck.association_rules(given, least)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"min_support": 8}, "commonest item is in 7"),
        ({"min_support": 5}, "no frequent set has two"),
        ({"min_support": 3, "min_confidence": 0.9}, "the best has 66.7%"),
        ({"min_support": 2, "min_lift": 3}, "Lower --min-lift"),
    ],
)
def test_an_empty_result_says_what_to_change(settings, words):
    rules = ck.association_rules(BOOK, **settings)
    assert rules.is_empty() and rules.schema == ck.association_rules(BOOK, 2).schema
    check(rules.explain())
    assert words in rules.summary().to_text("en")


def test_the_listener_can_cancel():
    class Impatient(Listener):
        def progress(self, task, done):
            raise KeyboardInterrupt

    with listening(Impatient()), pytest.raises(KeyboardInterrupt):
        ck.frequent_itemsets(BOOK, 2)
