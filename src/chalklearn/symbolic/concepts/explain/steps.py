"""S and G after each example, from the same elimination that `fit` runs, in the table's order."""

from collections.abc import Iterable
from itertools import islice

import numpy as np

from chalklearn.language import ChalkError, Value, listing, say
from chalklearn.symbolic.concepts.conditions import Hypothesis
from chalklearn.symbolic.concepts.elimination import Elimination, Step
from chalklearn.symbolic.concepts.explain.wording import amount, bracketed, cut_short, several
from chalklearn.symbolic.concepts.learning import (
    Examples,
    contradiction,
    find_s,
    most_specific,
    near_misses,
)
from chalklearn.symbolic.concepts.space import Space
from chalklearn.working import Axis, Block, Line, Plot, Points, Section, Sentence, Table

MOST_STEPS, MOST_MEMBERS = 20, 12
READABLE = 500  # a larger G on the way is not worth following, nor counting


def steps(examples: Examples, limit: int | None, full: bool) -> list[Block]:
    """Without a `limit`, Find-S alone."""
    conditions, specific = examples.conditions, most_specific(examples)
    opening: list[Block] = []
    if gaps := int((examples.rows < conditions.width).sum()):
        opening.append(Sentence(say("symbolic.concept_gaps", count=gaps), "notice"))
    if clash := contradiction(examples, specific):
        opening.append(Sentence(clash, "notice"))
    if not limit:
        blocks = [*opening, *_find_s(examples, full)]
        return [Section("steps", say("symbolic.concept_steps"), blocks)]
    most = None if full else MOST_STEPS
    blocks, is_refused = _trace(
        examples, range(len(examples.rows))[:most], min(limit, READABLE), full
    )
    if is_refused:
        order = [index for index, _ in find_s(examples)][:most]
        order += islice(near_misses(examples, specific), most and most - len(order))
        opening.append(Sentence(say("symbolic.concept_reordered", limit=min(limit, READABLE))))
        blocks, is_refused = _trace(examples, order, limit, full)
    if is_refused:
        blocks.append(Sentence(say("symbolic.concept_explodes", limit=limit), "notice"))
    return [
        Section("steps", say("symbolic.concept_steps"), [*opening, *blocks]),
        Section("find-s", "Find-S", _find_s(examples, full), folded=True),
    ]


def _find_s(examples: Examples, full: bool) -> list[Block]:
    conditions, changes = examples.conditions, list(find_s(examples))
    rows = [
        [
            int(examples.numbers[index]),
            bracketed(conditions, conditions.packed(examples.rows[index])),
            bracketed(conditions, specific),
        ]
        for index, specific in changes[: None if full else MOST_STEPS]
    ]
    header: list[Value] = [say("symbolic.concept_row"), say("symbolic.concept_example"), "S"]
    blocks: list[Block] = [Sentence(say("symbolic.concept_find_s"))]
    blocks += [Table("generalisations", header, rows)] if rows else []
    more = cut_short(len(rows), len(changes))
    return [*blocks, Sentence(more)] if more else blocks


def _trace(
    examples: Examples, order: Iterable[int], limit: int, full: bool
) -> tuple[list[Block], bool]:
    """Also says whether G passed the limit."""
    conditions, state = examples.conditions, Elimination(examples.conditions, limit)
    sizes: list[int | None] = [Space.of(state).size]
    start = say(
        "symbolic.concept_start", top=bracketed(conditions, ()), count=amount(sizes[0] or 0)
    )
    sections: list[Block] = []
    summary: list[list[Value]] = []
    is_refused = False
    for index in order:
        row, before, number = examples.rows[index], state.specific, int(examples.numbers[index])
        is_positive = bool(examples.is_positive[index])
        try:
            step = state.positive(row) if is_positive else state.negative(row)
        except ChalkError:
            is_refused = True
            break
        space, has_changed = Space.of(state), bool(step.removed) or before != state.specific
        sizes.append(_size(space) if has_changed else sizes[-1])
        kind = say("symbolic.concept_positive") if is_positive else say("symbolic.concept_negative")
        size = None if sizes[-1] is None else amount(sizes[-1])
        specific = None if state.is_empty else bracketed(conditions, state.specific)
        summary.append([number, kind, specific, len(state.general), size])
        shown = bracketed(conditions, conditions.packed(row))
        title = say("symbolic.concept_step", row=number, kind=kind, example=shown)
        blocks = _changes(space, before, step, is_positive)
        if state.is_empty:
            blocks.append(Sentence(say("symbolic.concept_empty"), "notice"))
        elif has_changed:
            blocks += _boundaries(space, f"boundaries-{len(summary)}", size, full)
        sections.append(Section(f"example-{len(summary)}", title, blocks))
        if state.is_empty:
            break
    header = [say("symbolic.concept_row"), None, "S", "|G|", say("symbolic.concept_left")]
    blocks = [Sentence(start), *sections, Table("summary", header, summary)]
    more = cut_short(len(summary), len(examples.rows))
    if more and not (state.is_empty or is_refused):
        blocks.append(Sentence(more))
    return [*blocks, *_shrinking(sizes)], is_refused


def _size(space: Space) -> int | None:
    if not space.general:
        return int(space.specific is None)
    return space.size if len(space.general) <= READABLE and space.is_countable else None


def _changes(space: Space, before: Hypothesis | None, step: Step, is_positive: bool) -> list[Block]:
    conditions, said = space.conditions, []
    removed, count = several(conditions, step.removed), len(step.removed)
    if is_positive and before is None:
        said.append(say("symbolic.concept_first_positive"))
    elif is_positive and before is not None and space.specific is not None:
        old, new = conditions.spread(before), conditions.spread(space.specific)
        names = [n for n, a, b in zip(conditions.schema.names, old, new, strict=True) if a != b]
        if names:
            said.append(say("symbolic.concept_loosened", names=listing(names, limit=10)))
    if step.removed and is_positive:
        said.append(say("symbolic.concept_dropped", members=removed, count=count))
    elif step.removed:
        said.append(say("symbolic.concept_covering", members=removed, count=count))
        if step.added:
            said.append(say("symbolic.concept_added", members=several(conditions, step.added)))
        if step.redundant:
            said.append(say("symbolic.concept_redundant", count=step.redundant))
    if not said:
        said.append(say("symbolic.concept_unchanged"))
    return [Sentence(listing(said, "space"))]


def _boundaries(space: Space, id: str, size: Value, full: bool) -> list[Block]:
    shown = space.general[: None if full else MOST_MEMBERS]
    rows: list[list[Value]] = [["S", bracketed(space.conditions, space.specific)]]
    rows += [["G", bracketed(space.conditions, member)] for member in shown]
    header = [say("symbolic.concept_boundary"), say("symbolic.concept_hypothesis")]
    caption = None if size is None else say("symbolic.concept_remain", count=size)
    more = cut_short(len(shown), len(space.general))
    return [Table(id, header, rows, caption), *([Sentence(more)] if more else [])]


def _shrinking(sizes: list[int | None]) -> list[Block]:
    known = [(k, float(size)) for k, size in enumerate(sizes) if size and size < 10**300]
    if len(known) < 2:
        return []
    x, y = np.array(known).T.tolist()
    ticks = list(range(len(sizes))) if len(sizes) <= MOST_STEPS + 1 else None
    across = Axis(say("symbolic.concept_seen"), ticks=ticks)
    up = Axis(say("symbolic.concept_left"), "log")
    layers: list[Line | Points] = [Line(x, y), *([Points(x, y)] if ticks else [])]
    return [Plot("sizes", say("symbolic.concept_shrinks"), across, up, layers)]
