"""Explanation-based generalisation: from one example and a theory, a rule that needs no theory."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TypeAlias

from chalklearn.language import ChalkError, Value, check_number, say, suggestion
from chalklearn.symbolic.logic.builtins import BUILTINS, CONTROL
from chalklearn.symbolic.logic.explain import explain
from chalklearn.symbolic.logic.learning import Evidence, learn
from chalklearn.symbolic.logic.program import Program, example_entries, library, theory_entries
from chalklearn.symbolic.logic.proving import LIMIT
from chalklearn.symbolic.logic.reading import PLAIN, read_source, read_term
from chalklearn.symbolic.logic.regressing import Criterion
from chalklearn.symbolic.logic.showing import shown
from chalklearn.symbolic.logic.terms import (
    Predicate,
    Struct,
    Term,
    predicate,
    predicate_text,
    resolve,
    to_text,
    variables,
)
from chalklearn.working import Working

MOST_LIMIT = 10_000_000  # a proof's steps take about 400 bytes each
Text: TypeAlias = str | Iterable[str]
Answer: TypeAlias = str | int | float


class Generalization:
    """`str(rule)` is the learned rule in Prolog, and `goal` the goal as it was proved.

    `answers` gives the value of each variable of the goal, and `answer` that of its only one.
    The theory's proof took `inferences`, and the rule's takes `rule_inferences`.
    """

    def __init__(self, evidence: Evidence, answers: dict[str, Answer]) -> None:
        self._evidence, self.rule, self.answers = evidence, evidence.rule, answers
        self.goal = to_text(evidence.steps[0].goal)
        self.answer = next(iter(answers.values())) if len(answers) == 1 else None
        self.inferences, self.rule_inferences = evidence.inferences, evidence.rule_inferences
        self.is_operational = not evidence.negations.kept

    @cached_property
    def working(self) -> Working:
        return self.explain()

    def explain(self, full: bool = False) -> Working:
        """The proof, its generalisation and the rule. With `full`, a long proof is drawn whole."""
        return explain(self._evidence, full)

    def _repr_html_(self) -> str:
        return self.working._repr_html_()

    def __repr__(self) -> str:
        return f"<Generalization {self.rule}>"


def generalize(
    theory: Text,
    example: Text,
    goal: str,
    operational: Text | None = None,
    *,
    proof: int = 1,
    limit: int = LIMIT,
) -> Generalization:
    """Proves `goal` from the theory's clauses and the example's facts, and generalises the proof.

    All three are Prolog text. The rule's conditions are the example's predicates, built-in ones,
    and those of the theory that `operational` names, as "weight" or "weight/2". `proof` picks a
    later proof than the first, and `limit` is the most inferences that the search may take.
    """
    check_number("proof", proof, 1, MOST_LIMIT, whole=True)
    check_number("limit", limit, 1, MOST_LIMIT, whole=True)
    with within(say("symbolic.logic_theory")):
        rules = read_source(_text(theory))
        entries = theory_entries(rules.clauses)
    with within(say("symbolic.logic_example")):
        stated = read_source(_text(example))
        facts = example_entries(stated.clauses)
    with within(say("symbolic.logic_theory")):
        program = Program(entries, facts, [*rules.declared, *stated.declared])
    with within(say("symbolic.logic_goal")):
        asked = _goal(goal)
    criterion = Criterion(program, _named(operational or (), program))
    open_variables = [variable for variable in variables(asked) if variable.name != "_"]
    evidence = learn(criterion, asked, limit, proof)
    return Generalization(evidence, {v.name: answer_of(v) for v in open_variables})


def answer_of(term: Term) -> Answer:
    """An atom as its text, a number as itself, and anything else in Prolog."""
    term = resolve(term)
    return term if isinstance(term, str | int | float) else to_text(term)


@contextmanager
def within(part: Value) -> Iterator[None]:
    """A mistake says which text it is in."""
    try:
        yield
    except ChalkError as error:
        raise ChalkError("symbolic.logic_within", part=part, message=error.message) from None


def _text(given: object) -> str:
    """Text, or a list of clauses, each with or without its full stop."""
    if isinstance(given, str):
        if re.fullmatch(r"[^\n()]+\.(pl|pro|txt)", given, re.IGNORECASE):
            raise ChalkError("symbolic.logic_needs_text", value=given)
        return given
    if isinstance(given, list | tuple):
        lines = [str(clause).rstrip() for clause in given]
        return "\n".join(line + "." * (not re.search("^$|[.。．%]", line[-1:]) and "%" not in line)
                         for line in lines)  # fmt: skip
    raise ChalkError("symbolic.logic_needs_text", value=str(given)[:60])


def _goal(text: str) -> Struct | str:
    goal = read_term(_text(text).rstrip().rstrip("?？"))
    if not isinstance(goal, Struct | str) or predicate(goal) in {*CONTROL, *BUILTINS}:
        raise ChalkError("symbolic.logic_bad_goal", goal=shown(goal))
    return goal


def _named(names: Text, program: Program) -> list[Predicate]:
    own = [*program.defined, *program.stated]
    if isinstance(names, str):
        names = re.split("[,，、]", names)
    found: list[Predicate] = []
    for typed in filter(None, (str(name).strip() for name in names)):
        spellings = {typed, typed.translate(PLAIN).replace(" ", "")}
        keys = [key for key in (*own, *BUILTINS, *CONTROL, *library())
                if spellings & {key[0], f"{key[0]}/{key[1]}", predicate_text(key)}]  # fmt: skip
        if not keys:
            hint = suggestion(typed, [predicate_text(key) for key in dict.fromkeys(own)])
            raise ChalkError("symbolic.logic_no_predicate", name=typed, hint=hint)
        found += [key for key in keys if key in own]
    return list(dict.fromkeys(found))
