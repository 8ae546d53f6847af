"""Pre-pruning's check of each split, to be shown at the node where it is made."""

from typing import NamedTuple

from chalklearn.language import Value, amount, quantity, say
from chalklearn.trees.learning import Lesson
from chalklearn.trees.pruning import Validated


class Check(NamedTuple):
    stands: bool
    words: Value


def early_checks(lesson: Lesson) -> dict[int, Check]:
    """By node of the grown tree. Empty unless the tree was pre-pruned."""
    stage = lesson.stages[-1] if lesson.stages else None
    if not (isinstance(stage, Validated) and stage.is_early):
        return {}
    checks = {}
    for node in stage.judged:
        losses = float(stage.as_leaf[node]), float(stage.as_subtree[node])
        stands = not stage.cut[node]
        facts: dict[str, Value] = {
            "rows": amount(float(stage.reached[node])),
            "verdict": say("trees.split_stands") if stands else say("trees.split_falls"),
        }
        if stage.before.is_regression:
            before, after = (quantity(loss, losses) for loss in losses)
            words = say("trees.checked_sse", before=before, after=after, **facts)
        else:
            words = say("trees.checked", before=amount(losses[0]), after=amount(losses[1]), **facts)
        checks[int(stage.before.number[node]) - 1] = Check(stands, words)
    return checks
