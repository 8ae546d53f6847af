"""docs/limits.md states the figures that the code enforces."""

import csv
import re
import sqlite3
import tracemalloc
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import chalklearn as ck
from chalklearn.web.settings import Settings

PAGE = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
STATED = {
    what: [int(figure.replace(",", "")) for figure in figures.split("; ")]
    for what, figures in re.findall(r"(?m)^\| (.+) \| ([\d,; ]+) \|$", PAGE)
}
# How a row starts → each of its figures: a module, then its constants.
SOURCES = {
    "Rows above": "table.header ROWS_SEARCHED",
    "Cells of an xlsx": "table.sheet_xml MOST_CELLS",
    "Bytes of a workbook": "table.sheet_xml MOST_UNZIPPED_BYTES",
    "Cells of an ARFF": "table.arff MOST_CELLS",
    "Read from a database": "table.database.reading MOST_CELLS MOST_BYTES",
    "Characters in a cell": [csv.field_size_limit()],
    "Cells that": "table.delimited MOST_PADDING",
    "A written xlsx": "table.writer _EXCEL_ROWS _EXCEL_COLUMNS _EXCEL_CHARACTERS",
    "Any learner": "estimator MOST_ROWS; table.heading MOST_CLASSES; table.coding MOST_CATEGORIES",
    "Trees": "trees.growth MOST_NODES MOST_COUNTS",
    "SVM": "svm.base MOST_KERNEL_ROWS; svm.estimators MOST_PAIRED_CLASSES;"
    " svm.similarity MOST_DEGREE",
    "Linear and": "features.listing MOST_TERMS MOST_DEGREE",
    "With more terms": "features.wide MOST_LISTED MOST_CELLS",
    "Logistic": "features.listing MOST_LISTED;"
    " regression.logistic.large.choosing MOST_COEFFICIENTS",
    "The same by Newton": "features.listing MOST_TERMS;"
    " regression.logistic.problem MOST_UNKNOWNS MOST_CLASSES",
    "Curves": "regression.curve.binding MOST_PARAMETERS;"
    " formulas.parser MOST_CHARACTERS MOST_DEPTH",
    "Networks": "neural.bp.network MOST_WEIGHTS MOST_LAYERS MOST_UNITS",
    "k-means": "discovery.kmeans.estimators MOST_CLUSTERS MOST_TRIED MOST_RESTARTS;"
    " discovery.kmeans.space MOST_INDICATORS",
    "Cobweb": "discovery.cobweb.learning MOST_CATEGORIES",
    "Version": "symbolic.concepts.estimators MOST_COLUMNS;"
    " symbolic.concepts.hierarchies MOST_LEVELS; symbolic.concepts.estimators MOST_LISTED",
    "Laws": "discovery.laws.finding MOST_COLUMNS",
    "Association": "discovery.itemsets.settings MOST_SETS MOST_RULES;"
    " discovery.itemsets.counting MOST_GIGABYTES",
    "Hopfield memory": "neural.memory.patterns MOST_PIXELS MOST_PATTERNS MOST_CELLS",
    "Hopfield programs": "neural.optimising.statements MOST_VARIABLES MOST_CONSTRAINTS",
    "Tours": "neural.optimising.cities MOST_CITIES",
    "MB of a file": "cli.texts MOST_MEGABYTES",
    "A told rule": "symbolic.instruction.parser MOST_CHARACTERS MOST_ALTERNATIVES",
    "A knowledge": "workflow.knowledge.teaching MOST_RULES;"
    " workflow.knowledge.intake MOST_COLUMNS MOST_ROWS",
    "Prolog": "symbolic.logic.reading MOST_CHARACTERS; symbolic.logic.grammar MOST_DIGITS;"
    " symbolic.logic.terms MOST_SYMBOLS",
    "A proof": "symbolic.logic.proving LIMIT; symbolic.logic.generalizing MOST_LIMIT;"
    " symbolic.logic.regressing MOST_CONDITIONS",
    "Analogy: facts": "symbolic.analogy.facts MOST_FACTS MOST_PARTS DEEPEST WIDEST",
    "Analogy: sources": "symbolic.analogy.mapping MOST_SOURCES;"
    " symbolic.analogy.matching MOST_MATCHES",
    "A rote": "symbolic.rote.keeping MOST_BYTES; symbolic.rote.codec MOST_LEVELS",
    "Bytes of a model": "workflow.model_file MOST_BYTES MOST_MANIFEST_BYTES",
    "SQL": "workflow.sql.trees MOST_LEAVES MOST_SHARING_LEAVES; workflow.sql.answers MOST_SCORES;"
    " workflow.sql.inputs MOST_CHARACTERS",
    "The workbench: MB": [Settings().most_megabytes, Settings.shared("").most_megabytes],
    "The workbench: browsers": "web.desks MOST_DESKS; web.writing MOST_CHARACTERS",
}


