"""A row has one value in each column, and one answer: the first that the theory gives.

From `loan(yes) :- house(yes).` and then `loan(no).`, plain regression learns that the answer is
always no. That follows from the theory, and is wrong for a row. So a rule for rows also says
that no earlier proof gives another answer.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from fractions import Fraction
from itertools import islice
from math import inf
from typing import Any, cast

from chalklearn.language import ChalkError
from chalklearn.symbolic.logic.arithmetic import COMPARISONS
from chalklearn.symbolic.logic.builtins import IS, NOT, OR
from chalklearn.symbolic.logic.negating import MOST_WORK, Negations
from chalklearn.symbolic.logic.proving import Step
from chalklearn.symbolic.logic.regressing import Criterion, Regression, equations, renamed
from chalklearn.symbolic.logic.terms import (
    Predicate,
    Struct,
    Term,
    Var,
    arguments,
    is_a,
    joined,
    operands,
    predicate,
    resolve,
    spelling,
    variables,
)
from chalklearn.symbolic.logic.tidying import denied, simplified
from chalklearn.symbolic.logic.unifying import Bindings, Exhausted

MOST_RIVALS = 1000


def first_answer_only(
    criterion: Criterion, head: Term, conditions: list[Term], steps: list[Step]
) -> list[Term]:
    columns = criterion.program.stated
    _merge(conditions, columns)
    conditions = simplified(conditions) or []
    try:
        for answer, rival in _rivals(criterion, cast(Struct, head), steps):
            conditions += _excluding(answer, rival, head, conditions, columns)
    except (ChalkError, Exhausted):
        raise ChalkError("symbolic.logic_row_rivals") from None
    return conditions


def _merge(conditions: Sequence[Term], columns: Collection[Predicate]) -> bool:
    """Unifies two readings of one column, or two results of one calculation. False if it cannot."""
    bindings = Bindings(MOST_WORK)
    first: dict[object, Term] = {}
    for condition in conditions:
        key, args = predicate(cast(Struct, condition)), arguments(condition)
        if key == IS or (key in columns and key[1] == 1):
            source = spelling(args[1]) if key == IS else key
            if not bindings.unify(first.setdefault(source, args[0]), args[0]):
                return False
    return True


def _path(steps: Sequence[Step]) -> list[object]:
    return [step.choice if step.source == "theory" or step.key == OR else None for step in steps]


def _rivals(
    criterion: Criterion, head: Struct, steps: list[Step]
) -> Iterator[tuple[Term, list[Term]]]:
    """The answer and the conditions of each proof that Prolog would try before this one."""
    own = _path(steps)
    for earlier in islice(criterion.possible_proofs(Struct(head.name, (Var(),))), MOST_RIVALS):
        if _path(earlier) == own:
            return
        answer, negations = Var(), Negations(criterion)
        rival = Regression(criterion, Bindings(MOST_WORK), set(), [answer])
        rival.follow([Struct(head.name, (answer,))], earlier)
        yield answer, negations.operational(rival.conditions, ())
        if negations.kept:
            break
    raise Exhausted


def _excluding(
    answer: Term, rival: list[Term], head: Term, own: list[Term], columns: Collection[Predicate]
) -> list[Term]:
    """What the rule's conditions lack, to rule out that the rival gives another answer."""
    positive = [condition for condition in own if not is_a(condition, *NOT)]
    outer = variables(*positive)
    copies: dict[Var, Var] = {}
    if not _merge([*operands(renamed(joined(positive), copies=copies)), *rival], columns):
        return []
    rival = [*equations(copies.items()), *rival]
    if spelling(arguments(head)[0]) == spelling(answer):
        return []
    needed = simplified(rival, outer)
    if needed is None or any(_follows(_opposite([condition]), own) for condition in needed):
        return []
    guard = _opposite([condition for condition in needed if not _follows(condition, own)])
    return [] if _shape(guard, outer) in (_shape(each, outer) for each in own) else [guard]


def _opposite(conditions: Sequence[Term]) -> Term:
    if len(conditions) == 1 and is_a(conditions[0], *NOT) and not variables(conditions[0]):
        (inner,) = arguments(conditions[0])
        return denied(conditions) if is_a(inner, ",", 2) else inner
    return denied(conditions)


def _shape(condition: Term, outer: Collection[Var]) -> tuple[object, ...]:
    """The same for two conditions that differ only in the names of their inner variables."""
    inner = {v: (number,) for number, v in enumerate(variables(condition)) if v not in outer}
    return tuple(inner.get(p, p) if isinstance(p, Var) else p for p in spelling(condition))


def _follows(condition: Term, own: Sequence[Term]) -> bool:
    """Whether one of the rule's conditions is this one, or a tighter bound on the same value."""
    written, bound = spelling(condition), _bound(condition)
    for other in own:
        if spelling(other) == written:
            return True
        if bound and (known := _bound(other)) and known[0] == bound[0]:
            (_, holds, a), (_, given, b) = bound, known
            trials = (-inf, a, (Fraction(a) + Fraction(b)) / 2, b, inf)  # one in each region
            if all(holds(x, a) for x in trials if given(x, b)):
                return True
    return False


def _bound(condition: Term) -> tuple[object, Callable[[Any, Any], bool], float] | None:
    """A comparison with a constant: what is compared, how, and with what."""
    if isinstance(condition, Struct) and condition.name in COMPARISONS and len(condition.args) == 2:
        left, right = map(resolve, condition.args)
        if isinstance(right, int | float):
            return spelling(left), COMPARISONS[condition.name], right
    return None
