"""Learning by instruction: reading a rule, and its three checks."""

from datetime import date
from itertools import product

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from working_support import check, rows_of

import chalklearn as ck
from chalklearn.language import ChalkError
from chalklearn.symbolic.instruction import regions
from chalklearn.symbolic.instruction.parser import parse_rule
from chalklearn.symbolic.instruction.rules import Condition, Rule

SUNNY = "if outlook = sunny and humidity > 75 then play = no"


@pytest.mark.parametrize(
    "typed",
    [
        SUNNY,
        "IF Outlook IS Sunny AND HUMIDITY is greater than 75.0, THEN Play is NO.",
        "R1: if outlook == 'sunny' && humidity>75 -> play = no;",
        "if outlook = sunny,\n   humidity above 75\nthen play = no",
        "如果outlook＝sunny且humidity＞７５那么play＝no。",
        "若 outlook 是 sunny，并且 humidity 大于 75，则 play 为 no",
        "\ufeff# the summer rule\n\nif (outlook in {sunny}) and (humidity > 75) then play = no\n",
        "(1) if the outlook is sunny and 75 < humidity then no  # too damp",
        "'if not (outlook != sunny or humidity is no more than 75): play = no'",
        "outlook = sunny & humidity exceeds 75 => play = no,",
        ["# a list of lines", "if outlook = sunny, humidity is higher than 75, play = no"],
        "规则一：如果：outlook=sunny且humidity>75，那么就play=no",
        "①当outlook=sunny且humidity>75时，play=no",
        "如果outlook=sunny且humidity>75就play=no；如果humidity>75且outlook=sunny则no",
    ],
)
def test_a_rule_as_people_type_it(golf, typed):
    golf.tell(typed)
    assert [piece.to_text("en") for piece in golf.knowledge("told")] == [SUNNY]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("如果天气=晴或雨且湿度不大于75那么打球=是", [["天气=晴,雨", "湿度≤75"]]),
        ("若是否有房是是且形状为不规则则打球为是", [["是否有房=是", "形状=不规则"]]),
        ("如果 温度 = 温和 和 行为 不是 好 那么 打球 = 是", [["温度=温和", "行为≠好"]]),
        ("若h介于1和5之间且k在2到3之间则t=1", [["h≥1", "h≤5", "k≥2", "k≤3"]]),
        ("如果就业=是且成就=高就就业率=1", [["就业=是", "成就=高"]]),
        ("if h is 75 or more and k is not above 2 then t = 1", [["h≥75", "k≤2"]]),
        ("if 9 >= h > 7 and 2020 > 5 and k => 1 then t = 1", [["h≤9", "h>7", "2020>5", "k≥1"]]),
        ("-5 < h and # of cars = #1 -> t = 1", [["h>-5", "# of cars=#1"]]),
        (
            "if not (a = 1 and b < 2) and notes = x then t = 1",
            [["a≠1", "notes=x"], ["b≥2", "notes=x"]],
        ),
        ("if h is not between 1 and 5 then t = 1", [["h<1"], ["h>5"]]),
        ("若h不在1到5之间则t=1", [["h<1"], ["h>5"]]),
        ("if 60 < h <= 75 then t = 1", [["h>60", "h≤75"]]),
        ("if h between 1 and 5 and d = R&D then t = 1", [["h≥1", "h≤5", "d=R&D"]]),
        ("if a = 1 or b = 2 and c = 3 then t = 1", [["a=1"], ["b=2", "c=3"]]),
        ("if (a = 1 or b = 2) and c = 3 then t = 1", [["a=1", "c=3"], ["b=2", "c=3"]]),
        ("if petal length (cm) =< 2.45 then t = Iris setosa", [["petal length (cm)≤2.45"]]),
        ('if `a and b` not in (x, "y, z") then t = 1', [["a and b≠x,y, z"]]),
        ("if color = orange or brand = ford then t = android", [["color=orange"], ["brand=ford"]]),
    ],
)
def test_what_a_rule_means(typed, meant):
    assert meant == [
        [test.name.text + test.sign + ",".join(v.text for v in test.values) for test in tests]
        for tests in parse_rule(typed).alternatives
    ]


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("outlook = sunny then play = no", "▶outlook.*starts with “if”"),
        ("if outlook = sunny", "sunny▶.*“then”"),
        ("if outlook = then play = no", "▶then.*A value"),
        ("if windy then play = no", "▶windy.*a comparison"),
        ("if (windy = true then play = no", "closing bracket"),
        ("if windy = true then play = no else play = yes", "no “else”"),
        ("if outlook = sunny humidity > 75 then play = no", "two conditions"),
        ("if outlok = sunny then play = no", "▶outlok.*Did you mean “outlook”"),
        ("if colour = red then play = no", "▶colour.*outlook, temperature"),
        ("if outlook = snow then play = no", "▶snow.*overcast, rain, sunny.*quotes"),
        ("if outlook = rain then play = maybe", "▶maybe.*no, yes"),
        ("if humidity in (60, 75] then play = no", "range or two values"),
        ("if humidity > 5 then do not play", "▶do not play.*one answer"),
        ("if outlook > 3 then play = no", "no order"),
        ("if humidity = high then play = no", "▶high.*holds numbers"),
        ("if humidity > 1,200 then play = no", "more than one way"),
        ("if humidity > 5 then windy = true", "answers “play”"),
        ("if play = yes then play = no", "cannot be a condition"),
        ("if humidity > 80 and humidity <= 80 then play = no", "No row can meet"),
        ("if outlook = sunny and outlook = rain then play = no", "No row can meet"),
        ("if " + " and ".join(["(humidity > 1 or windy = true)"] * 7) + " then play = no", "64"),
        (SUNNY + "\nif outlook = suny then play = no", "No rule was stored. Line 2"),
        ("  ", "starts with “if”"),
    ],
)
def test_a_mistake_is_named_and_stores_nothing(golf, typed, words):
    with pytest.raises(ChalkError, match=words) as caught:
        golf.tell(typed)
    assert caught.value.to_text("zh") != str(caught.value)
    assert not golf.knowledge("told")


