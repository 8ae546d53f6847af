"""The verbs, the order of preference, and learning from feedback."""

import csv
import io
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_diabetes
from working_support import check, rows_of

import chalklearn as ck
from chalklearn.language import ChalkError

FIRST = {"outlook": "sunny", "temperature": 85, "humidity": 85, "windy": False}  # play = no
NEW = FIRST | {"humidity": 88}
THEORY = """
play(no) :- muggy.
play(yes) :- outlook(overcast).
muggy :- temperature(T), humidity(H), T + H > 160.
"""


def heard(answer):
    check(answer.working)
    return answer.value, answer.source


def test_the_order_of_preference(golf):
    assert heard(golf.ask(NEW)) == ("no", "induced")
    rule = golf.tell("if temperature > 84 then play = yes")
    assert heard(golf.ask(NEW)) == ("yes", "told")
    assert heard(golf.ask(FIRST)) == ("no", "remembered")
    golf.retract(rule.number)
    assert heard(golf.ask(NEW)) == ("no", "induced")
    assert heard(golf.ask({"outlook": "snow"})) == heard(golf.ask({})) == (None, "unknown")


def test_analogy_answers_where_a_rule_lacks_its_column(path):
    system = ck.LearningSystem(path, "species")
    system.observe(ck.datasets.load("iris", "en"))
    tested = {c.column for piece in system.knowledge("induced") for c in piece.rule.conditions}
    row = ck.datasets.load("iris", "en").drop("species").row(0, named=True)
    first = system.knowledge("induced")[0].rule.conditions[0].column
    assert first in tested
    del row[first]
    assert heard(system.ask(row)) == ("setosa", "analogy")


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (1, 3, 0, 2), (2, 3, 1, 0), (3, 2, 0, 1)])
def test_any_verb_may_come_first(empty, order):
    verbs = [
        lambda: empty.observe(ck.datasets.load("golf", "en")),
        lambda: empty.tell("if outlook = rain and humidity > 90 then play = no"),
        lambda: empty.ask(NEW),
        lambda: empty.feedback(NEW, "yes"),
    ]
    for j in order:
        verbs[j]().working.to_text("zh")
    rows = FIRST, NEW, {"outlook": "rain", "humidity": 91}
    assert [(a.value, a.source) for a in map(empty.ask, rows)] == [
        ("no", "remembered"),
        ("yes", "remembered"),
        ("no", "told"),
    ]


def test_a_row_as_people_type_it_is_remembered(golf):
    typed = {
        " Windy": "FALSE",
        "HUMIDITY": "８５",
        "temperature": np.float32(85),
        "outlook": " Sunny ",
    }
    for row in (
        typed,
        typed | {"play": "yes", "note": "x"},
        pd.Series(FIRST),
        pl.DataFrame([FIRST]),
    ):
        assert golf.ask(row).number == 1


def test_feedback_corrects_at_once_and_counts(golf):
    rule = golf.tell("if temperature > 84 then play = yes").number
    result = golf.feedback(NEW, "no")
    assert (result.before.number, result.was_right) == (rule, False)
    assert heard(golf.ask(NEW)) == ("no", "remembered")
    check(result.working)
    assert golf.feedback(NEW | {"humidity": 60}, "Yes").was_right
    (piece,) = golf.knowledge("told")
    assert (piece.hits, piece.misses) == (1, 1)
    golf.feedback(FIRST, "yes")
    assert heard(golf.ask(FIRST)) == ("yes", "remembered")
    golf.retract(result.number)
    assert golf.knowledge("told")[0].misses == 0
    assert golf.ask(NEW).source == "told"


def test_a_rule_that_keeps_failing_is_set_aside_until_told_again(golf, said):
    rule = "if temperature > 84 then play = yes"
    golf.tell(rule)
    sources = [golf.feedback(NEW | {"humidity": h}, "no").before.source for h in (91, 92, 93, 94)]
    assert sources == ["told"] * 3 + ["induced"]
    assert any("set aside" in text for text in said)
    assert "set aside" in golf.ask(NEW).working.to_text("en")
    golf.tell(rule)
    assert golf.ask(NEW).source == "told"


def test_relearning_comes_after_a_tenth_more_cases(path):
    system = ck.LearningSystem(path, "big")
    system.observe({"x": range(100), "big": [x > 49 for x in range(100)]})
    relearned = [system.feedback({"x": 200 + j}, True).relearned for j in range(21)]
    assert np.flatnonzero(relearned).tolist() == [9, 20]
    assert system.ask({"x": 70.5}).value is True


