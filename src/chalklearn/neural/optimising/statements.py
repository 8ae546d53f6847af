"""From the lines that a user typed to an objective and a list of constraints."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from chalklearn.formulas.parser import PLAIN_SIGNS, Parsed, parse
from chalklearn.formulas.tree import Node, in_order, symbol
from chalklearn.language import ChalkError, Message, say

MOST_VARIABLES = 40
MOST_CONSTRAINTS = 200
ROOM = 20  # a quadratic of 40 variables has 860 terms
MOST_SHOWN = 80  # characters
CORNERS = ("abs", "sign", "max", "min")
SIGNS = PLAIN_SIGNS | str.maketrans("₀₁₂₃₄₅₆₇₈₉≦⩽≧⩾、。", "0123456789≤≤≥≥,;")
SPELLINGS = {r"<\s*=|=\s*<": "≤", r">\s*=|=\s*>": "≥", "==": "="}

QUOTED = re.compile(r"""`[^`]+`|"[^"]+"|'[^']+'""")
NAME = rf"(?:[^\W\d]\w*|{QUOTED.pattern})"
RELATION = re.compile("[<>=≤≥]")
BREAK = re.compile(
    r"(?i);|(?<![a-z_])(?:s\.\s?t\b\.?|subject\s+to\b|such\s+that\b|(?:st|and)(?=\s+[\w(]|\s*:|$))"
    r"|^\s*(?:constraints?|bounds|end)\b(?!\s*[-+*/^<>=≤≥,])|(?<!\w)(?:约束(?:条件|于)?|满足(?![度率])|使得|并?且)"
)
LABEL = re.compile(
    r"^\s*(?:[\w ]*:|[①-⑳]|\(?\d+\)(?=\s*\w)|\d+\.(?=\s+-?[\w(]|(?![eE][-+]?\d)[^\W\d]))"
)
NUMBERING = re.compile(r"(?:(?<=[\d)])\s+\(\d+\)|\s*[①-⑳])\s*$")  # at the end of a line
RUNS_ON = re.compile(r"(?m)(?<=[-+*/<>=≤≥:])\s*\n|\n(?= *[-+][^<>=≤≥\n]*$)")
NO_LIMIT = re.compile(r"(?i).* [<≤] \+?{0}|.* [>≥] -{0}|-{0} [<≤] .*".format("(?:inf|infinity|∞)"))
GOAL = re.compile(
    r"(?i)\s*(?:目标(?:函数)?|求)?\s*"
    r"(?:(m(?:ax|in))(?:imi[sz]e|imum)?(?:\b\.?|(?=[zwf]\s*=.*[^\W\d]))|[最极]([大小])[化值])\s*:?"
)
TITLE = re.compile(rf"\s*({NAME})\s*(?:\([\w\s,]*\))?\s*=")
WHOLE = re.compile(
    r"(?i)\b(?:int|integers?|bin|binary)\b(?!\s*[-+*/^<>=≤≥])|[为是取].{0,2}整数|\b整数\s*$|\b0\s*(?:或|or)\s*1\b"
)
FREE = re.compile(rf"(?i)\s*{NAME}(?:\s*,\s*{NAME})*(?:\s+(?:free|unrestricted)|\s*无约束)\s*")
NOT_NEGATIVE = re.compile(r"(?i)(?<=\w)(?:\s+(?:(?:is|are)\s+)?non-?negative|\s*均?非负)\s*$")
# The kg of `≥ 4 kg`, and the note in `≥ 4 (protein)`, unless the word is a variable elsewhere.
UNIT = re.compile(r"(?<=[<>=≤≥] )-?[\d.]+(?![eE]\d) *\(?([^\W\d]\w*)\)?$")
EXPONENT = re.compile(r"(?<![\w.])([\d.]+)([eE]\d+)\b")
# The 3 of 3x. In 1/2x or 3e+2f it could mean two things, and is left for the parser to refuse.
FACTOR = re.compile(
    r"((?:[/^]|\*\*)\s*-?\s*|(?<=[\d.])[eE][-+])?(?<![\w.])(?>\d+\.?\d*|\.\d+)(?![eE][-+]?\d)"
    r"(?= *(?:[^\W\d⁰¹²³⁴-⁹]|√|\((?!\d+\))))"
)


@dataclass(frozen=True)
class Constraint:
    """`relation` is one of = < > ≤ ≥."""

    text: str
    left: Node
    relation: str
    right: Node


@dataclass(frozen=True)
class Statement:
    """`text` is the objective's, and `names` are the variables."""

    is_maximum: bool
    text: str
    objective: Node
    constraints: tuple[Constraint, ...]
    names: tuple[str, ...]


def read(lines: Sequence[str]) -> Statement:
    """The line that starts with max or min is the objective, and the rest are constraints."""
    goals: list[tuple[bool, str]] = []
    texts: list[str] = []
    for clause in _clauses(lines):
        if not (goal := GOAL.match(clause)):
            clause = LABEL.sub("", clause)
            goal = GOAL.match(clause)
        if WHOLE.search(_masked(clause)):
            raise _mistake(clause, say("neural.program_whole_numbers"))
        # In `max(x, y) <= 3`, it is the function.
        if goal and not re.match(r"\s*\(.*,.*\)\s*[<>=≤≥]", clause[goal.end() :]):
            first, *pieces = _split(clause[goal.end() :], ",")
            goals.append(((goal[1] or goal[2]).lower() in ("max", "大"), first.strip()))
            texts += _comparisons(pieces)
        elif not FREE.fullmatch(clause):
            clause = NOT_NEGATIVE.sub(" ≥ 0", clause)
            if not goals and not RELATION.search(clause) and clause.strip():
                raise ChalkError("neural.program_no_objective")
            texts += _comparisons(_split(clause, ","))
    if not goals:
        raise ChalkError("neural.program_no_objective")
    if len(goals) > 1:
        raise ChalkError("neural.program_two_objectives", first=goals[0][1], second=goals[1][1])
    return _statement(*goals[0], texts)


def _statement(is_maximum: bool, text: str, texts: list[str]) -> Statement:
    title = TITLE.match(text)
    goal = _parsed(text[title.end() :].strip() if title else text)
    if goal.relation:
        raise _mistake(text, say("neural.program_relation_in_objective"))
    every = [_parsed(each) for each in texts if not NO_LIMIT.fullmatch(each)]
    constraints = [Constraint(p.text, p.left, p.relation or "", p.right) for p in every if p.left]
    names = dict.fromkeys(name for each in (goal, *every) for name in each.mentions)
    if title and (name := title[1].strip("`\"'")) in names:  # the constraints speak of it too
        constraints.append(Constraint(text, symbol(name), "=", goal.right))
    if not names:
        raise _mistake(text, say("neural.program_no_variables"))
    if len(names) > MOST_VARIABLES or len(constraints) > MOST_CONSTRAINTS:
        raise ChalkError(
            "neural.program_too_large",
            variables=len(names),
            constraints=len(constraints),
            most_variables=MOST_VARIABLES,
            most_constraints=MOST_CONSTRAINTS,
        )
    for each in (goal, *every):
        _check_run_together(each, list(names))
    _check_units(goal, [each for each in texts if not NO_LIMIT.fullmatch(each)], every)
    _check_tied(goal, every, title[1].strip("`\"'") if title else None)
    return Statement(is_maximum, goal.text, goal.right, tuple(constraints), _ordered(list(names)))


