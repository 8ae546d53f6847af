"""The performance element: each kind of knowledge in its turn, until one answers."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from chalklearn.language import ChalkError, Message
from chalklearn.progress import without_notices
from chalklearn.symbolic.instruction.cells import Cell, cell_of, read_cell, shown, text_of
from chalklearn.symbolic.instruction.examples import agrees
from chalklearn.symbolic.instruction.regions import lies_within
from chalklearn.symbolic.instruction.rules import Row
from chalklearn.workflow.knowledge import pieces
from chalklearn.workflow.knowledge.cases import Cases, Recalled, recall
from chalklearn.workflow.knowledge.induction import for_learning
from chalklearn.workflow.knowledge.intake import known_spelling
from chalklearn.workflow.knowledge.pieces import Piece
from chalklearn.workflow.knowledge.store import State, Store
from chalklearn.working import Block, Working

if TYPE_CHECKING:
    from chalklearn.symbolic.cases.solution import Solution

Source: TypeAlias = Literal["remembered", "told", "derived", "induced", "analogy", "unknown"]


class Tried(NamedTuple):
    """A rule on a row. `applies` is None if that turns on a cell that is missing."""

    piece: Piece
    applies: bool | None
    answer: Cell
    proof: list[Block] | None = None


class Record(NamedTuple):
    number: int
    right: int
    tries: int

    @property
    def share(self) -> float:
        """With Laplace's correction, so that an untried rule has one half."""
        return (self.right + 1) / (self.tries + 2)


@dataclass(repr=False)
class Answer:
    """`value` is None, and `source` "unknown", if nothing could answer. `number` is that of the
    case or rule that did. The other fields are the evidence from which the working is written.
    """

    state: State
    row: Row
    source: Source = "unknown"
    number: int | None = None
    cell: Cell | None = None
    unseen: list[str] = field(default_factory=list)
    recalled: Recalled | None = None
    taught: list[Tried] = field(default_factory=list)
    outranked: list[int] = field(default_factory=list)  # by an exception to them
    records: list[Record] = field(default_factory=list)  # of rules that disagreed
    induced: list[Tried] = field(default_factory=list)
    analogy: "Solution | Message | None" = None

    @property
    def value(self) -> Any:
        """In the type in which answers were given: text, a number, a date, or True or False."""
        cell, given = self.cell, self.state.answer_type
        if isinstance(cell, str):
            if given == "truth" and cell in ("true", "false"):
                return cell == "true"
            return int(cell) if given == "number" and re.fullmatch("-?[0-9]+", cell) else cell
        if isinstance(cell, float) and not self.state.is_quantity:
            return text_of(cell) if given == "text" else cell if cell % 1 else int(cell)
        return cell if isinstance(cell, float) else shown(cell)

    @cached_property
    def working(self) -> Working:
        return self.explain()

    def explain(self, *, full: bool = False) -> Working:
        """`full` shows every case and column of an analogy."""
        from chalklearn.workflow.knowledge.explain.answer import explain_answer

        return explain_answer(self, full)

    @property
    def summary(self) -> Working:
        """The answer, and only the step that gave it."""
        from chalklearn.workflow.knowledge.explain.answer import summarise

        return summarise(self)

    def to_dict(self) -> dict[str, Any]:
        return {"value": self.value, "source": self.source, "number": self.number}

    def __repr__(self) -> str:
        return f"<Answer {self.value!r} ({self.source})>"


class Analogies:
    """The case base of the indexed cases, made again when they change."""

    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self.forget()

    def forget(self) -> None:
        self._made_for: object = None

    def solve(self, store: Store, row: Row) -> "Solution | Message | None":
        """A message says why these cases cannot be compared."""
        state = store.state
        if self._made_for != (now := (state.epoch, state.indexed, state.is_quantity)):
            self._base, self._made_for = self._make(store), now
        if self._base is None or isinstance(self._base, Message):
            return self._base
        cells = {name: row[name] for name in self._base.heading_.schema.names if name in row}
        kinds = {name: state.columns[name] for name in cells}
        # A word in a column of numbers is no cell of it yet.
        cells = {
            n: c for n, c in cells.items() if isinstance(c, str) == (kinds[n] == "categorical")
        }
        return self._base.solve(cells, self._numbers)

    def _make(self, store: Store) -> Any:
        state, examples = store.state, self.cases.examples(store)
        if not (count := int((examples.numbers <= state.indexed).sum())):
            return None
        X, y = for_learning(examples.table.head(count), state)
        if X.is_empty():
            return None
        from chalklearn.symbolic.cases.estimators import CaseBase

        self._numbers = examples.numbers.head(count).to_numpy()
        try:
            with without_notices():
                task = "regress" if state.is_quantity else "classify"
                return CaseBase(task, keep_case=True).fit(X, y)
        except ChalkError as error:
            return error.message


