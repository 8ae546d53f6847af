"""A classifier's answer: a class as a value, and the class with the highest score."""

from collections.abc import Iterable

import numpy as np

from chalklearn.language import ChalkError
from chalklearn.table.heading import Heading
from chalklearn.table.intake import Array
from chalklearn.table.spelling import label_value
from chalklearn.workflow.sql.dialects import Dialect
from chalklearn.workflow.sql.inputs import block, gathered, layer, select

MOST_SCORES = 1_000  # each is a column of a subquery


def class_values(heading: Heading, dialect: Dialect) -> list[str]:
    """Numbers and truths stay what they are."""
    assert heading.classes
    labels = heading.classes.labels
    if labels.dtype == np.bool_:
        return [dialect.truths[int(label)] for label in labels]
    if labels.dtype.kind in "iuf":
        return [str(int(label)) for label in labels]
    return [dialect.string(label_value(label)) for label in labels]


def likeliest(
    scores: Iterable[str], heading: Heading, order: Array, dialect: Dialect, tie: float = 0.0
) -> str:
    """Of the classes within `tie` of the highest score, the first in `order`."""
    if len(order) > MOST_SCORES:
        raise ChalkError("workflow.sql_many_classes", count=len(order), limit=MOST_SCORES)
    scores = gathered(scores)
    values, names = class_values(heading, dialect), [f"s{k + 1}" for k in range(len(scores))]
    least = dialect.largest(names) + (f" - {dialect.number(tie)}" if tie else "")
    sums = layer(
        [f"{dialect.interpreted(s)} AS {n}" for s, n in zip(scores, names, strict=True)], "", "s"
    )
    lines = [f"WHEN {names[k]} >= best THEN {values[k]}" for k in order]
    query = select([block("CASE", lines, "END")], layer(["s.*", f"{least} AS best"], sums, "m"))
    return block("(", [query], ")")
