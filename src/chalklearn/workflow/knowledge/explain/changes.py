"""The workings of the verbs that change a knowledge base."""

from collections import Counter
from collections.abc import Sequence

from chalklearn.language import Value, listing, quantity, say
from chalklearn.symbolic.instruction.cells import shown
from chalklearn.symbolic.instruction.checking import Checks
from chalklearn.symbolic.instruction.examples import Examples
from chalklearn.symbolic.instruction.explain import MOST_SHOWN, check_sections
from chalklearn.workflow.knowledge.experience import Judged
from chalklearn.workflow.knowledge.explain import answer
from chalklearn.workflow.knowledge.explain.listings import KINDS, by_kind, of_one_kind
from chalklearn.workflow.knowledge.induction import LEAST_CASES, still_needed
from chalklearn.workflow.knowledge.pieces import Piece
from chalklearn.workflow.knowledge.store import State
from chalklearn.working import Block, Section, Sentence, Table, Working

MOST_RULES = 30


def observed(
    numbers: range, state: State, examples: Examples, told: list[Piece], rules: list[Piece] | None
) -> Working:
    span = f"#{numbers[0]}–#{numbers[-1]}" if len(numbers) > 1 else f"#{numbers[0]}"
    done = say("workflow.kb_observed", count=len(numbers), numbers=span, total=state.cases)
    blocks: list[Block] = [Sentence(done, "result"), *left_out(state)]
    if told:
        rows: list[list[Value]] = []
        for piece in told:
            covered, against = examples.trial(piece.rule)
            rows.append([f"#{piece.number}", piece.words(), covered, len(against)])
        header: list[Value] = [
            "#",
            say("workflow.kb_rule"),
            say("workflow.kb_covered"),
            say("workflow.kb_errors"),
        ]
        blocks.append(
            Section("kb-checked", say("workflow.kb_rechecked"), [Table("kb-told", header, rows)])
        )
    return Working(
        say("workflow.kb_observe_title"), [*blocks, *_learning(rules, still_needed(state))]
    )


def left_out(state: State) -> list[Block]:
    names = listing(list(state.identifiers), limit=MOST_SHOWN)
    return [Sentence(say("workflow.kb_identifiers", names=names))] if state.identifiers else []


def told(rules: Sequence[tuple[int, Checks]], examples: Examples) -> Working:
    blocks: list[Block] = []
    for j, (number, checks) in enumerate(rules, 1):
        key = "workflow.kb_told_stored" if checks.same_as is None else "workflow.kb_told_known"
        result = Sentence(
            say(key, number=number, rule=checks.rule.words(examples.target)), "result"
        )
        if len(rules) == 1:
            blocks = [result, *check_sections(checks, examples)]
        elif j <= MOST_SHOWN:
            steps = check_sections(checks, examples, f"rule-{j}-")
            title = say("workflow.kb_checks_of", number=number)
            blocks += [result, Section(f"rule-{j}", title, steps, folded=True)]
        else:
            blocks.append(result)
    return Working(say("workflow.kb_tell_title"), blocks)


def fed(judged: Judged, needed: int, rules: list[Piece] | None) -> Working:
    number, truth, before, is_right, rule = judged
    target = before.state.target
    blocks: list[Block] = [
        Sentence(
            say("workflow.kb_fed", number=number, target=target, answer=shown(truth)), "result"
        )
    ]
    if before.source == "unknown":
        blocks.append(Sentence(say("workflow.kb_had_no_answer")))
    else:
        key = "workflow.kb_was_right" if is_right else "workflow.kb_was_wrong"
        blocks.append(Sentence(say(key, answer=answer.answer_words(before))))
        if leeway := before.state.leeway:
            blocks.append(Sentence(say("symbolic.told_leeway", leeway=quantity(leeway))))
    if rule:
        counts = {"hits": rule.hits, "misses": rule.misses}
        blocks.append(Sentence(say("workflow.kb_new_record", number=rule.number, **counts)))
    return Working(say("workflow.kb_feedback_title"), [*blocks, *_learning(rules, needed)])


def relearned(rules: list[Piece]) -> Working:
    return Working(say("workflow.kb_relearn_title"), _learning(rules, 0))


def retracted(gone: list[Piece], rules: list[Piece] | None) -> Working:
    counts = Counter(piece.kind for piece in gone)
    some = [piece for kind in counts for piece in [p for p in gone if p.kind == kind][:MOST_SHOWN]]
    blocks = [Sentence(say("workflow.kb_gone", count=len(gone)), "result"), *by_kind(some, counts)]
    learning = [] if rules is None else _learning(rules, 0)
    return Working(say("workflow.kb_retract_title"), [*blocks, *learning])


def kept(pieces: list[Piece], reasoning: Working) -> Working:
    """The working of a proof or an analogy, and then what the knowledge base kept of it."""
    blocks = by_kind(pieces) or [Sentence(say("workflow.kb_nothing_kept"))]
    section = Section("kb-kept", say("workflow.kb_kept"), blocks)
    return Working(reasoning.title, [*reasoning.blocks, section])


def _learning(rules: list[Piece] | None, needed: int) -> list[Block]:
    if rules is None:
        return [Sentence(say("workflow.kb_not_due", count=needed))]
    if not rules:
        return [Sentence(say("workflow.kb_nothing_induced", least=LEAST_CASES))]
    blocks = of_one_kind("kb-new-rules", rules[:MOST_RULES], len(rules))
    return [Section("kb-learning", KINDS["induced"], blocks)]
