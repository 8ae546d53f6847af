"""Why a goal has no proof: where each of its clauses got furthest."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from heapq import nlargest
from itertools import islice

from chalklearn.language import ChalkError, Listing, Message, Value, listing, say
from chalklearn.symbolic.logic.builtins import BUILTINS, NOT
from chalklearn.symbolic.logic.program import Program
from chalklearn.symbolic.logic.proving import Step
from chalklearn.symbolic.logic.showing import shown
from chalklearn.symbolic.logic.terms import (
    Predicate,
    Struct,
    Term,
    arguments,
    predicate_text,
    resolve,
)
from chalklearn.symbolic.logic.unifying import Entry

MOST_CLAUSES = 5
MOST_TIES = 3


@dataclass
class _Furthest:
    place: tuple[int, ...]
    reasons: dict[int, Message] = field(default_factory=dict)  # by the line of the failed goal


class DeadEnds:
    """Listens to a prover. A goal that failed later in a clause shows that those before it could
    be proved, so only the furthest failures are kept.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self._root: Step | None = None
        self._furthest: dict[int, _Furthest] = {}

    def __call__(self, step: Step) -> None:
        if step.owner and step.owner.key == NOT:
            return
        step = step.owner or step
        if self._root is None:
            self._root = [step, *step.ancestors()][-1]
        clause = self._root.choice
        line = clause.clause.line if isinstance(clause, Entry) else 0
        best = self._furthest.get(line)
        if best is None or step.place > best.place:
            best = self._furthest[line] = _Furthest(step.place)
        has_room = step.place == best.place and len(best.reasons) < MOST_TIES
        if has_room and step.line not in best.reasons:
            best.reasons[step.line] = self._reason(step)

    def error(self, goal: Term) -> ChalkError:
        reasons = [text for best in self._furthest.values() for text in best.reasons.values()]
        more = len(reasons) - MOST_CLAUSES
        reasons[MOST_CLAUSES:] = [say("symbolic.logic_more_reasons", count=more)] * (more > 0)
        return ChalkError(
            "symbolic.logic_no_proof", goal=shown(goal), reasons=listing(reasons, "space")
        )

    def _reason(self, step: Step) -> Message:
        why = self._why(step)
        for parent in islice(step.ancestors(), 1):
            return say(
                "symbolic.logic_failed_subgoal",
                parent=shown(parent.goal),
                line=step.line,
                goal=shown(step.goal),
                why=why,
            )
        return say("symbolic.logic_failed_goal", why=why)

    def _why(self, step: Step) -> Value:
        if step.key == NOT:
            return say("symbolic.logic_why_provable", goal=shown(arguments(step.goal)[0]))
        if step.key in BUILTINS or self._program.is_library(step.key):
            return say("symbolic.logic_why_false")
        if entries := self._program.entries.get(step.key):
            return _unmatched(step.goal, entries)
        name, hint = predicate_text(step.key), lookalike(step.key, self._program)
        why = say("symbolic.logic_why_undefined", name=name)
        return listing([why, hint], "space") if hint else why


def _unmatched(goal: Term, entries: Sequence[Entry]) -> Value:
    """Shows the clauses that agree with the goal in the most arguments."""
    asked = [resolve(argument) for argument in arguments(goal)]

    def agreement(entry: Entry) -> int:
        pairs = zip(arguments(entry.clause.head), asked, strict=True)
        return sum(not isinstance(ours, Struct) and ours == theirs for ours, theirs in pairs)

    nearest = nlargest(MOST_TIES, entries, key=agreement)
    heads = tuple(shown(entry.clause.head) for entry in nearest)
    why = say("symbolic.logic_why_unmatched", heads=Listing(heads, more=len(entries) - len(heads)))
    for name in ("x", "y", "z"):
        if nearest[0].body and name in arguments(nearest[0].clause.head):
            hint = say("symbolic.logic_small_variable", name=name, capital=name.upper())
            return listing([why, hint], "space")
    return why


def lookalike(key: Predicate, program: Program) -> Message | None:
    """Offers a defined predicate that a slip of the hand would turn into this one."""
    known = [other for other in (*program.defined, *program.stated) if program.entries[other]]
    cutoff = 0.65 if len(key[0]) <= 4 else 0.75
    for name in get_close_matches(key[0], [name for name, _ in known], n=1, cutoff=cutoff):
        nearest = next(other for other in known if other[0] == name)
        return say("symbolic.logic_lookalike", name=predicate_text(nearest))
    return None
