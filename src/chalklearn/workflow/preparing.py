"""From a whole table to features, a target and a task, saying what was left out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from chalklearn.language import ChalkError, Message, Value, listing, say, suggestion
from chalklearn.progress import notice
from chalklearn.table.intake import Array, Source, as_source
from chalklearn.table.names import find_column
from chalklearn.table.schema import refuse_stray_cell, spellings
from chalklearn.table.spelling import as_text
from chalklearn.table.target import encode_numbers, learn_classes
from chalklearn.workflow.screening import Task, giveaways, infer_task, is_identifier

FEW_ROWS = 10  # here, values that all differ may well be categories


@dataclass(frozen=True)
class Problem:
    """`rows` are those of the table's `size` rows that have a target; `X` and `y` hold just them.

    What each column of `X` holds was settled on all of them, so it is the same in every part.
    """

    size: int
    X: pl.DataFrame
    ordered: frozenset[int]
    identifiers: list[str]
    rows: Array
    y: pl.Series
    task: Task
    notices: list[Message]

    def part(self, places: Array) -> tuple[Source, pl.Series]:
        """X and y for some of `rows`, given by their places in it."""
        X = self.X if np.array_equal(places, np.arange(len(self.X))) else self.X[places]
        return Source(X, X.columns, self.ordered), self.y.gather(places)

    def only(self, places: Array) -> "Problem":
        """The same problem with nothing known of the other rows."""
        return replace(self, X=self.X[places], y=self.y.gather(places), rows=self.rows[places])

    @cached_property
    def coded(self) -> tuple[Array, Array | None]:
        """The target as numbers, or as indices into the classes, which come with it."""
        if self.task == "regress":
            return encode_numbers(self.y), None
        classes, codes = learn_classes(self.y)
        return codes, classes.labels

    def in_words(self, task_inferred: bool) -> Value:
        """The task, and the size of the table."""
        name, labels = self.y.name, self.coded[1]
        sentences = [say("workflow.regress", name=name)]
        if labels is not None:
            sentences = [say("workflow.classify", name=name, count=len(labels))]
        if task_inferred and self.y.dtype.is_numeric():
            sentences.append(say("workflow.task_inferred"))
        names = listing(list(self.X.columns), limit=20)
        size = say("workflow.size", rows=len(self.rows), count=self.X.width, names=names)
        return listing([*sentences, size], "space")

    @property
    def strata(self) -> Array:
        return self.coded[0] if self.task == "classify" else np.zeros(len(self.y), int)


def pose(
    table: Any,
    target: str,
    task: Task | None,
    keep: Sequence[str],
    parameters: Mapping[str, Any],
    can_classify: bool = True,
) -> Problem:
    """`prepare`, from a user's arguments, with its notices sent."""
    if task not in (None, "classify", "regress"):
        hint = suggestion(str(task), ["classify", "regress"])
        raise ChalkError("bad_choice", name="task", value=str(task), hint=hint)
    source, keep = as_source(table), [keep] if isinstance(keep, str) else keep
    kept = [find_column(name, source.names or []) for name in keep]
    lowered = {k.lower(): v for k, v in parameters.items()}
    formula = str(lowered.get("formula", "")).casefold()  # a column that it names is wanted
    kept += [name for name in source.names or [] if name and name.casefold() in formula]
    problem = prepare(source, target, task, kept, lowered, can_classify)
    for message in problem.notices:
        notice(message)
    return problem


def check_seed(seed: int) -> None:
    if seed not in range(2**32):
        raise ChalkError("workflow.bad_seed", seed=str(seed))


def prepare(
    source: Source,
    target: str,
    task: Task | None,
    kept: Collection[str],
    parameters: Mapping[str, Any],
    can_classify: bool,
) -> Problem:
    """Columns in `kept` are features even if they look like identifiers."""
    if source.names is None:
        raise ChalkError("workflow.needs_names")
    target = find_column(target, source.names)
    given = np.ravel(parameters.get("categorical", ())).tolist()
    codes = {find_column(name, source.names) for name in given if isinstance(name, str)}
    columns = {
        name: source.column(j, name, name not in codes) for j, name in enumerate(source.names)
    }
    notices: list[Message] = []
    y = _cleaned(columns.pop(target), bool(parameters.get("keep_case")), notices)
    rows = y.is_not_null().arg_true().to_numpy().astype(np.int64)
    if len(rows) < 2:
        raise ChalkError("workflow.too_few_rows", name=target, count=len(rows))
    if len(rows) < len(y):
        notices.append(say("workflow.blank_targets", name=target, count=len(y) - len(rows)))
        columns, y = {name: column.gather(rows) for name, column in columns.items()}, y.gather(rows)

    if y.dtype.is_temporal() and task != "classify" and y.n_unique() > len(y) / 2:
        raise ChalkError("workflow.date_target", name=target)
    task = task or ("regress" if y.dtype.is_numeric() and not can_classify else infer_task(y))
    if task == "regress" and not y.dtype.is_numeric():
        raise ChalkError("table.target_not_numbers", name=target)
    if task == "classify" and (
        y.dtype.is_temporal() or (y.dtype.is_float() and (y % 1 != 0).any())
    ):
        y = as_text(y)

    identifiers = identifiers_among(columns, kept, len(rows))
    features = [name for name in columns if name not in identifiers]
    if identifiers:
        names = _names(identifiers)
        if not features:
            raise ChalkError("workflow.only_identifiers", names=names)
        notices.append(say("workflow.identifiers", names=names))
    if not features:
        raise ChalkError("workflow.only_target", name=target)
    X = pl.DataFrame([_settled(columns[name], name in codes) for name in features])
    if leaks := giveaways(X, y, task):
        notices.append(say("workflow.gives_away", names=_names(leaks), target=target))
    ranked = {source.names[j] for j in source.ranked}
    ordered = frozenset(j for j, name in enumerate(features) if name in ranked)
    return Problem(source.shape[0], X, ordered, identifiers, rows, y, task, notices)


def identifiers_among(
    columns: Mapping[str, pl.Series], kept: Collection[str], rows: int
) -> list[str]:
    identifiers = [name for name in columns if name not in kept and is_identifier(columns[name])]
    if len(identifiers) == len(columns) and rows <= FEW_ROWS:
        return [name for name in identifiers if columns[name].dtype.is_numeric()]
    return identifiers


def _settled(column: pl.Series, is_codes: bool) -> pl.Series:
    if column.dtype != pl.String:
        return column
    if not is_codes:
        refuse_stray_cell(column.unique().drop_nulls())
    return column.cast(pl.Categorical)


def _names(names: Sequence[str]) -> Value:
    return listing([say("workflow.quoted", name=name) for name in names], limit=10)


def _cleaned(y: pl.Series, keep_case: bool, notices: list[Message]) -> pl.Series:
    """A target from a frame follows the same rules for gaps and spellings as one from a file."""
    if y.dtype.is_float():
        return y.fill_nan(None)
    if y.dtype != pl.String:
        return y
    counts = dict(y.alias("text").drop_nulls().value_counts().rows())
    spelling, merged = spellings(y.name, counts, keep_case)
    notices += [merged] if merged else []
    return y.replace_strict(spelling, default=None, return_dtype=pl.String)