def _ordered(names: list[str]) -> tuple[str, ...]:
    """Letters, and x1, x2, …, x10, are sorted. Words stay in the order in which they appear."""
    if all(re.fullmatch("[A-Za-z]_?[0-9]*", name) for name in names):
        names = sorted(names, key=lambda name: (name[0], len(name), name))
    return tuple(names)


def _clauses(lines: Sequence[str]) -> Iterator[str]:
    """Without comments and the words between clauses. A sum may run on over lines."""
    plain = "\n".join(_plain(line) for text in lines for line in text.splitlines())
    compared = [
        line for line in plain.splitlines() if RELATION.search(line) and not GOAL.match(line)
    ]
    if len(compared) > 1 and all(re.match(r"\s*-\s", line) for line in compared):
        raise _mistake(compared[0], say("neural.program_bullets"))
    for line in RUNS_ON.sub(" ", plain).splitlines():
        breaks = BREAK.finditer(_masked(line))
        ends = [0, *(end for found in breaks for end in found.span()), len(line)]
        for start, end in zip(ends[::2], ends[1::2], strict=True):
            if clause := line[start:end].strip().removesuffix("."):
                yield clause


def _plain(line: str) -> str:
    """Each sign in one spelling, except inside quoted names."""
    plain = line.translate(SIGNS)
    plain = plain[: len(re.split("#|//", _masked(plain))[0])]
    pieces, done = [], 0
    for found in [*QUOTED.finditer(plain), None]:
        piece = plain[done : found.start() if found else None]
        for pattern, sign in SPELLINGS.items():
            piece = re.sub(pattern, sign, piece)
        pieces.append(piece)
        if found:
            pieces += [found[0][0], line[found.start() + 1 : found.end() - 1], found[0][-1]]
            done = found.end()
    return NUMBERING.sub("", "".join(pieces)).rstrip()


def _masked(text: str) -> str:
    """Quoted names become plain ones of the same length, so that no sign is seen inside them."""
    return QUOTED.sub(lambda found: "_" * len(found[0]), text)


def _places(text: str, signs: str) -> list[int]:
    """Where the signs stand outside brackets and quotes."""
    places, depth = [], 0
    for place, character in enumerate(_masked(text)):
        depth += (character in "([{") - (character in ")]}")
        places += [place] * (character in signs and not depth)
    return places


