"""The working of an answer: each kind of knowledge that was tried, in order."""

from collections.abc import Callable
from functools import partial

from chalklearn.language import Message, Value, listing, percent, say
from chalklearn.symbolic.instruction.cells import shown
from chalklearn.symbolic.instruction.explain import MOST_SHOWN, VERDICTS, on_row, row_words
from chalklearn.workflow.knowledge.answering import Answer, Source, Tried, in_doubt
from chalklearn.workflow.knowledge.explain.listings import RIGHT, STATUSES, WRONG
from chalklearn.working import Block, Section, Sentence, Table, Working

STEPS = {"remembered": 1, "told": 2, "derived": 2, "induced": 3, "analogy": 4, "unknown": 4}


def explain_answer(answer: Answer, full: bool) -> Working:
    return Working(say("workflow.kb_answer_title"), [*verdict(answer), *steps(answer, full)])


def summarise(answer: Answer) -> Working:
    *_, last = steps(answer)
    blocks = [block for block in last.blocks if not isinstance(block, Section)]
    return Working(say("workflow.kb_answer_title"), [*verdict(answer), *blocks])


def verdict(answer: Answer) -> list[Block]:
    row = row_words(answer.row) if answer.row else say("workflow.kb_empty_row")
    return [Sentence(say("workflow.kb_row", row=row)), Sentence(answer_words(answer), "result")]


def answer_words(answer: Answer) -> Message:
    target, number = answer.state.target, answer.number
    grounds: dict[Source, Message] = {
        "remembered": say("workflow.kb_by_case", number=number),
        "told": say("workflow.kb_by_told", number=number),
        "derived": say("workflow.kb_by_derived", number=number),
        "induced": say("workflow.kb_by_induced", number=number),
        "analogy": say("workflow.kb_by_analogy", number=number),
    }
    if answer.source == "unknown":
        return say("workflow.kb_unknown", target=target)
    return say(
        "workflow.kb_answer",
        target=target,
        answer=shown(answer.cell),
        grounds=grounds[answer.source],
    )


def steps(answer: Answer, full: bool = False) -> list[Section]:
    parts: list[tuple[str, Message, Callable[[Answer], list[Block]]]] = [
        ("memory", say("workflow.kb_step_memory"), _memory),
        ("taught", say("workflow.kb_step_taught"), _taught),
        ("induced", say("workflow.kb_step_induced"), _induced),
        ("analogy", say("workflow.kb_step_analogy"), partial(_analogy, full=full)),
    ]
    return [
        Section(f"kb-{id}", title, make(answer))
        for id, title, make in parts[: STEPS[answer.source]]
    ]


def _memory(answer: Answer) -> list[Block]:
    if not answer.state.cases:
        return [Sentence(say("workflow.kb_no_cases_yet"))]
    if not (found := answer.recalled):
        return [Sentence(say("workflow.kb_no_such_case", count=answer.state.cases))]
    if len(found.latest) == 1:
        return [Sentence(say("workflow.kb_same_case", number=found.number))]
    rows = [[f"#{number}", shown(cell)] for number, cell in found.latest]
    blocks: list[Block] = [
        Sentence(say("workflow.kb_same_cases")),
        Table("kb-cases", ["#", answer.state.target], rows, say("workflow.kb_latest_first")),
    ]
    if len(found.answers) > 1:
        tally = [
            say("workflow.kb_tally", answer=shown(a), count=n) for a, n in found.answers.items()
        ]
        key = "workflow.kb_mean_of" if answer.state.is_quantity else "workflow.kb_majority_of"
        blocks.append(Sentence(say(key, tally=listing(tally, limit=MOST_SHOWN))))
    return blocks


def _taught(answer: Answer) -> list[Block]:
    if not answer.taught:
        return [Sentence(say("workflow.kb_none_taught"))]
    fired = [each for each in answer.taught if each.applies]
    blocks: list[Block] = [
        Sentence(say("workflow.kb_taught_apply", count=len(answer.taught), fired=len(fired)))
    ]
    order = sorted(
        answer.taught, key=lambda each: (each.piece.number != answer.number, not each.applies)
    )
    blocks.append(
        _rules(
            "kb-taught-rules",
            sorted(order[:MOST_SHOWN], key=lambda each: each.piece.number),
            answer,
        )
    )
    if answer.outranked:
        numbers = listing([f"#{number}" for number in answer.outranked], limit=MOST_SHOWN)
        blocks.append(Sentence(say("workflow.kb_outranked", rules=numbers)))
    if answer.records:
        records = [
            say("workflow.kb_record", share=percent(each.share), **each._asdict())
            for each in answer.records
        ]
        shown_records = listing(records, "semicolon", MOST_SHOWN)
        blocks.append(Sentence(say("workflow.kb_by_record", records=shown_records)))
    return [*blocks, *_winner(answer.taught, answer)]


def _induced(answer: Answer) -> list[Block]:
    if not (tried := answer.induced):
        return [Sentence(say("workflow.kb_none_induced"))]
    blocks: list[Block] = [
        Sentence(say("workflow.kb_unseen", name=name, word=shown(answer.row[name])))
        for name in answer.unseen
    ]
    blocks += [
        Sentence(say("workflow.kb_in_order", count=len(tried))),
        _rules("kb-induced-rules", tried[-MOST_SHOWN:], answer),
    ]
    last = tried[-1]
    if answer.source == "induced":
        blocks += _winner(tried, answer)
        if last.piece.errors is None:
            key, counts = "workflow.kb_leaf_mean", {}
        else:
            key, counts = "workflow.kb_rule_support", {"errors": round(last.piece.errors)}
        return [*blocks, Sentence(say(key, covered=last.piece.covered, **counts))]
    if not last.applies:
        reason = say("workflow.kb_none_applies")
    elif last.piece.status != "active":
        reason = say(
            "workflow.kb_not_used", number=last.piece.number, status=STATUSES[last.piece.status]
        )
    else:
        reason = say("workflow.kb_in_doubt", number=in_doubt(tried)[0].piece.number)
    return [*blocks, Sentence(reason)]


def _analogy(answer: Answer, full: bool) -> list[Block]:
    if answer.analogy is None:
        return [Sentence(say("workflow.kb_none_to_compare"))]
    if isinstance(answer.analogy, Message):
        return [Sentence(answer.analogy)]
    return list(answer.analogy.explain(full=full).blocks)


def _rules(id: str, tried: list[Tried], answer: Answer) -> Table:
    header: list[Value] = ["#", say("workflow.kb_rule"), say("workflow.kb_applies"), RIGHT, WRONG]
    rows: list[list[Value]] = []
    for piece, applies, *_ in tried:
        verdict = VERDICTS[applies]
        if applies and piece.status != "active":
            verdict = say("workflow.kb_but", status=STATUSES[piece.status])
        rows.append([f"#{piece.number}", piece.words(), verdict, piece.hits, piece.misses])
    marked = [j for j, each in enumerate(tried) if each.piece.number == answer.number]
    return Table(id, header, rows, marked=marked)


def _winner(tried: list[Tried], answer: Answer) -> list[Block]:
    for piece, _, _, proof in tried:
        if piece.number == answer.number and proof is not None:
            return proof
        if piece.number == answer.number and piece.rule.conditions:
            return [on_row("kb-conditions", piece.rule, answer.row)]
    return []
