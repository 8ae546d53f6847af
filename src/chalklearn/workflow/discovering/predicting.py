"""The findings that predict a column: a numeric law, and a small tree for the target."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from scipy import stats

from chalklearn.discovery.laws.finding import find_laws
from chalklearn.language import ChalkError, Number, Value, listing, percent, say, score
from chalklearn.table.intake import Array
from chalklearn.table.spelling import as_text
from chalklearn.trees.estimators import CARTClassifier, CARTRegressor
from chalklearn.workflow.discovering.findings import Finding
from chalklearn.workflow.discovering.ground import LEAST_ROWS, Ground
from chalklearn.workflow.screening import Task, giveaways
from chalklearn.working import Axis, Block, Line, Plot, Points, Sentence
from chalklearn.working.plots import MOST_POINTS, Layer, sampled

LAW_ROWS, TESTED_ROWS = 2_000, 100_000
MOST_LAW_COLUMNS = 40
LEAST_R2 = 0.9  # below it, a relation is a tendency and no law
DEPTH = 3
LEAST_LEAF = 0.01  # of the rows


def test_laws(ground: Ground, links: Array) -> Iterator[Finding]:
    numeric = [j for j, column in enumerate(ground.schema.columns) if column.kind == "numeric"]
    chosen = sorted(sorted(numeric, key=lambda j: -links[j].max())[:MOST_LAW_COLUMNS])
    if len(chosen) < 2:
        return

    def frame(rows: Array) -> pl.DataFrame:
        return pl.DataFrame(
            {ground.names[j]: ground.tamed(j, rows) for j in chosen}, nan_to_null=True
        )

    try:
        laws = find_laws(frame(ground.mined[:LAW_ROWS]), min_r2=LEAST_R2)
    except ChalkError:  # such as too few rows without a gap
        return
    held = frame(ground.held[:TESTED_ROWS])
    for law in laws:
        fit = np.column_stack([held[law.target].to_numpy(), law.predict(held)])
        is_known = np.isfinite(fit).all(axis=1)
        actual, predicted = fit[is_known].T
        if len(actual) >= LEAST_ROWS and np.ptp(actual) and np.ptp(predicted):
            yield replace(_law_finding(law, actual, predicted, float(is_known.mean())), fit=fit)


def _law_finding(law: Any, actual: Array, predicted: Array, coverage: float) -> Finding:
    """Its p is of the ranks, which a few huge values cannot sway."""
    is_log = bool(law.is_log and actual.min() > 0 and predicted.min() > 0)
    y, fitted = (np.log(actual), np.log(predicted)) if is_log else (actual, predicted)
    r2 = float(1 - np.mean((y - fitted) ** 2) / y.var())
    miss = np.quantile(np.abs(y - fitted), 0.9)
    error: Value = percent(np.expm1(miss)) if is_log else Number(float(f"{miss:.2g}"))
    sentence = say(
        "workflow.kdd_law", law=law.words(), error=error, r2=score(r2, [1.0] * (r2 < 1 - 1e-6))
    )
    if miss <= 1e-9 * y.std():
        sentence = say("workflow.kdd_exact_law", law=law.words())
    p = stats.spearmanr(actual, predicted, alternative="greater").pvalue
    return Finding(
        "law",
        list(law.columns),
        sentence,
        float(p),
        float(np.sqrt(r2 * coverage)) if r2 >= LEAST_R2 else 0.0,
        coverage,
        partial(_law_picture, law, actual, predicted, is_log),
        {"r2": r2},
    )


def _law_picture(law: Any, actual: Array, predicted: Array, is_log: bool, id: str) -> list[Block]:
    x, y = predicted[:MOST_POINTS].tolist(), actual[:MOST_POINTS].tolist()
    is_wide = is_log and max(y) > 30 * min(y)
    across = Axis(say("workflow.kdd_by_law", name=law.target), "log" if is_wide else "linear")
    ends = [min(x), max(x)]
    layers: list[Layer] = [Points(x, y), Line(ends, ends, None, dashed=True)]
    caption = sampled(say("workflow.kdd_held_caption"), len(x), len(actual))
    return [Plot(f"{id}-picture", caption, across, replace(across, label=law.target), layers)]


def test_model(ground: Ground) -> tuple[Finding | None, Any]:
    """A tree of three questions at most, and whether it beats always giving the usual answer.

    A column that alone settles the target is left out: it would be the whole tree, and is a rule.
    """
    assert ground.target is not None
    table, name = ground.cleaned.observed, ground.names[ground.target]
    task: Task = "classify" if ground.schema.columns[ground.target].categories else "regress"
    mined, held = (
        table[rows[~np.isnan(ground.matrix[rows, ground.target])]]
        for rows in (ground.mined, ground.held[:TESTED_ROWS])
    )
    y, truth = (as_text(part[name]) if task == "classify" else part[name] for part in (mined, held))
    if min(len(y), len(truth)) < 2 * LEAST_ROWS or y.n_unique() < 2 or y.dtype.is_temporal():
        return None, None
    others = [other for other in ground.names if other != name]
    leaks = giveaways(pl.DataFrame([mined[other] for other in others]), y, task)
    used = [other for other in others if other not in leaks] or others
    words: Any = dict.fromkeys((n for n in used if table[n].dtype == pl.String), pl.Categorical)
    X, X_held = (pl.DataFrame([part[n] for n in used]).cast(words) for part in (mined, held))
    learner = CARTClassifier if task == "classify" else CARTRegressor
    leaf = max(LEAST_ROWS, int(LEAST_LEAF * len(y)))
    tree = learner(max_depth=DEPTH, min_samples_leaf=leaf, pruning="ccp", keep_case=True).fit(X, y)
    if tree.get_n_leaves() < 2:
        return None, None
    columns = list(dict.fromkeys(c.column.name for rule in tree.rules() for c in rule.conditions))
    about: dict[str, Value] = {
        "target": name,
        "columns": listing(columns),
        "leaves": tree.get_n_leaves(),
    }
    answers, actual = tree.predict(X_held), truth.to_numpy()
    if task == "classify":
        is_right, is_usual = answers == actual, actual == y.mode().sort()[0]
        gained, lost = np.sum(is_right & ~is_usual), np.sum(is_usual & ~is_right)
        p = stats.binom.cdf(lost, gained + lost, 0.5)  # McNemar's test
        skill = (gained - lost) / max(np.sum(~is_usual), 1)
        shares = {"ours": percent(is_right.mean()), "theirs": percent(is_usual.mean())}
        sentence, figures = (
            say("workflow.kdd_tree_classes", **about, **shares),
            {"accuracy": is_right.mean()},
        )
    else:
        ours, theirs = (answers - actual) ** 2, (y.to_numpy().mean() - actual) ** 2
        p = stats.ttest_rel(ours, theirs, alternative="less").pvalue
        skill = 1 - ours.sum() / max(theirs.sum(), 1e-300)
        sentence, figures = (
            say("workflow.kdd_tree_numbers", share=percent(skill), **about),
            {"r2": skill},
        )

    def evidence(id: str) -> list[Block]:
        picture: Any = tree.describe().find("tree")
        left = [Sentence(say("workflow.kdd_leaks", names=listing(leaks), target=name))]
        return [
            replace(picture, caption=say("workflow.kdd_tree_caption"), id=f"{id}-picture"),
            *left * (used != others),
        ]

    strength = float(np.sqrt(max(skill, 0)))
    plain = {key: float(value) for key, value in figures.items()}
    p = float(np.nan_to_num(p, nan=1.0))
    return Finding("model", [*columns, name], sentence, p, strength, 1.0, evidence, plain), tree