def enforced(source):
    if not isinstance(source, str):
        return source
    return [
        getattr(import_module(f"chalklearn.{module}"), name)
        for module, *names in map(str.split, source.split(";"))
        for name in names
    ]


@pytest.mark.parametrize("what", STATED)
def test_each_figure_is_the_codes(what):
    (source,) = (source for start, source in SOURCES.items() if what.startswith(start))
    assert STATED[what] == enforced(source)


def test_no_row_has_left_the_page():
    assert len(STATED) == len(SOURCES)


def test_a_sparse_file_is_refused_before_its_zeros_are_made(tmp_path, monkeypatch):
    names = "".join(f"@attribute a{n} numeric\n" for n in range(10_001))
    (tmp_path / "t.arff").write_text(f"@relation r\n{names}@data\n" + "{}\n" * 10_000, "utf-8")
    monkeypatch.delattr("chalklearn.table.arff._row")
    with pytest.raises(ck.ChalkError, match="100000000 cells"):
        ck.read_table(tmp_path / "t.arff")


@pytest.mark.parametrize("header_row", [0, 1])
def test_one_long_line_does_not_fill_the_memory(header_row, tmp_path):
    (tmp_path / "t.csv").write_text("a" + "," * 30_000 + "\n" + "1\n" * 30_000, "utf-8")
    with pytest.raises(ck.ChalkError, match="stray separators"):
        ck.read_table(tmp_path / "t.csv", header_row=header_row)


def test_a_list_of_facts_has_the_limit_of_a_text():
    with pytest.raises(ck.ChalkError, match="5001"):
        ck.map_analogy([f"p(a{n})" for n in range(5_001)], "p(a)")


def test_a_model_that_could_not_be_loaded_is_not_saved(tmp_path, monkeypatch):
    model = ck.KNNClassifier(1).fit([[n] for n in range(200)], [0, 1] * 100)
    monkeypatch.setattr("chalklearn.workflow.model_file.MOST_BYTES", 1_000)
    with pytest.raises(ck.ChalkError, match="would not fit"):
        ck.save(model, tmp_path / "m.chalk")


@contextmanager
def within(megabytes):
    """Of what Python and NumPy allocate."""
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 2**20
    finally:
        tracemalloc.stop()


def test_coefficients_are_counted_before_the_classes_of_each_category(monkeypatch):
    monkeypatch.delattr("chalklearn.regression.logistic.large.choosing._lacking")
    with pytest.raises(ck.ChalkError, match="limit is 2000000"):
        ck.LogisticRegression().fit({"c": [f"v{n}" for n in range(6_000)]}, np.arange(6_000) % 400)


def test_categories_that_are_only_declared_take_no_room():
    declared = pl.Enum([f"v{n}" for n in range(40_000)])
    X = pl.DataFrame({"c": pl.Series(["v7", "v39000"] * 600, dtype=declared)})
    ck.LogisticRegression(solver="lbfgs").fit(X[:4], [0, 1, 0, 1])  # which imports SciPy
    with within(40):
        model = ck.LogisticRegression().fit(X, np.arange(1_200) % 300)
    assert model.fitted_.trail.hold.code == 7
    unseen = np.array([[8.0], [7.0]])
    assert model.fitted_.terms.dense(unseen)[:, 1] == pytest.approx([0.5, 0])


