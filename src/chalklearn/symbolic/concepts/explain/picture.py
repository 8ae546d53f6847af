"""The version space drawn: S at the top, G below, and a line for each step of generalisation."""

from collections.abc import Sequence
from math import nan

from chalklearn.language import Value, say
from chalklearn.symbolic.concepts.conditions import Hypothesis
from chalklearn.symbolic.concepts.explain.wording import cell
from chalklearn.symbolic.concepts.space import Space
from chalklearn.working import Axis, Line, Plot, Points

MOST_DRAWN, MOST_GENERAL = 40, 12
LONGEST_NAME, ROW_OF_NAMES = 20, 75  # in Latin letters; a Chinese character counts as two


def listed(space: Space) -> list[Hypothesis] | None:
    """The members, if they are few enough to show one by one."""
    is_small = space.specific is not None and space.is_countable and space.size <= MOST_DRAWN
    return space.members() if is_small else None


def picture(space: Space, members: Sequence[Hypothesis] | None) -> Plot:
    """Without `members`, just the boundaries."""
    assert space.specific is not None
    drawn = list(members or dict.fromkeys([space.specific, *space.general[:MOST_GENERAL]]))
    levels: dict[int, list[Hypothesis]] = {}
    for member in drawn:
        levels.setdefault(space.depth(member), []).append(member)
    depths, widest = sorted(levels), max(map(len, levels.values()))
    places = {
        member: ((k + 0.5) / len(level) - 0.5, depths.index(depth))
        for depth, level in levels.items()
        for k, member in enumerate(level)
    }
    if members:
        edges = [(low, high) for low in drawn for high in space.above(low) if high in places]
    else:
        edges = [(space.specific, member) for member in drawn[1:]]
    x, y = ([v for a, b in edges for v in (places[a][i], places[b][i], nan)] for i in (0, 1))
    names = _names(space, drawn, widest, is_whole=bool(members))
    kinds: list[tuple[Value, list[Hypothesis]]] = [
        ("S", [space.specific]),
        ("G", [member for member in drawn if member in space.general]),
        (say("symbolic.concept_between"), [m for m in drawn[1:] if m not in space.general]),
    ]
    points = [
        Points(
            [places[member][0] for member in some],
            [places[member][1] for member in some],
            colour,
            label,
            names=[names[member] for member in some],
        )
        for colour, (label, some) in enumerate(kinds)
        if some
    ]
    caption = say("symbolic.concept_picture") if members else say("symbolic.concept_outline")
    lines = Line(x, y, None, dashed=not members, thin=True)
    up = Axis(say("symbolic.concept_depth"), ticks=depths)
    return Plot("space", caption, Axis(None, ticks=[""]), up, [lines, *points])


def _names(
    space: Space, drawn: list[Hypothesis], widest: int, is_whole: bool
) -> dict[Hypothesis, str]:
    """Each one's values, if they fit and tell it from the rest; or else its name in the table."""
    texts = [", ".join(cell(space.conditions, c) for c in member) or "?" for member in drawn]
    longest = max(len(text) + sum(not c.isascii() for c in text) for text in texts)
    if longest > min(LONGEST_NAME, ROW_OF_NAMES / widest) or len(set(texts)) < len(texts):
        texts = [f"h{k + 1}" if is_whole else f"G{k}" if k else "S" for k in range(len(drawn))]
    return dict(zip(drawn, texts, strict=True))