@given(
    st.lists(st.sampled_from([*"()=<>{},\"' 1a晴且或则", "if ", " then ", " and ", " or ", " in "]))
)
def test_any_text_is_a_rule_or_a_named_mistake(parts):
    try:
        assert parse_rule("if " + "".join(parts)).alternatives
    except ChalkError as error:
        assert "▶" in str(error)


def test_quotes_admit_a_new_word_or_column(golf, said):
    golf.tell('if outlook = "snow" and "ice" > 2 then play = no')
    assert golf.ask({"outlook": "Snow", "ice": "3"}).source == "told"
    assert any("No example has “snow”" in text for text in said)


def test_a_rule_told_first_is_checked_when_the_table_comes(empty, said):
    empty.tell("if Outlook = SUNNY and humidty > 75 then play = No")
    empty.tell("if OUTLOOK = overcast then play = YES")
    assert not said
    table = ck.datasets.load("golf", "en")
    with pytest.raises(ChalkError, match="humidty"):
        empty.observe(table)
    empty.retract(1)
    assert rows_of(empty.observe(table).working, "kb-told")[0][2:] == [4, 0]
    assert empty.ask({"outlook": "overcast"}).value == "yes"


def test_bands_dates_and_percentages(path):
    system = ck.LearningSystem(path, "buys")
    days = [date(2026, 1, 1), date(2026, 6, 1)]
    system.observe({"age": ["<=30", ">40"], "day": days, "off": [0.1, 0.3], "buys": ["n", "y"]})
    told = system.tell("if age <= 30 and day < 2026年3月4日 and off <= 10% then buys = n")
    assert told.checks[0].trial == (1, [])
    assert system.ask({"age": "<=30", "day": "2026-03-03", "off": "7%"}).source == "told"
    assert system.ask({"age": "<=30", "day": date(2026, 3, 4), "off": 0.07}).source != "told"