def test_gradients_added_in_batches_give_the_same_model(monkeypatch):
    X, y = np.random.default_rng(0).normal(size=(5_000, 3)), np.arange(5_000) % 130
    model = ck.LogisticRegression(C=1, solver="lbfgs", n_jobs=1)
    at_once = model.fit(X, y).coef_
    monkeypatch.setattr("chalklearn.regression.logistic.large.objective.HELD_CELLS", 1)
    assert np.array_equal(model.fit(X, y).coef_, at_once)


def test_the_names_of_columns_are_listed_once():
    schema = ck.NaiveBayes().fit([[0], [1]], [0, 1]).heading_.schema
    assert schema.names is schema.names


@pytest.mark.parametrize(
    ("limit", "words"), [("inputs.MOST_CHARACTERS", "longer"), ("answers.MOST_SCORES", "classes")]
)
def test_sql_is_refused_before_it_is_all_written(limit, words, monkeypatch):
    X, written = np.random.default_rng(0).normal(size=(90, 20)), []
    model = ck.LogisticRegression(C=1).fit(X, np.arange(90) % 30)
    monkeypatch.setattr(f"chalklearn.workflow.sql.{limit}", 25)
    monkeypatch.setattr(
        "chalklearn.workflow.sql.linear._standardised", lambda *_: written.append(1) or "x"
    )
    with pytest.raises(ck.ChalkError, match=words):
        ck.to_sql(model)
    assert len(written) < 20


def test_more_classes_allow_fewer_nodes(monkeypatch):
    monkeypatch.setattr("chalklearn.trees.growth.MOST_COUNTS", 20_000)
    codes, tree = np.random.default_rng(0).integers(0, 50, (400, 2)), ck.ID3Classifier()
    tree.set_params(categorical=[0, 1]).fit(codes, np.arange(400) % 2)
    with pytest.raises(ck.ChalkError, match="passed 1000 nodes"):
        tree.fit(codes, np.arange(400) % 20)


@pytest.mark.parametrize("cell", ["'a'", "zeroblob(100000)", "iif(i > 1, zeroblob(100000), NULL)"])
def test_a_database_is_limited_by_bytes_too(cell, tmp_path, monkeypatch):
    rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)"
    with closing(sqlite3.connect(tmp_path / "t.db")) as connection:
        connection.execute(f"CREATE VIEW v AS {rows} SELECT {cell} AS c FROM n")
    monkeypatch.setattr("chalklearn.table.database.reading.MOST_BYTES", 1_000_000)
    monkeypatch.setattr("chalklearn.table.database.reading.BLOCK_BYTES", 500_000)
    with within(50), pytest.raises(ck.ChalkError, match="1000000 bytes"):
        ck.read_table(tmp_path / "t.db")


@pytest.mark.parametrize("answer", [np.broadcast_to(0.0, 10**7), [bytes(400_000)] * 200])
def test_a_rote_answer_is_refused_before_it_is_copied(answer, tmp_path, monkeypatch):
    monkeypatch.setattr("chalklearn.symbolic.rote.keeping.MOST_BYTES", 1_000_000)
    with ck.RoteMemory(tmp_path / "m.rote") as memory, within(10):
        with pytest.raises(ck.ChalkError, match="limit is 1000000"):
            memory.store("k", answer)
        assert not len(memory)


def test_variables_are_counted_before_their_names_are_compared(monkeypatch):
    monkeypatch.delattr("chalklearn.neural.optimising.statements._check_run_together")
    with pytest.raises(ck.ChalkError, match="41 variables"):
        ck.hopfield_solve("max " + " + ".join(f"x{n}" for n in range(41)))
