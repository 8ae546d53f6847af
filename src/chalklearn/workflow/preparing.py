"""From a whole table to features, a target and a task, saying what was left out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from chalklearn.language import ChalkError, Message, Value, listing, say
from chalklearn.table.intake import Array, Source
from chalklearn.table.names import find_column
from chalklearn.table.schema import spellings
from chalklearn.table.spelling import as_text
from chalklearn.table.target import encode_numbers, learn_classes
from chalklearn.workflow.screening import Task, gives_away, infer_task, is_identifier

FEW_ROWS = 10  # here, values that all differ may well be categories


@dataclass(frozen=True)
class Problem:
    """`rows` are the table's rows that have a target, and `y` has a value for each of them."""

    source: Source
    features: list[str]
    identifiers: list[str]
    rows: Array
    y: pl.Series
    task: Task
    notices: list[Message]

    def part(self, places: Array) -> tuple[Any, pl.Series]:
        """X and y for some of `rows`, given by their places in it."""
        return self.source.pick(self.rows[places], self.features), self.y.gather(places)

    @cached_property
    def coded(self) -> tuple[Array, Array | None]:
        """The target as numbers, or as indices into the classes, which come with it."""
        if self.task == "regress":
            return encode_numbers(self.y), None
        classes, codes = learn_classes(self.y)
        return codes, classes.labels

    @property
    def strata(self) -> Array:
        return self.coded[0] if self.task == "classify" else np.zeros(len(self.y), int)


def prepare(
    source: Source, target: str, task: Task | None, kept: Collection[str], keep_case: bool
) -> Problem:
    """Columns in `kept` are features even if they look like identifiers."""
    if source.names is None:
        raise ChalkError("workflow.needs_names")
    target = find_column(target, source.names)
    columns = {name: source.column(j, name) for j, name in enumerate(source.names)}
    notices: list[Message] = []
    y = _cleaned(columns.pop(target), keep_case, notices)
    rows = y.is_not_null().arg_true().to_numpy().astype(np.int64)
    if len(rows) < 2:
        raise ChalkError("workflow.too_few_rows", name=target, count=len(rows))
    if len(rows) < len(y):
        notices.append(say("workflow.blank_targets", name=target, count=len(y) - len(rows)))
        columns, y = {name: column.gather(rows) for name, column in columns.items()}, y.gather(rows)

    task = task or infer_task(y)
    if task == "regress" and not y.dtype.is_numeric():
        raise ChalkError("table.target_not_numbers", name=target)
    if task == "classify" and (y.dtype.is_temporal() or (y.dtype.is_float() and (y % 1).any())):
        y = as_text(y)

    identifiers = [name for name in columns if name not in kept and is_identifier(columns[name])]
    if len(identifiers) == len(columns) and len(rows) <= FEW_ROWS:
        identifiers = [name for name in identifiers if columns[name].dtype.is_numeric()]
    features = [name for name in columns if name not in identifiers]
    if identifiers:
        names = _names(identifiers)
        if not features:
            raise ChalkError("workflow.only_identifiers", names=names)
        notices.append(say("workflow.identifiers", names=names))
    if not features:
        raise ChalkError("workflow.only_target", name=target)
    if leaks := [name for name in features if gives_away(columns[name], y, task)]:
        notices.append(say("workflow.gives_away", names=_names(leaks), target=target))
    return Problem(source, features, identifiers, rows, y, task, notices)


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
