"""A learned rule made fit to read: constant conditions decided, and variables named."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import cast

from chalklearn.symbolic.logic.arithmetic import Incalculable, evaluate
from chalklearn.symbolic.logic.builtins import BUILTINS, IS, NOT
from chalklearn.symbolic.logic.program import negated
from chalklearn.symbolic.logic.terms import (
    MOST_SYMBOLS,
    Clause,
    Struct,
    Term,
    Var,
    arguments,
    is_a,
    joined,
    predicate,
    resolve,
    spelling,
    substitute,
    subterms,
    variables,
)
from chalklearn.symbolic.logic.unifying import Bindings

OPPOSITES = {"<": ">=", ">": "=<", "=:=": "=\\=", "==": "\\=="}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()} | {"=": "\\="}


def denied(conditions: Sequence[Term]) -> Term:
    """What holds when these conditions do not all hold."""
    whole = joined(conditions)
    if isinstance(whole, Struct) and whole.name in OPPOSITES and len(whole.args) == 2:
        return Struct(OPPOSITES[whole.name], whole.args)
    return negated(whole)


def simplified(conditions: Sequence[Term], outer: Collection[Var] = ()) -> list[Term] | None:
    """Without repeats, or conditions that always hold. None if one of them never does.

    A whole number that follows from constants is put in, except for an `outer` variable.
    """
    needed = []
    for condition in conditions:
        if is_a(condition, *NOT):
            condition = denied(arguments(condition))
        if is_a(condition, *IS):
            _fold(*arguments(condition), outer=outer)
        if (truth := _truth(condition)) is False:
            return None
        if truth is None:
            needed.append(condition)
    return list({spelling(condition): condition for condition in needed}.values())


def _fold(result: Term, expression: Term, *, outer: Collection[Var]) -> None:
    if isinstance(result := resolve(result), Var) and result not in outer:
        try:
            value = evaluate(list(subterms(expression)))
        except Incalculable:
            return
        if isinstance(value, int):
            result.value = value


def _truth(condition: Term) -> bool | None:
    """None if it depends on the example."""
    is_positive = True
    while is_a(condition, *NOT):
        condition, is_positive = arguments(condition)[0], not is_positive
    builtin = BUILTINS.get(predicate(cast(Struct, condition)))
    if builtin is None or variables(condition):
        return None
    try:
        return builtin(Bindings(4 * MOST_SYMBOLS), *arguments(condition)) == is_positive
    except Incalculable:
        return None


def name_apart(terms: Iterable[Term]) -> None:
    """Gives each variable a name of its own, close to the one that it has in the theory."""
    taken: set[str] = set()
    numbers: Counter[str] = Counter()
    for variable in dict.fromkeys(variable for term in terms for variable in variables(term)):
        bare = variable.name.lstrip("_") or "X"
        name = stem = bare[0].upper() + bare[1:]
        if not stem[0].isupper():
            name = stem = f"_{bare}" if bare[0].isalpha() else f"X{bare}"
        while name in taken:
            numbers[stem] += 1
            name = f"{stem}{'_' * stem[-1].isdigit()}{numbers[stem] + 1}"
        taken.add(name)
        variable.name = name


def as_clause(head: Term, conditions: Sequence[Term]) -> Clause:
    """A copy in which a variable that occurs once is `_`, as Prolog likes it."""
    uses = Counter(part for part in subterms(head, *conditions) if type(part) is Var)
    copies = {v: Var(v.name if count > 1 else "_") for v, count in uses.items()}
    head, *body = (substitute(term, copies.__getitem__) for term in (head, *conditions))
    return Clause(cast(Struct, head), tuple(body))
