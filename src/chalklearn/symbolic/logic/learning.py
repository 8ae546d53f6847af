"""The three steps of explanation-based generalisation: prove, regress, and state the rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias, cast

from chalklearn.language import ChalkError, Message
from chalklearn.symbolic.logic.failures import DeadEnds
from chalklearn.symbolic.logic.negating import Negations
from chalklearn.symbolic.logic.proving import WORK_PER_INFERENCE, Prover, Step
from chalklearn.symbolic.logic.regressing import Criterion, Node, Regression, renamed
from chalklearn.symbolic.logic.showing import shown
from chalklearn.symbolic.logic.terms import Clause, Struct, Term, Var, variables
from chalklearn.symbolic.logic.tidying import as_clause, name_apart, simplified
from chalklearn.symbolic.logic.unifying import Bindings, Entry, Exhausted

# Given the head, the conditions and the proof's steps, it returns the conditions to keep.
Refinement: TypeAlias = Callable[[Term, list[Term], list[Step]], list[Term]]


@dataclass(frozen=True)
class Evidence:
    """All that was computed on the way to the rule. `asked` is the goal before its proof."""

    criterion: Criterion
    asked: Term
    steps: list[Step]
    nodes: list[Node]
    negations: Negations
    rule: Clause
    inferences: int
    rule_inferences: int
    notices: Sequence[Message] = ()


def learn(
    criterion: Criterion,
    goal: Struct | str,
    limit: int,
    proof: int = 1,
    refine: Refinement | None = None,
) -> Evidence:
    """Leaves the goal's variables bound to the answer."""
    asked = renamed(goal)
    steps, inferences = _prove(criterion, goal, limit, proof)
    if steps[0].source != "theory":
        raise ChalkError("symbolic.logic_goal_is_fact", goal=shown(goal))

    head, given, wanted = _general(asked)
    regression = Regression(criterion, Bindings(limit * WORK_PER_INFERENCE), set(given), wanted)
    try:
        regression.follow([head], steps, open_root=True)
    except Exhausted:
        raise ChalkError("symbolic.logic_rule_too_large") from None
    negations = Negations(criterion)
    conditions = simplified(regression.conditions)
    if conditions is not None:
        conditions = simplified(negations.operational(conditions, variables(*given)))
    if conditions is None:
        raise ChalkError("symbolic.logic_order_matters")
    if refine:
        conditions = refine(head, conditions, steps)
    name_apart([head, *conditions, *(node.goal for node in regression.nodes)])
    rule = as_clause(head, conditions)
    cost = _cost(rule, criterion, renamed(asked), limit)
    return Evidence(criterion, asked, steps, regression.nodes, negations, rule, inferences, cost)


def _prove(criterion: Criterion, goal: Term, limit: int, proof: int) -> tuple[list[Step], int]:
    dead_ends, found = DeadEnds(criterion.program), 0
    prover = Prover(criterion.program, limit, dead_ends)
    for found, steps in enumerate(prover.proofs(goal), start=1):
        if found == proof:
            return steps, prover.inferences
    if found:
        raise ChalkError("symbolic.logic_fewer_proofs", goal=shown(goal), count=found)
    raise dead_ends.error(goal)


def _general(goal: Term) -> tuple[Term, list[Var], list[Var]]:
    """The goal with a variable for each given argument; those variables; and its open ones."""
    if not isinstance(goal := renamed(goal), Struct):
        return goal, [], []
    wanted = variables(goal)
    for variable in wanted:
        variable.name = "_"  # it takes the name that it has in the theory
    args = [argument if variables(argument) else Var() for argument in goal.args]
    given = [cast(Var, new) for new, old in zip(args, goal.args, strict=True) if new is not old]
    return Struct(goal.name, tuple(args)), given, wanted


def _cost(rule: Clause, criterion: Criterion, goal: Term, limit: int) -> int:
    """The inferences in which the rule proves the goal that it was learned from."""
    prover, entry = Prover(criterion.program, limit), Entry(rule, "theory")
    renaming: dict[Var, Term] = {}
    if prover.bindings.match(entry.head, goal, renaming):
        for _ in prover.proofs(*(prover.bindings.build(part, renaming) for part in entry.body)):
            return 1 + prover.inferences
    raise ChalkError("symbolic.logic_order_matters")
