"""The cells for Python: an array, a pandas frame and a Polars frame."""

import tempfile
from pathlib import Path

import joblib
import numpy as np
import tables
from cells import Cell, race

import chalklearn as ck

WORSE = 0.05  # in accuracy or R², on at least 400 new rows
APART = 0.02  # standard deviations of the target
UNLIKE = 0.005  # of the rows' classes


def columns_of(X):
    """Those of numbers, and those of text."""
    if isinstance(X, np.ndarray):
        return None
    text = [
        name for name in X.columns if "str" in str(X[name].dtype).lower() or X[name].dtype == object
    ]
    return [name for name in X.columns if name not in text], text


def check_equal(model, peer, rows, task):
    ours, theirs = model.predict(rows), peer.predict(rows)
    if task == "classify":
        assert np.mean(ours != theirs) <= UNLIKE, f"{np.mean(ours != theirs):.1%} differ"
    else:
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=APART)


def cells(table, learner, pair, door, wanted):
    X, y, new, new_y = tables.load(table, door, pair.task, pair.most_rows, pair.most_new)
    given, one = (X, y) if pair.is_supervised else (X,), new[:1]
    model, peer = pair.model(), pair.peer and pair.peer_model(columns_of(X))

    def cell(job, ours, theirs=None, remark=""):
        if wanted(job):
            yield Cell(table, learner, door, job, *race(ours, peer and theirs), remark)

    try:
        model.fit(*given)
    except ck.ChalkError as error:
        yield Cell(table, learner, door, "fit", None, None, str(error))
        return
    yield from cell("fit", lambda: model.fit(*given), lambda: peer.fit(*given))
    if peer and not wanted("fit"):
        peer.fit(*given)
    if peer and pair.agrees and door == "array" and len(X) >= 400:
        check_equal(model, peer, new if pair.agrees == "new" else X, pair.task)
    remark = ""
    if peer and pair.is_supervised and len(new) >= 400 and wanted("predict"):
        ours, theirs = model.score(new, new_y), peer.score(new, new_y)
        remark = f"score {ours:.2f} against {theirs:.2f}" * bool(ours < theirs - WORSE)
    yield from cell("predict", lambda: model.predict(new), lambda: peer.predict(new), remark)
    yield from cell("one row", lambda: model.predict(one), lambda: peer.predict(one))
    if door != "pandas":
        return
    yield from cell("explain", lambda: model.explain_prediction(one).to_text())
    yield from cell("report", lambda: model.explain_fit(*given).to_html())
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "model.chalk"), Path(folder, "model.joblib")
        ck.save(model, ours), joblib.dump(peer, theirs)
        yield from cell("save", lambda: ck.save(model, ours), lambda: joblib.dump(peer, theirs))
        yield from cell("load", lambda: ck.load(ours), lambda: joblib.load(theirs))