def test_counterexamples_are_named(golf, said):
    told = golf.tell("if windy = true then play = no")
    table = ck.datasets.load("golf", "en").with_row_index(offset=1)
    against = table.filter(pl.col("windy") == "true", play="yes")["index"].to_list()
    assert told.counterexamples == against == [7, 11, 12]
    assert "wrong on 3 of the 6" in said[-1]
    check(told.working)


def test_contradiction_and_redundancy(golf):
    first = golf.tell(SUNNY).number
    with pytest.raises(ChalkError, match=f"contradicts #{first}"):
        golf.tell("if humidity > 75 and humidity > 60 and outlook = sunny then play = yes")
    assert golf.tell("if humidity > 75 and outlook = sunny then play = no").number == first
    assert golf.tell("if outlook = sunny and humidity >= 90 then play = no").implied_by == [first]
    dry = golf.tell("if outlook = sunny and humidity <= 75 then play = yes")
    assert dry.contradicts == dry.implied_by == []
    windy = golf.tell("if windy = true then play = yes")
    assert windy.contradicts == [first, first + 1]
    assert "contradiction" in windy.working.to_text("en")
    check(windy.working)


def test_several_rules_together_make_one_redundant(empty):
    empty.tell(
        "if a < 5 then play = no\nif b = 1 then play = no\nif a >= 5 and a < 9 then play = no"
    )
    assert empty.tell("if a < 8 then play = no").implied_by == [1, 3]
    assert empty.tell("if a <= 9 then play = no").implied_by == []


def test_which_of_two_rules_answers(golf):
    sunny = golf.tell(SUNNY).number  # right on 3 of 3
    golf.tell("if windy = true then play = yes")  # on 3 of 6
    row = {"outlook": "sunny", "humidity": 99, "windy": True, "temperature": 60}
    answer = golf.ask(row)
    assert answer.number == sunny
    assert "(3 + 1) / (3 + 2) = 80.0%" in answer.working.to_text("en")
    exception = golf.tell("if outlook = sunny and humidity > 98 then play = yes").number
    golf.retract(sunny + 1)
    assert golf.ask(row).number == exception


ORDERED = st.builds(
    Condition,
    st.sampled_from("xy"),
    st.sampled_from("=≠<≤>≥"),
    st.tuples(st.sampled_from([1.0, 2.0, 3.0])),
)
WORDED = st.builds(
    Condition,
    st.just("w"),
    st.sampled_from("=≠"),
    st.lists(st.sampled_from("abc"), min_size=1, max_size=2).map(tuple),
)
CONJUNCTIONS = st.lists(ORDERED | WORDED, min_size=1, max_size=3).map(tuple)
RULES = st.builds(Rule, st.lists(CONJUNCTIONS, min_size=1, max_size=2).map(tuple), st.just("t"))
NUMBERS = [None, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5]
GRID = [
    dict(zip("xyw", cells, strict=True)) for cells in product(NUMBERS, NUMBERS, [None, *"abcd"])
]


def covered(rule):
    def meets(cell, sign, values):
        if cell is None or sign in "=≠":
            return cell is not None and (cell in values) == (sign == "=")
        return {"<": cell < values[0], ">": cell > values[0]}.get(sign) or (
            {"≤": cell <= values[0], "≥": cell >= values[0]}.get(sign, False)
        )

    return {
        j
        for j, row in enumerate(GRID)
        if any(all(meets(row[c], s, v) for c, s, v in each) for each in rule.alternatives)
    }


@given(RULES, st.lists(RULES, min_size=1, max_size=4))
def test_overlap_and_implication_equal_enumeration(rule, others):
    rows = covered(rule)
    assert {j for j, row in enumerate(GRID) if rule.applies(row)} == rows
    assert set(rule.covers(pl.DataFrame(GRID)).arg_true()) == rows
    assert Rule.from_json(rule.to_json()) == rule
    assert regions.lies_within(rule, others) == (rows <= set().union(*map(covered, others)))
    for other in others:
        row = regions.shared_row(rule, other)
        assert (row is not None) == bool(rows & covered(other))
        assert row is None or (rule.applies(row) and other.applies(row))
