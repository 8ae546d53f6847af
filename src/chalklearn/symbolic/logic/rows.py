"""Explanation-based learning on the rows of a table.

Each column is a predicate of one argument, as in `income(5200).`, and an empty cell has no fact.
The goal is `target(Answer)`. A learned rule mentions only columns, so it is used with no theory.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple, cast

from chalklearn.language import ChalkError, Value, listing, say
from chalklearn.symbolic.logic.builtins import BUILTINS, CONTROL
from chalklearn.symbolic.logic.cells import Spellings, column_kinds, key_of, kind_of
from chalklearn.symbolic.logic.generalizing import Answer, Generalization, within
from chalklearn.symbolic.logic.learning import learn
from chalklearn.symbolic.logic.precedence import first_answer_only
from chalklearn.symbolic.logic.program import Program, calls, theory_entries
from chalklearn.symbolic.logic.proving import LIMIT, Prover
from chalklearn.symbolic.logic.reading import read_source
from chalklearn.symbolic.logic.regressing import Criterion
from chalklearn.symbolic.logic.showing import shown
from chalklearn.symbolic.logic.terms import Clause, Predicate, Struct, Var, predicate, resolve
from chalklearn.symbolic.logic.unifying import Entry
from chalklearn.working import Block, Sentence, Table

MOST_ROWS = 30


class _Theory(NamedTuple):
    entries: list[Entry]
    declared: list[Predicate]
    spellings: Spellings
    columns: dict[str, set[str]]  # the kinds of cell that each takes; none means any


@lru_cache(maxsize=4096)
def _theory(text: str) -> _Theory:
    source, spellings = read_source(text), Spellings()
    entries = theory_entries(map(spellings.clause, source.clauses))
    declared = [(spellings.name(name), arity) for name, arity in source.declared]
    columns = column_kinds([goal for entry in entries for goal in entry.clause.body])
    return _Theory(entries, declared, spellings, columns)


def derive(
    theory: str, row: Mapping[str, object], target: str, columns: Iterable[str] = ()
) -> Generalization:
    """The theory's first answer for the row, and a rule for the rows that get it the same way.

    `columns` names further columns that other rows may have. The row's own target is not read.
    """
    with within(say("symbolic.logic_theory")):
        entries, declared, known, used = _theory(theory)
        spellings = known.copy()
        goal = Struct(spellings.name(target), (answer := Var("Answer"),))
        names = dict.fromkeys(spellings.name(name) for name in (*row, *columns))
        _check_names(entries, names)
        keys = [(name, 1) for name in names if name in used and name != goal.name]
        cells = _cells(row, spellings, [name for name in names if _is_free(name, goal.name)])
        program = Program(entries, _facts(cells), [*declared, *keys])
    criterion = Criterion(program)
    evidence = learn(criterion, goal, LIMIT, refine=partial(first_answer_only, criterion))
    for negation in evidence.negations.kept:
        raise ChalkError("symbolic.logic_row_needs_theory", negation=shown(negation))
    if not isinstance(value := resolve(answer), str | int | float):
        raise ChalkError("symbolic.logic_row_answer", goal=shown(goal))
    for key in map(predicate, calls(evidence.rule.body)):
        if key in program.stated and key[1] != 1:
            raise ChalkError("symbolic.logic_row_not_a_column", name=key[0], count=key[1])
    needs = column_kinds(evidence.rule.body)
    for name in _misfits(cells, needs):
        raise ChalkError("symbolic.logic_row_misfit", name=name, value=shown(cells[name]))
    if empty := [name for name in needs if name not in cells]:
        notice = say("symbolic.logic_row_empty", names=listing(empty))
        evidence = replace(evidence, notices=[notice])
    return Generalization(evidence, {"Answer": value})


def apply(
    rule_text: str, row: Mapping[str, object], target: str
) -> tuple[Answer, list[Block]] | None:
    """The answer of a derived rule, and why. None if its conditions do not hold, or if a cell that
    it reads, even only to negate it, is empty or of the wrong type.
    """
    entries, _, known, needs = _theory(rule_text)
    spellings = known.copy()
    cells = _cells(row, spellings, needs)
    if len(cells) < len(needs) or _misfits(cells, needs):
        return None
    goal = Struct(spellings.name(target), (answer := Var(),))
    try:
        steps = next(Prover(Program(entries, _facts(cells))).proofs(goal), None)
    except ChalkError:  # such as text where a number is needed, or a division by zero
        return None
    if steps is None or not isinstance(value := resolve(answer), str | int | float):
        return None
    entry = cast(Entry, steps[0].choice)
    blocks: list[Block] = [Sentence(say("symbolic.logic_row_rule", rule=rule_text.strip()))]
    met = [step for step in steps if step.depth == 1][:MOST_ROWS]
    if met:
        header = [say("symbolic.logic_condition_header"), say("symbolic.logic_in_row")]
        rows: list[list[Value]] = [
            [written, shown(step.goal)] for written, step in zip(_written(entry), met, strict=False)
        ]
        blocks.append(Table("derived-conditions", header, rows))
    return value, blocks


def columns_of(rule_text: str) -> set[str]:
    """The columns that a rule reads, as it spells them. Compare names by `spelling_key`."""
    return set(_theory(rule_text).columns)


@lru_cache(maxsize=4096)
def _written(entry: Entry) -> list[str]:
    return [shown(condition) for condition in entry.clause.body]


def _is_free(name: str, target: str) -> bool:
    return name != target and (name, 1) not in BUILTINS and (name, 1) not in CONTROL


def _check_names(entries: Iterable[Entry], names: Iterable[str]) -> None:
    taken = {(key_of(name), 1) for name in names} & BUILTINS.keys()
    for entry in entries if taken else ():
        for name, _ in taken.intersection(map(predicate, calls(entry.clause.body))):
            raise ChalkError("symbolic.logic_row_builtin", name=name, line=entry.clause.line)


def _cells(
    row: Mapping[str, object], spellings: Spellings, names: Iterable[str]
) -> dict[str, Answer]:
    """The filled cells of these columns."""
    wanted = {key_of(name): name for name in names}
    cells = {
        wanted[key]: spellings.cell(cell)
        for name, cell in row.items()
        if (key := key_of(name)) in wanted
    }
    return {name: cell for name, cell in cells.items() if cell is not None}


def _facts(cells: Mapping[str, Answer]) -> list[Entry]:
    numbered = enumerate(cells.items(), start=1)
    return [Entry(Clause(Struct(name, (cell,)), (), n), "example") for n, (name, cell) in numbered]


def _misfits(cells: Mapping[str, Answer], needs: Mapping[str, set[str]]) -> list[str]:
    filled = (name for name in needs if name in cells and needs[name])
    return [name for name in filled if kind_of(cells[name]) not in needs[name]]
