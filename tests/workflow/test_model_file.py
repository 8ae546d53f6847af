"""Model files: whole when they come back, and refused clearly when they cannot."""

import io
import json
import pickle
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from tree_support import book, tables

import chalklearn as ck

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize(
    "cls", [ck.ID3Classifier, ck.C45Classifier, ck.CARTClassifier, ck.CARTRegressor]
)
@settings(max_examples=15)
@given(table=tables())
def test_a_model_comes_back_whole(cls, table, tmp_path):
    X = table[0]
    model = cls(prefer=[X.columns[-1]]).fit(*table)
    ck.save(model, tmp_path / "模型 1.chalk")
    back = ck.load(tmp_path / "模型 1.chalk")
    assert back.get_params() == model.get_params()
    assert back.predict(X).tolist() == model.predict(X).tolist()
    assert back.explain_fit(*table).to_dict() == model.explain_fit(*table).to_dict()


@pytest.mark.parametrize(
    "y",
    [
        ["a", "b"],
        pl.Series(["007", "7"]),
        [True, False],
        [1.0, 2.0],
        [2**62, 1],
        ["好".encode(), b"x"],
        [date(2026, 1, 1), date(2026, 1, 2)],
    ],
)
def test_classes_keep_their_type(y, tmp_path):
    ck.save(ck.ID3Classifier().fit([[0], [1]], y), tmp_path / "m")
    answers = ck.load(tmp_path / "m").predict([[0], [1]]).tolist()
    assert answers == list(y) and type(answers[0]) is type(y[0])


@pytest.mark.parametrize("name", ["id3", "c45", "cart", "regression"])
def test_files_of_format_1_still_open(name):
    """These files must never be written again: they stand for what users have stored."""
    X, y = book("regression_tree" if name == "regression" else "watermelon_2.0_alpha")
    model = ck.load(STORED / f"{name}-1.chalk")
    expected = json.loads((STORED / "format-1.json").read_text(encoding="utf-8"))[name]
    assert model.predict(X).tolist() == expected["predictions"]
    assert [rule.rows for rule in model.rules()] == expected["leaf_rows"]
    assert model.explain_fit(X, y).find("node-1")


LATER = {
    name: expected
    for file in ("neighbors-and-svm-1.json", "regression-and-bayes-1.json", "networks-1.json")
    for name, expected in json.loads((STORED / file).read_text(encoding="utf-8")).items()
}


@pytest.mark.parametrize("name", LATER)
def test_stored_models_of_the_other_families_still_open(name):
    """Nor must these be written again."""
    (X, y), model = book(LATER[name]["table"]), ck.load(STORED / f"{name}-1.chalk")
    values = getattr(model, LATER[name]["method"])(X[:: len(X) // 8])
    np.testing.assert_allclose(values, LATER[name]["values"], rtol=1e-9)
    assert model.explain_fit(X, y).find("steps")


@pytest.fixture
def saved(tmp_path):
    ck.save(ck.CARTClassifier().fit(*book("watermelon_3.0")), tmp_path / "m.chalk")
    return tmp_path / "m.chalk"


def rewritten(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path.with_name("other.chalk"), "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return path.with_name("other.chalk")


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, "Upgrade"),
        ({"format": "x"}, "not a chalklearn"),
        ({"class": "os.system"}, "does not have"),
        ({"fitted": {}}, "damaged"),
        ({"parameters": {"zzz": 1}}, "damaged"),
    ],
)
def test_a_newer_or_foreign_manifest(saved, change, words):
    with pytest.raises(ck.ChalkError, match=words):
        ck.load(rewritten(saved, "model.json", lambda text: json.dumps(json.loads(text) | change)))


def test_other_files(saved, tmp_path):
    other = tmp_path / "other"
    with pytest.raises(ck.ChalkError, match="Cannot open"):
        ck.load(other)
    for content in (b"", b"a,b\n1,2\n", pickle.dumps(ck.load(saved))):
        other.write_bytes(content)
        with pytest.raises(ck.ChalkError, match="not a chalklearn model"):
            ck.load(other)
    with pytest.raises(ck.ChalkError, match="damaged"):
        ck.load(rewritten(saved, "value.npy", lambda _: npy(np.array([{}], object))))


@given(st.data())
def test_damaged_bytes_are_refused_or_harmless(saved, data):
    content = bytearray(saved.read_bytes())
    at = data.draw(st.integers(0, len(content) - 1))
    content[at:] = data.draw(
        st.sampled_from([b"", bytes([content[at] ^ 0x55]) + content[at + 1 :]])
    )
    saved.with_name("other").write_bytes(content)
    try:
        model = ck.load(saved.with_name("other"))
    except ck.ChalkError:
        return
    assert model.describe() == ck.load(saved).describe()


@pytest.mark.parametrize("name", ["n_children", "column", "subset", "gap_branch"])
@pytest.mark.parametrize("value", [-7, 100])
def test_arrays_that_point_outside_the_tree_are_refused(saved, name, value):
    def spoil(content):
        array = np.load(io.BytesIO(content))
        array[0] = value
        return npy(array)

    with pytest.raises(ck.ChalkError, match="damaged"):
        ck.load(rewritten(saved, f"{name}.npy", spoil))


def test_a_failed_save_loses_nothing(saved, monkeypatch):
    before, model = saved.read_bytes(), ck.load(saved)
    with pytest.raises(NotFittedError):
        ck.save(ck.ID3Classifier(), saved)
    with pytest.raises(ck.ChalkError, match="dict is not one"):
        ck.save({}, saved)

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(ck.ChalkError, match="No space left"):
        ck.save(model, saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_MANIFEST_BYTES"])
def test_a_file_over_the_limit_is_not_called_damaged(saved, limit, monkeypatch):
    monkeypatch.setattr(f"chalklearn.workflow.model_file.{limit}", 100)
    with pytest.raises(ck.ChalkError, match="too large"):
        ck.load(saved)


@pytest.mark.parametrize("limit", ["MOST_BYTES", "MOST_MANIFEST_BYTES"])
@pytest.mark.parametrize("over", [0, 1])
def test_whatever_is_saved_opens(saved, limit, over, monkeypatch):
    model, before = ck.load(saved), saved.read_bytes()
    with zipfile.ZipFile(saved) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    size = sum(sizes.values()) if limit == "MOST_BYTES" else sizes["model.json"]
    monkeypatch.setattr(f"chalklearn.workflow.model_file.{limit}", size - over)
    if over:
        with pytest.raises(ck.ChalkError, match="would not fit"):
            ck.save(model, saved)
        assert saved.read_bytes() == before
    else:
        ck.save(model, saved)
        assert str(ck.load(saved).describe()) == str(model.describe())


def test_a_tree_of_many_classes_is_a_small_file(tmp_path):
    X, y = np.arange(1_000.0)[:, None], np.random.default_rng(0).integers(200, size=1_000)
    model = ck.CARTClassifier().fit(X, y)
    ck.save(model, path := tmp_path / "tree.chalk")
    with zipfile.ZipFile(path) as archive:
        assert path.stat().st_size < sum(member.file_size for member in archive.infolist()) / 5
    assert np.array_equal(ck.load(path).predict_proba(X), model.predict_proba(X))
