"""discover: nothing from noise, what was planted from the rest, and every change counted."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact
from sklearn.datasets import load_diabetes, load_wine
from statsmodels.stats.multitest import multipletests
from working_support import check

import chalklearn as ck
from chalklearn.cli import main
from chalklearn.language import ChalkError, say
from chalklearn.symbolic.rules import conditions
from chalklearn.workflow.discovering import judging
from chalklearn.workflow.discovering.cleaning import clean
from chalklearn.workflow.discovering.findings import Finding
from chalklearn.workflow.discovering.tallies import Bits, phi


def real(load):
    data = load()
    return pl.DataFrame(data.data[:, :6], data.feature_names[:6]).with_columns(y=data.target)


def noise(rows, seed=0):
    random = np.random.default_rng(seed)
    columns = {f"n{j}": random.normal(size=rows) for j in range(4)}
    return random, columns | {f"c{j}": random.choice(list("abc"), rows) for j in range(4)}


def planted(rows=2_000, seed=0):
    random, columns = noise(rows, seed)
    is_odd = random.random(rows) < 0.2
    age, plan = random.uniform(18, 80, rows), random.choice(["basic", "plus", "pro"], rows)
    leaves = random.random(rows) < np.where((age > 55) & (plan == "basic"), 0.9, 0.1)
    current, resistance = random.uniform(1, 9, (2, rows))
    return pl.DataFrame(
        columns
        | {"age": age, "plan": plan, "left": np.where(leaves, "yes", "no")}
        | {f"g{j}": random.normal(size=rows) + 5 * is_odd for j in range(3)}
        | {"I": current, "R": resistance}
        | {"V": current * resistance * random.normal(1, 0.02, rows)}
    )


def kinds(result):
    return [(finding.kind, set(finding.columns)) for finding in result.findings]


@pytest.fixture(scope="module")
def found():
    return ck.discover(planted())


def test_shuffled_real_tables_report_nothing():
    tables = real(load_wine), real(partial(load_diabetes, scaled=False)), ck.datasets.load("iris")
    empty = 0
    for seed in range(100):
        table, random = tables[seed % 3], np.random.default_rng(seed)
        shuffled = pl.DataFrame([column[random.permutation(len(table))] for column in table])
        empty += not ck.discover(shuffled, table.columns[-1] if seed % 2 else None).findings
    assert empty >= 95
    assert all(ck.discover(table).findings for table in tables)


def test_a_planted_rule_cluster_and_law_are_all_that_is_found(found):
    assert sorted(kinds(found), key=str) == [
        ("cluster", {"g0", "g1", "g2"}),
        ("law", {"I", "R", "V"}),
        ("rule", {"age", "plan", "left"}),
    ]
    check(found.working)
    assert found.working.to_html("zh").count("<figure") >= 3


def test_a_rule_is_tested_on_rows_that_it_was_not_found_in(found):
    (rule,) = (finding for finding in found.findings if finding.kind == "rule")
    assert not set(found.ground.mined) & set(found.ground.held)
    cut = next(test.value for test in rule.tests if test.sign == conditions.ABOVE)
    assert cut == pytest.approx(55, abs=2)
    held = planted()[found.ground.held]
    old, basic, left = held["age"] > cut, held["plan"] == "basic", held["left"] == "yes"
    assert rule.figures["confidence"] == left.filter(old & basic).mean()
    assert rule.strength == pytest.approx(np.corrcoef(old & basic, left)[0, 1])
    tables = (
        [[(among & (own == a) & (left == b)).sum() for b in (True, False)] for a in (True, False)]
        for own, among in ((old, basic), (basic, old))
    )
    p = max(fisher_exact(table, alternative="greater").pvalue for table in tables)
    assert rule.p == pytest.approx(p, rel=1e-6, abs=0)


def test_two_columns_that_matter_only_together():
    random, columns = noise(1_000)
    a, b = random.integers(0, 2, (2, 1_000))
    result = ck.discover(columns | {"a": a, "b": b, "y": a ^ b})
    assert kinds(result) == [("rule", {"a", "b", "y"})]


def with_outcome(random, columns, holds, elsewhere=0.1):
    chance = np.where(holds, 0.9, elsewhere)
    return columns | {"y": np.where(random.random(len(holds)) < chance, "yes", "no")}


def test_a_rare_rule_with_a_large_effect_is_reported():
    random = np.random.default_rng(0)
    shop, item = random.choice(list("abcdefghijkl"), (2, 20_000))
    table = with_outcome(random, {"shop": shop, "item": item}, (shop == "a") & (item == "b"), 0.45)
    (rule,) = ck.discover(table).findings
    assert rule.columns == ["shop", "item", "y"] and rule.strength < 0.1


def test_a_rule_is_put_the_right_way_round():
    random, columns = noise(4_000)
    tail = ck.discover(with_outcome(random, columns, columns["n0"] > 1.8, 0.15))
    assert tail.findings[0].columns == ["n0", "y"]
    a, b, c = random.choice(list("wxyz"), (3, 4_000))
    table = with_outcome(random, {"a": a, "b": b, "c": c}, (a == "w") & (b == "x") & (c == "y"))
    first = ck.discover(table).findings[0]
    assert (sorted(first.columns[:-1]), first.columns[-1]) == (["a", "b", "c"], "y")


def test_a_range_of_one_column(tmp_path):
    random = np.random.default_rng(0)
    age = random.integers(18, 80, 2_000)
    table = with_outcome(random, {"age": age}, (age > 30) & (age <= 40))
    result = ck.discover(table)
    assert kinds(result) == [("rule", {"age", "y"})]
    assert "age > 30 and age ≤ 40" in result.findings[0].to_text("en")
    check(result.working)
    result.add_to(system := ck.LearningSystem(tmp_path / "a.kb", "y"))
    assert system.ask({"age": 35}).value == "yes"


@pytest.mark.parametrize(
    "centres", [[[0, 0], [-4, 12], [4, 12]], [[0, 0, 0, 0], [9, 20, 6, 14]]], ids=str
)
def test_blobs_are_one_finding_on_all_their_columns_and_no_law(centres):
    random = np.random.default_rng(0)
    points = random.choice(centres, 300) + random.normal(size=(300, len(centres[0])))
    (finding,) = ck.discover(points).findings
    assert (len(finding.figures["sizes"]), len(finding.columns)) == np.shape(centres)


def test_many_views_of_one_thing_do_not_crowd_out_another():
    random = np.random.default_rng(0)
    size, (a, b) = random.normal(size=1_000), random.choice(list("xyz"), (2, 1_000))
    columns = {f"m{j}": size + random.normal(0, 0.4, 1_000) for j in range(10)}
    table = with_outcome(random, columns | {"a": a, "b": b}, (a == "x") & (b == "y"))
    assert ("rule", {"a", "b", "y"}) in kinds(ck.discover(table, limit=3))


def test_codes_and_slips_are_outliers_in_any_shape_of_column():
    random = np.random.default_rng(0)
    columns = {
        "score": np.r_[[9999] * 6, random.uniform(0, 100, 294)],
        "age": np.r_[[250] * 2, random.integers(18, 80, 298)],
        "children": np.r_[999, random.poisson(0.8, 299)],
    }
    changes = ck.discover(columns).to_dict()["changes"]
    assert [changes[name]["outliers"] for name in columns] == [6, 2, 1]


def test_one_long_cloud_is_no_cluster():
    random, columns = noise(3_000)
    x = random.lognormal(size=3_000)
    result = ck.discover(
        columns | {"x": x, "y": np.round(3 * np.log(x) + random.normal(size=3_000))}
    )
    assert [columns for _, columns in kinds(result)] == [{"x", "y"}]
    assert "cluster" not in dict(kinds(result))


def test_what_a_third_column_explains_is_not_new():
    random = np.random.default_rng(0)
    rain = random.random(4_000) < 0.5
    effects = {name: rain ^ (random.random(4_000) < 0.1) for name in ("wet", "umbrella")}
    result = ck.discover(effects | {"rain": rain})
    assert sorted(map(sorted, (c for _, c in kinds(result)))) == [
        ["rain", "umbrella"],
        ["rain", "wet"],
    ]
    assert "rain accounts for it" in result.working.to_text("en")


def test_gaps_that_come_together_make_no_finding():
    random, columns = noise(2_000)
    is_blank = random.random(2_000) < 0.4
    for name in ("n0", "n1", "c0"):
        columns[name] = pl.Series(columns[name]).set(pl.Series(is_blank), None)
    assert not ck.discover(pl.DataFrame(columns)).findings


def test_a_mostly_empty_column_is_not_filled():
    columns = noise(60)[1] | {"comment": ["late", "late", "ill", *[None] * 57]}
    assert ck.discover(pl.DataFrame(columns)).cleaned["comment"].to_list() == columns["comment"]


def test_a_mostly_empty_column_still_loses_its_outliers():
    doses = [*np.linspace(1, 2, 99).tolist(), 9999.0, *[None] * 200]
    cleaned = ck.discover(noise(300)[1] | {"dose": doses}).cleaned["dose"]
    assert cleaned.to_list() == [*doses[:99], *[None] * 201]


def test_words_that_seldom_repeat_do_not_make_equal_rows_copies():
    sales = {
        "product": [f"item {n % 30}" for n in range(50)],
        "units": [1 + n // 40 for n in range(50)],
    }
    assert len(ck.discover(sales).cleaned) == 50


def test_a_target_gets_a_tree_and_goes_first():
    table = planted()
    result = ck.discover(table, "LEFT")
    assert {finding.kind for finding in result.findings[:2]} == {"model", "rule"}
    (model,) = (finding for finding in result.findings if finding.kind == "model")
    held = table[result.ground.held]
    assert model.figures["accuracy"] == np.mean(
        result.model.predict(held) == held["left"].to_numpy()
    )
    check(result.working)
    check(ck.discover(real(partial(load_diabetes, scaled=False)), "y").working)


def test_every_change_is_counted_and_the_source_is_untouched(tmp_path):
    random = np.random.default_rng(0)
    city = ["New York", "new york", "New  York", "Ｎew York", *["New York", "Oslo"] * 48]
    weight = [7000.0, None, None, *random.normal(70, 8, 97).round(1)]
    table = pl.DataFrame(
        {"id": range(100), "city": city, "weight": weight, "genotype": ["AA", "Aa"] * 50}
    )
    pl.concat([table, table[10:20]]).write_csv(path := tmp_path / "people.csv")
    before = path.read_bytes()
    result = ck.discover(path)
    summary = result.to_dict()
    assert (summary["duplicates_removed"], summary["left_out"]) == (10, ["id"])
    assert summary["changes"] == {
        "city": {"respelt": 3, "outliers": 0, "gaps": 0},
        "weight": {"respelt": 0, "outliers": 1, "gaps": 2},
    }
    assert result.cleaned["weight"][:3].to_list() == [np.median(weight[3:])] * 3
    assert result.cleaned["city"].n_unique() == 2
    assert path.read_bytes() == before
    check(result.working)


def test_equal_rows_of_a_coarse_table_and_a_long_tail_are_kept():
    random, columns = noise(500)
    coarse = ck.discover({name: columns[name] for name in ("c0", "c1")})
    assert len(coarse.cleaned) == 500
    assert not ck.discover(columns | {"income": random.lognormal(10, 1.2, 500)}).to_dict()[
        "changes"
    ]


def test_equal_rows_are_copies_only_if_nearly_equal_ones_are_rare():
    random = np.random.default_rng(0)
    week, basket = random.integers(0, 50, 500), random.integers(0, 100, 500)
    prices = {f"p{j}": random.normal(size=50)[week] for j in range(5)}
    sales = pl.DataFrame(prices | {"basket": basket})
    assert sales.is_duplicated().any() and len(clean(sales, None, False).observed) == 500
    people = pl.DataFrame(random.integers(0, 25, (500, 4)))
    assert len(clean(pl.concat([people, people[:100]]), None, False).observed) == people.n_unique()


def test_a_rare_month_is_no_outlier():
    month = np.repeat([1, 6, 7, 8, 9, 10, 11], [1, 12, 22, 55, 70, 28, 12])
    assert not clean(pl.DataFrame({"month": month}), None, False).changes["month"].outliers


def test_findings_against_a_knowledge_base(found, tmp_path):
    system = ck.LearningSystem(tmp_path / "a.kb", "left")
    system.tell("if plan = basic and age >= 56 then left = yes")
    assert set(dict(kinds(ck.discover(planted(), knowledge=system)))) == {"cluster", "law"}
    system.retract(1)
    assert len(found.add_to(system)) == 4 == len(system.knowledge())
    assert found.add_to(tmp_path / "a.kb") == [
        piece.number for piece in sorted(system.knowledge(), key=lambda p: p.number)
    ]
    assert system.ask({"plan": "basic", "age": 70}).value == "yes"
    assert system.knowledge("finding")[0].to_text("zh") == found.findings[0].to_text("zh")
    check(system.report())
    assert not ck.discover(planted(seed=1), knowledge=tmp_path / "a.kb").findings


def test_small_tables_and_mistakes(caplog):
    assert not ck.discover(ck.datasets.load("golf")).findings
    assert "at least 20 rows" in caplog.text
    for arguments, words in [
        ({"target": "lfet"}, "“left”"),
        ({"limit": 0}, "limit"),
        ({"sheet": 1}, "frame"),
    ]:
        with pytest.raises(ChalkError, match=words):
            ck.discover(planted(50), **arguments)
    with pytest.raises(ChalkError, match="an identifier"):
        ck.discover(planted(50).with_row_index("id"), "id")


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    words = ["discover", "iris", "--target", "品种", "--lang", "zh", "--json", "--report", "r.html"]
    assert main([*words, "--cleaned", "c.csv", "--add-to", "a.kb"]) == 0
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert "品种" in findings[0]["columns"] and "品种" in findings[0]["text"]
    assert len(ck.LearningSystem("a.kb").knowledge("finding")) == len(findings)
    assert "<svg" in Path("r.html").read_text("utf-8") and Path("c.csv").exists()


CELLS = st.lists(
    st.tuples(*[st.sampled_from([0.0, 1.0, 2.0, np.nan])] * 3), min_size=1, max_size=150
)


@given(CELLS)
def test_counts_equal_a_loop(rows):
    tests = [
        conditions.Test(j, sign, 1.0)
        for j, sign in enumerate((conditions.AT_MOST, conditions.EQUAL, conditions.ABOVE))
    ]
    tally = Bits(np.array(rows)).tally(tests)
    whole = [(a <= 1, b == 1, c > 1) for a, b, c in rows if not np.isnan(a + b + c)]
    parts = (
        whole,
        [r for r in whole if r[0] and r[1]],
        [r for r in whole if r[1]],
        [r for r in whole if r[0]],
    )
    for count, part in zip((tally.everyone, tally.own, *tally.parents), parts, strict=True):
        assert (count.rows[0], count.hits[0]) == (len(part), sum(r[2] for r in part))
    x, y = [r[0] and r[1] for r in whole], [r[2] for r in whole]
    if len(set(x)) == len(set(y)) == 2:
        assert phi(tally.own, tally.everyone)[0] == pytest.approx(
            np.corrcoef(x, y)[0, 1], abs=1e-12
        )


@settings(max_examples=6)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_the_correction_is_holms(chances):
    findings = [Finding("rule", [], say("missing"), p, 0, 0, list) for p in chances]
    judging.correct(findings)
    holm = multipletests(chances, method="holm")[1]
    assert [f.corrected_p for f in findings] == pytest.approx(np.minimum(4 * holm, 1))


def test_any_name_is_only_a_name():
    x = np.random.default_rng(0).normal(size=100)
    result = ck.discover({"*": x, "^a$": 3 * x, "<b>": np.where(x > 0, "<script>", "{x}")}, "<b>")
    assert ("law", {"* ", "^a$ "}) in kinds(result)  # the space keeps Polars from seeing a pattern
    assert result.cleaned.columns == ["* ", "^a$ ", "<b>"]
    assert "&lt;b&gt; = " in result.summary.to_html()
