"""Cells and answers as a reader knows them, and how many of them are shown."""

from collections.abc import Sequence

import numpy as np

from chalklearn.language import Value, listing, quantity, say
from chalklearn.symbolic.cases.library import Library
from chalklearn.table.intake import Array
from chalklearn.working import Block, Sentence

MOST_CASES, MOST_COLUMNS = 10, 15


def answer_of(library: Library, answer: float) -> Value:
    heading = library.heading
    return heading.labels[int(answer)] if heading.classes else quantity(answer)


def cell_of(library: Library, column: int, cell: float) -> Value:
    """A whole number keeps all its digits."""
    value = library.heading.schema.columns[column].decode(cell)
    if isinstance(value, float) and value % 1 == 0 and abs(value) < 1e15:
        return int(value)
    return say("missing") if value is None else value


def span_of(library: Library, column: int) -> Value:
    span = library.scales.spans[column]
    return quantity(span) if span else None


def names_of(names: Sequence[Value]) -> Value:
    return listing([say("symbolic.cases_quoted", name=name) for name in names], limit=MOST_COLUMNS)


def heaviest(weights: Array, full: bool, most: int = MOST_COLUMNS) -> list[int]:
    """The places of the columns to show, in the order of the table."""
    return sorted(np.argsort(-weights, kind="stable")[: None if full else most].tolist())


def some_columns(shown: int, count: int) -> list[Block]:
    text = say("symbolic.cases_some_columns", shown=shown, count=count)
    return [Sentence(text)] if shown < count else []


def some_cases(shown: int, count: int) -> list[Block]:
    text = say("symbolic.cases_some_cases", shown=shown, count=count)
    return [Sentence(text)] if shown < count else []