def _split(text: str, signs: str) -> list[str]:
    return [text[a + 1 : b] for a, b in pairwise([-1, *_places(text, signs), len(text)])]


def _comparisons(pieces: Sequence[str]) -> list[str]:
    """A text for each relation in pieces between commas. `x, y ≥ 0` and `0 ≤ x ≤ 4` are two."""
    whole = ",".join(pieces).strip()
    found: list[str] = []
    waiting: list[str] = []
    # After `0 ≤ x`, where `, y ≤ 4` may or may not carry on the same range. `, y, z ≤ 4` does.
    opening = ""
    for piece in filter(str.strip, pieces):
        if FREE.fullmatch(piece):
            waiting = []
            continue
        sides = _split(piece, "<>=≤≥")
        signs = [piece[place] for place in _places(piece, "<>=≤≥")]
        is_name = [bool(re.fullmatch(NAME, side.strip())) for side in sides]
        if not signs:
            if not is_name[0]:
                _parsed(whole)
                raise _mistake(whole, say("neural.program_no_relation"))
            waiting.append(piece)
            continue
        is_range = is_name[0] and any({opening[-1:], signs[0]} <= set(it) for it in ("<≤", ">≥"))
        if (waiting and not is_name[0]) or (is_range and not waiting):
            raise _mistake(whole, say("neural.program_unclear_list"))
        if is_range:
            found += [f"{opening} {name.strip()}" for name in (*waiting, sides[0])]
            waiting.insert(0, found[-len(waiting) - 2].removeprefix(opening))
        for i, sign in enumerate(signs):
            lefts = [*waiting, sides[0]] if i == 0 else [sides[i]]
            found += [f"{left.strip()} {sign} {sides[i + 1].strip()}" for left in lefts]
        is_open = is_name == [False, True] and not re.search(NAME, sides[0])
        waiting, opening = [], f"{sides[0].strip()} {signs[0]}" if is_open else ""
    if waiting:
        problem = say("neural.program_unclear_list") if found else say("neural.program_no_relation")
        raise _mistake(whole, problem)
    return found


def _parsed(text: str) -> Parsed:
    for found in reversed(list(FACTOR.finditer(_masked(text)))):
        if not found[1]:
            text = f"{text[: found.end()]}*{text[found.end() :].lstrip()}"
    try:
        parsed = parse(text, room=ROOM)
    except ChalkError as error:
        raise _mistake(text, error.message) from None
    for part in in_order(filter(None, [parsed.left, parsed.right])):
        if part.kind in CORNERS and part.names:
            raise _mistake(text, say("neural.program_corner", name=part.kind))
    return parsed


def _check_run_together(parsed: Parsed, names: Sequence[str]) -> None:
    """Beside x and y, `xy` is far more often their product than a third variable. Beside e1,
    `2e1` is as likely twice that as 20.
    """
    for name, mention in parsed.mentions.items():
        if not mention.is_quoted and (factors := _factors(name, names)):
            problem = say("neural.program_run_together", product="*".join(factors), name=name)
            raise _mistake(parsed.text, problem)
    for number, name in EXPONENT.findall(_masked(parsed.text)):
        if name in names:
            raise _mistake(parsed.text, say("neural.program_exponent", number=number, name=name))


def _factors(word: str, names: Sequence[str]) -> list[str]:
    """Other names that spell the word, if any do."""
    spelt: dict[int, list[str]] = {0: []}
    for place in range(len(word)):
        for name in names:
            if place in spelt and name != word and word.startswith(name, place):
                spelt.setdefault(place + len(name), [*spelt[place], name])
    return spelt.get(len(word), [])


def _check_units(goal: Parsed, texts: Sequence[str], every: Sequence[Parsed]) -> None:
    """Read as a variable, the kg of `x ≥ 4 kg` would undo its constraint."""
    words = [found[1] if (found := UNIT.search(text)) else None for text in texts]
    used = set(goal.mentions).union(
        *(set(each.mentions) - {word} for each, word in zip(every, words, strict=True))
    )
    for text, word, each in zip(texts, words, every, strict=True):
        if word in each.mentions and word not in used:
            raise _mistake(text, say("neural.program_unit_word", name=word))


def _check_tied(goal: Parsed, every: Sequence[Parsed], title: str | None) -> None:
    """A name that has only bounds is a slip, or stands for many, as in `xj ≥ 0`."""
    tied = {title, *goal.mentions}.union(*(it.mentions for it in every if len(it.mentions) > 1))
    for each in every:
        for name in each.mentions:
            if goal.mentions and name not in tied:
                raise _mistake(each.text, say("neural.program_untied", name=name))


def _mistake(text: str, problem: Message) -> ChalkError:
    return ChalkError("neural.program_mistake", text=shortened(text), problem=problem)


def shortened(text: str) -> str:
    text = text.strip()
    return text if len(text) <= MOST_SHOWN else f"{text[: MOST_SHOWN - 20]} … {text[-17:]}"