def answer_row(store: Store, row: Row, taught: list[Piece], analogies: Analogies) -> Answer:
    answer = Answer(store.state, row)
    is_known = _remember(store, answer) or _obey(store, answer, taught, analogies.cases)
    if not is_known and not _apply_induced(store, answer):
        _compare(store, answer, analogies)
    return answer


def _remember(store: Store, answer: Answer) -> bool:
    """The latest word on a row holds. If one table has it twice, the majority or the mean does."""
    answer.recalled = found = recall(store, answer.row)
    if found:
        answer.source, answer.number = "remembered", found.number
        answer.cell = next(iter(found.answers))
        if store.state.is_quantity and len(found.answers) > 1:
            total = sum(cell * n for cell, n in found.answers.items() if isinstance(cell, float))
            answer.cell = total / sum(found.answers.values())
    return found is not None


def _obey(store: Store, answer: Answer, taught: list[Piece], cases: Cases) -> bool:
    """Where rules disagree, an exception goes first, then the best record, then the latest."""
    answer.taught = [_try(piece, answer.row) for piece in taught]
    fired = [each for each in answer.taught if each.applies and each.piece.status == "active"]
    told = [each.piece for each in fired if each.piece.kind == "told"]
    answer.outranked = [wide.number for wide in told if any(_is_exception(p, wide) for p in told)]
    rivals = {
        each.piece.number: each for each in fired if each.piece.number not in answer.outranked
    }
    if not rivals:
        return False
    winner = rivals[max(rivals)]
    if not all(agrees(each.answer, winner.answer) for each in rivals.values()):
        answer.records = [_record(each.piece, store, cases) for each in rivals.values()]
        winner = rivals[max(answer.records, key=lambda each: (each.share, each.number)).number]
    answer.source = "told" if winner.piece.kind == "told" else "derived"
    answer.number, answer.cell = winner.piece.number, winner.answer
    if store.state.columns.get(store.state.target) == "categorical":
        word = text_of(winner.answer)
        answer.cell = known_spelling(store.state.target, word, store) or word
    return True


def _record(piece: Piece, store: Store, cases: Cases) -> Record:
    """A told rule's is on all the cases that it covers, and a derived rule's on its feedback."""
    if piece.kind == "derived":
        return Record(piece.number, piece.hits, piece.hits + piece.misses)
    covered, against = cases.examples(store).trial(piece.rule)
    return Record(piece.number, covered - len(against), covered)


def _try(piece: Piece, row: Row) -> Tried:
    if piece.kind != "derived":
        rule = piece.rule
        return Tried(piece, rule.applies(row), rule.answer)
    from chalklearn.symbolic.logic.rows import apply

    target = piece.state.target
    is_word = piece.state.columns.get(target) == "categorical"
    if not (found := apply(piece.content, for_logic(row), target)):
        return Tried(piece, False, "")
    answer = read_cell(target, found[0], "categorical" if is_word else None)
    return Tried(piece, answer is not None, "" if answer is None else answer, found[1])


def for_logic(row: Row) -> dict[str, Any]:
    """A whole number is an integer there, and a date is its text."""
    return {
        name: (cell if cell % 1 else int(cell)) if isinstance(cell, float) else text_of(cell)
        for name, cell in row.items()
    }


def _is_exception(narrow: Piece, wide: Piece) -> bool:
    if agrees(narrow.rule.answer, wide.rule.answer):
        return False
    return lies_within(narrow.rule, [wide.rule]) and not lies_within(wide.rule, [narrow.rule])


def _apply_induced(store: Store, answer: Answer) -> bool:
    """The first rule that applies, unless an earlier one with another answer might have.

    Induction has no evidence about a word that no case has, so it counts as a gap.
    """
    answer.unseen = [
        name
        for name, cell in answer.row.items()
        if isinstance(cell, str)
        and name in store.state.columns
        and not known_spelling(name, cell, store)
    ]
    row = {name: cell for name, cell in answer.row.items() if name not in answer.unseen}
    for piece in pieces.of_kind(store, "induced"):
        if piece.place is None:
            break
        answer.induced.append(last := _try(piece, row))
        if last.applies:
            if piece.status != "active" or in_doubt(answer.induced):
                return False
            answer.source, answer.number, answer.cell = "induced", piece.number, last.answer
            return True
    return False


def in_doubt(tried: list[Tried]) -> list[Tried]:
    """The rules before the last that would give another answer if a missing cell suited them."""
    return [each for each in tried if each.applies is None and each.answer != tried[-1].answer]


def _compare(store: Store, answer: Answer, analogies: Analogies) -> None:
    answer.analogy = found = analogies.solve(store, answer.row)
    if found is not None and not isinstance(found, Message) and found.is_supported:
        answer.source, answer.number = "analogy", found.names[0]
        answer.cell = cell_of(str(found.value), store.state.columns[store.state.target])