def test_one_table_with_a_row_twice_gives_the_majority_or_the_mean(tmp_path):
    system = ck.LearningSystem(tmp_path / "a.kb", "y")
    system.observe({"x": [1, 1, 1], "y": ["a", "a", "b"]})
    assert heard(system.ask({"x": 1})) == ("a", "remembered")
    system = ck.LearningSystem(tmp_path / "b.kb", "y")
    system.observe({"x": [1, 1, 1, 2], "y": [1.5, 1.5, 6.0, 9.9]})
    assert heard(system.ask({"x": 1})) == (3.0, "remembered")


def test_identifiers_are_not_learned_from_and_need_not_be_given(path):
    table = ck.datasets.load("watermelon_2.0", "zh")
    table = table.select(pl.exclude("编号")).with_row_index("编号", 1)
    system = ck.LearningSystem(path, "好瓜")
    system.observe(table)
    row = table.row(11, named=True)
    assert system.ask(row).number == 12
    assert system.ask(row | {"编号": 99}).source != "remembered"
    del row["编号"]
    assert system.ask(row).number == 12
    assert all("编号" not in piece.to_text() for piece in system.knowledge("induced"))


@pytest.mark.parametrize("answers", [[0, 1, 2], ["0", "1", "2"], [True, False], [date(2026, 1, 2)]])
def test_an_answer_comes_back_in_its_own_type(path, answers):
    system = ck.LearningSystem(path, "y")
    for j in range(30):
        system.feedback({"x": j}, answers[j * len(answers) // 30])
    for row, wanted in (({"x": 0}, answers[0]), ({"x": 28.5}, answers[-1])):
        value = ck.LearningSystem(path).ask(row).value
        assert (value, type(value)) == (wanted, type(wanted))


def test_a_column_may_turn_out_to_be_other_than_it_first_seemed(empty):
    rows = [{"doors": d, "load": w} for d, w in [("2", "NA"), ("3", "1.5"), ("5more", "2"), (4, 3)]]
    for row in rows:
        empty.ask(row)
        empty.feedback(row, "yes")
    assert empty.columns == {"doors": "categorical", "load": "numeric", "play": "categorical"}
    assert [empty.ask(row).number for row in rows] == [1, 2, 3, 4]


def test_codes_can_be_declared_later(golf, path):
    with pytest.raises(ChalkError, match=r"“humidity” holds numbers.*“high”.*categorical="):
        golf.feedback(FIRST | {"humidity": "high"}, "no")
    ck.LearningSystem(path, categorical=["Humidity"]).feedback(FIRST | {"humidity": "high"}, "no")
    assert golf.columns["humidity"] == "categorical"
    assert golf.ask(FIRST).number == 1


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda s: s.ask({"outlok": "sunny"}), "Did you mean “outlook”"),
        (lambda s: s.ask(["sunny", 85]), "needs the columns' names"),
        (lambda s: s.ask({"outlook": "rain", "OUTLOOK": "sunny"}), "outlook"),
        (lambda s: s.feedback(FIRST, None), "needs an answer"),
        (lambda s: s.feedback({}, "no"), "at least one other cell"),
        (lambda s: s.feedback({"humidity": float("inf")}, "no"), "infinite"),
        (lambda s: s.feedback({"humidity": [1]}, "no"), "holds list"),
        (lambda s: s.feedback({"outlook": "\udcff"}, "no"), "not text"),
        (lambda s: s.observe({"outlook": ["rain"]}), "no column “play”"),
        (lambda s: s.practise({"humidity": [70, "wet"], "play": ["no"] * 2}), "data row 2"),
        (lambda s: s.retract(1, 999), "no #999"),
        (lambda s: s.retract(source="golf.cvs"), "Did you mean “golf.csv”"),
        (lambda s: s.knowledge("rules"), "case, told"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(golf, path, call, words):
    before = path.read_bytes()
    with pytest.raises(ChalkError, match=words):
        call(golf)
    assert path.read_bytes() == before


def test_every_piece_has_its_origin_and_can_be_retracted(golf, path):
    golf.tell("if humidity > 99 then play = no", source="the coach")
    golf.derive(THEORY, NEW, source="comfort.pl")
    golf.feedback(NEW | {"outlook": "fog-secret"}, "yes")
    origins = {(piece.kind, piece.verb, piece.source) for piece in golf.knowledge()}
    assert origins == {
        ("case", "observe", "golf.csv"),
        ("case", "feedback", None),
        ("told", "tell", "the coach"),
        ("derived", "derive", "comfort.pl"),
        ("induced", "induce", None),
    }
    check(golf.report())
    check(golf.retract(source="golf.csv").working)
    assert golf.counts()["case"] == 1 and not golf.knowledge("induced")
    golf.retract(piece.number for piece in golf.knowledge())
    assert not golf.knowledge() and not golf.columns
    assert heard(golf.ask(FIRST)) == (None, "unknown")
    assert b"fog-secret" not in path.read_bytes()


def test_a_retracted_induced_rule_stays_out_of_use(golf):
    number = golf.ask(NEW).number
    golf.retract(number)
    golf.relearn()
    assert golf.ask(NEW).source in ("analogy", "unknown")
    assert [p.status for p in golf.knowledge("induced") if p.number == number] == ["retracted"]


def test_a_derived_rule_answers_without_its_theory(empty, path):
    check(empty.derive(THEORY, NEW).working)
    system = ck.LearningSystem(path)
    assert heard(system.ask({"Temperature": 61, "humidity": "100"})) == ("no", "derived")
    assert heard(system.ask({"temperature": 60, "humidity": 100})) == (None, "unknown")
    system.feedback({"temperature": 90, "humidity": 90}, "no")
    assert system.knowledge("derived")[0].hits == 1


def test_only_verified_inferences_are_facts(empty):
    water = "cause(greater(pressure(a), pressure(b)), flow(a, b, water)). wet(a, b)."
    heat = "greater(temperature(tea), temperature(ice)). flow(tea, ice, heat)."
    inferred = "cause(greater(temperature(tea), temperature(ice)), flow(tea, ice, heat))"
    check(empty.analogize(water, heat).working)
    assert not empty.knowledge("fact")
    assert any(inferred in piece.content for piece in empty.knowledge("reference"))
    empty.analogize(water, heat, observed=f"{inferred}.")
    assert [inferred in piece.content for piece in empty.knowledge("fact")] == [True]
    assert all(inferred not in piece.content for piece in empty.knowledge("reference"))
    assert empty.analogize(water, heat).numbers[0] == empty.knowledge("fact")[0].number


def test_accuracy_rises_on_a_real_table_and_the_report_plots_it(path):
    data = load_breast_cancer()
    table = pl.DataFrame(data.data[:, 20:], list(data.feature_names[20:]))
    table = table.with_columns(tumour=data.target_names[data.target]).sample(
        200, seed=0, shuffle=True
    )
    system, right = ck.LearningSystem(path, "tumour"), []
    for row in csv.DictReader(io.StringIO(table.write_csv())):
        truth = row.pop("tumour")
        right.append(system.ask(row).value == truth)
        system.feedback(row, truth)
    assert np.mean(right[:20]) + 0.1 < np.mean(right[-100:]) > 0.85
    report = system.report()
    recent, so_far = report.find("kb-accuracy").layers
    assert recent.y[-1] == pytest.approx(100 * np.mean(right[-20:]))
    assert so_far.y == pytest.approx(100 * np.cumsum(right) / np.arange(1, 201))
    assert [row[2] for row in rows_of(report, "kb-parts")] == np.reshape(right, (5, 40)).sum(
        1
    ).tolist()
    assert "<svg" in report.to_html("zh")


def test_a_quantity_is_answered_better_than_by_its_mean(path):
    data = load_diabetes(scaled=False)
    table = pl.DataFrame(data.data, list(data.feature_names)).with_columns(y=data.target)
    system = ck.LearningSystem(path, "y")
    system.observe(table[:380])
    check(system.practise(table[380:]).working)
    errors = system.history()["error"].drop_nulls()
    assert len(errors) > 40
    assert errors.mean() < 0.85 * np.abs(data.target[380:] - data.target[:380].mean()).mean()
    check(system.report())


CELLS = st.fixed_dictionaries({"a": st.sampled_from("pq")}, optional={"b": st.integers(0, 1)})


@settings(max_examples=15)
@given(st.lists(st.tuples(CELLS, st.sampled_from(["yes", "no"]), st.booleans()), max_size=12))
def test_memory_equals_a_list_of_what_was_not_retracted(tmp_path_factory, steps):
    path, kept = tmp_path_factory.mktemp("kb") / "a.kb", []
    systems = [ck.LearningSystem(path, "y") for _ in range(2)]
    for j, (row, answer, is_retraction) in enumerate(steps):
        kept.append((systems[j % 2].feedback(row, answer).number, row, answer))
        if is_retraction:
            systems[0].retract(kept.pop(j % len(kept))[0])
    for row, _, _ in steps:
        latest = [answer for _, cells, answer in kept if cells == row][-1:]
        answers = [system.ask(row) for system in (*systems, ck.LearningSystem(path))]
        assert len({(each.value, each.source) for each in answers}) == 1
        if latest:
            assert [answers[0].value] == latest and answers[0].source == "remembered"
