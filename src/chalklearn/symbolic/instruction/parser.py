"""From a typed rule to its parts, or to an error that points at the mistake.

Names and values need no quotes, and Chinese needs no spaces: a name runs up to its comparison, and
a value up to the next "and", "or" or "then".
"""

import re
from functools import cache
from itertools import product
from math import prod
from typing import Any, NamedTuple, TypeAlias

from lark import Lark, Token, UnexpectedInput, UnexpectedToken
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive

from chalklearn.formulas.parser import PLAIN_SIGNS, mistake
from chalklearn.language import ChalkError, Value, say
from chalklearn.symbolic.instruction.rules import Sign

MOST_CHARACTERS = 5_000
MOST_ALTERNATIVES = 64

SPELLINGS: dict[Sign, str] = {
    "≤": "<=|=<|≤|≦|⩽|小于或?等于|不大于|不超过|不高于|至多",
    "≥": ">=|=>|≥|≧|⩾|大于或?等于|不小于|不低于|不少于|至少",
    "≠": "!=|<>|≠|不等于",
    "=": "==?|等于",
    "<": "<|小于|低于|少于",
    ">": ">|大于|高于|超过",
}
IN_WORDS: dict[Sign, str] = {
    "≤": r"(is )?at most|(is )?less than or equal to",
    "≥": r"(is )?at least|(is )?greater than or equal to",
    "<": r"(is )?(less than|below|under)",
    ">": r"(is )?(greater than|more than|above|over)",
    "≠": r"(is )?not in|is not( equal to)?|isn't",
    "=": r"(is )?in(?= *[{(\[])|is( equal to)?|equals",
}
IN_CHARACTERS: dict[Sign, str] = {"≠": "不是|不为|不属于|∉", "=": "是|(?<![行作成])为|属于|∈"}
SYMBOL = "|".join(SPELLINGS.values())
BETWEEN = r"(?<= )(is )?between(?= )|介于"
WORD = f"{BETWEEN}|(?<= )({'|'.join(IN_WORDS.values())})\\b|{'|'.join(IN_CHARACTERS.values())}"
THEN = r"(?<![a-z0-9_-])then\b|那么|(?<![规原准法否细守])则(?!.*那么)|→|->|⇒"
AND = r"(?<![^ ,)\"'`])and(?=[ (\"'`]|$)|并且|而且|且|&&|∧|(?<= )[&和与](?= )"
OR = r"(?<![^ ,)\"'`])or(?=[ (\"'`]|$)|或者|或(?!等于)|\|\||∨"
COMMA = r"(?<!\d),|,(?!\d)|[;、]"
ELSE = r"(?<= )else\b|否则"
PART = rf"(\([^()]*\)|(?!{THEN}|{AND}|{OR}|{COMMA}|{ELSE})[^(){{}}])"
QUOTED = r"\"[^\"]+\"|'[^']+'|`[^`]+`"
START = r"(?![ (\"'`])"
TERMINALS = {
    "_IF": r"(if|when)\b|如果|假如|若",
    "_THEN.3": rf"([,;] *)?({THEN})",
    "_AND.2": rf"([,;] *)?({AND})|[,;]",
    "_OR.3": rf"([,;] *)?({OR})",
    # sunny or rainy: no comparison follows the "or"
    "_OR_VALUE.4": rf"({OR}|、)(?= *+({QUOTED}|{START}((?!(?<=[^ ]) *({SYMBOL}|{WORD})){PART})+?)"
    rf" *($|\)|{THEN}|{AND}|{OR}|{COMMA}))",
    "_BETWEEN.3": BETWEEN,
    "SIGN.2": f"{SYMBOL}|{WORD}",
    "LOW.2": rf"[-+]?[0-9][0-9.,/-]*%?(?= *(<=?|≤) *{PART}+?(<|≤))",
    # A word such as 为 may be part of a name, so a symbol is looked for first, and then a space.
    "NAME": rf"{QUOTED}|{START}({PART}+?(?= *({SYMBOL}))|{PART}+?(?= ({WORD}))|{PART}+?(?={WORD}))",
    "VALUE": rf"{QUOTED}|{START}(?!\[){PART}+",
    "ITEM": rf"{QUOTED}|(?![ \"'`])[^,;、(){{}}\[\]]+",
}
GRAMMAR = r"""
start: _IF either _THEN NAME SIGN VALUE
?either: both (_OR both)*
?both: test (_AND test)*
?test: "(" either ")"
     | NAME SIGN VALUE (_OR_VALUE VALUE)* -> comparison
     | NAME SIGN /[{(\[]/ ITEM (/[,;、]/ ITEM)* /[})\]]/ -> comparison
     | LOW SIGN NAME SIGN VALUE -> chain
     | NAME _BETWEEN VALUE _AND VALUE -> between
%ignore " "
"""
# One character for one, so that places in the text do not move.
PLAIN = PLAIN_SIGNS | str.maketrans("\t\r\n\xa0\u3000「」", '     ""')
NUMBERING = re.compile(r"\s*((rule|r|规则)? ?\d+ ?[.:)、：）]|[-*•])?\s*", re.IGNORECASE)


class Word(NamedTuple):
    """A name or a value as it was typed, and where."""

    text: str
    place: int
    is_quoted: bool


class Test(NamedTuple):
    name: Word
    sign: Sign
    values: tuple[Word, ...]


Alternatives: TypeAlias = list[list[Test]]


class Typed(NamedTuple):
    text: str
    alternatives: Alternatives
    target: Word
    answer: Word

    def mistake(self, word: Word, problem: Value) -> ChalkError:
        return _mistake(self.text, word.place, problem)


def split_rules(text: str) -> list[tuple[int, str]]:
    """Each rule of a text, with its first line. A rule may run on until it has its conclusion."""
    rules: list[tuple[int, str]] = []
    is_open = False
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if not line.strip() or line.lstrip().startswith(("#", "%", "//")):
            continue
        if is_open and not re.match(TERMINALS["_IF"], _unnumbered(line), re.IGNORECASE):
            rules[-1] = rules[-1][0], f"{rules[-1][1]} {line.strip()}"
        else:
            rules.append((number, line))
        is_open = not re.search(f"({THEN}) *[^ ]", rules[-1][1][:MOST_CHARACTERS], re.IGNORECASE)
    return rules


def _unnumbered(text: str) -> str:
    return NUMBERING.sub("", text, count=1)


def parse_rule(text: str) -> Typed:
    if len(text) > MOST_CHARACTERS:
        raise ChalkError("symbolic.told_too_long", count=len(text), limit=MOST_CHARACTERS)
    text = re.sub(r"(?<!\.)[.。;；]$", "", " ".join(_unnumbered(text).split()))
    try:
        tree = _grammar().parse(text.translate(PLAIN))
    except UnexpectedInput as error:
        raise _unexpected(text, error) from None
    parts: list[Any] = tree.children
    conditions, target, sign, answer = parts
    if _sign(str(sign)) != "=":
        raise _mistake(text, sign.start_pos, say("symbolic.told_needs_answer"))
    builder = _Builder(text)
    try:
        alternatives = builder.transform(conditions)
    except VisitError as error:
        raise error.orig_exc from None
    return Typed(text, alternatives, builder.word(target), builder.word(answer))


@cache
def _grammar() -> Lark:
    escaped = {name: pattern.replace("/", r"\/") for name, pattern in TERMINALS.items()}
    terminals = (f"{name}: /{pattern}/i" for name, pattern in escaped.items())
    return Lark("\n".join([GRAMMAR, *terminals]), parser="lalr")


def _sign(typed: str) -> Sign:
    spellings = (*SPELLINGS.items(), *IN_WORDS.items(), *IN_CHARACTERS.items())
    return next((s for s, p in spellings if re.fullmatch(p, typed, re.IGNORECASE)), "=")


class _Builder(Transformer_NonRecursive[Token, Alternatives]):
    """Multiplies the brackets out, into alternatives that each join tests by "and"."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text

    def word(self, token: Token) -> Word:
        place = token.start_pos or 0
        text, is_quoted = self.text[place : token.end_pos].strip(), token[0] in "\"'`"
        return Word(text[1:-1] if is_quoted else text, place, is_quoted)

    def comparison(self, parts: list[Token]) -> Alternatives:
        values = tuple(self.word(part) for part in parts if part.type in ("VALUE", "ITEM"))
        return [[Test(self.word(parts[0]), _sign(parts[1]), values)]]

    def chain(self, parts: list[Token]) -> Alternatives:
        low, sign, name, *rest = parts
        turned: Sign = ">" if _sign(sign) == "<" else "≥"
        above = Test(self.word(name), turned, (self.word(low),))
        return [[above, *self.comparison([name, *rest])[0]]]

    def between(self, parts: list[Token]) -> Alternatives:
        name, low, high = map(self.word, parts)
        high = high._replace(text=high.text.removesuffix("之间").rstrip())
        return [[Test(name, "≥", (low,)), Test(name, "≤", (high,))]]

    def either(self, parts: list[Alternatives]) -> Alternatives:
        _check_count(sum(map(len, parts)))
        return [tests for part in parts for tests in part]

    def both(self, parts: list[Alternatives]) -> Alternatives:
        _check_count(prod(map(len, parts)))
        return [[test for tests in choice for test in tests] for choice in product(*parts)]


def _check_count(alternatives: int) -> None:
    if alternatives > MOST_ALTERNATIVES:
        raise ChalkError("symbolic.told_too_many_ors", limit=MOST_ALTERNATIVES)


def _unexpected(text: str, error: UnexpectedInput) -> ChalkError:
    is_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    place = len(text) if is_end else error.pos_in_stream or 0
    wanted = getattr(error, "accepts", None) or getattr(error, "allowed", None) or set()
    if re.match(ELSE.replace("(?<= )", ""), text[place:].lstrip(",，;； "), re.IGNORECASE):
        problem = say("symbolic.told_no_else")
    elif "_IF" in wanted:
        problem = say("symbolic.told_needs_if")
    elif "NAME" in wanted:
        problem = say("symbolic.told_needs_test")
    elif wanted & {"VALUE", "ITEM"}:
        problem = say("symbolic.told_needs_value")
    elif "_THEN" in wanted:
        problem = say("symbolic.told_needs_then")
    elif "$END" in wanted:
        problem = say("symbolic.told_needs_answer")
    else:
        problem = say(
            "symbolic.told_needs_bracket"
            if is_end or "RPAR" in wanted
            else "symbolic.told_needs_test"
        )
    return _mistake(text, place, problem)


def _mistake(text: str, place: int, problem: Value) -> ChalkError:
    return ChalkError("symbolic.told_mistake", **mistake(text, place, problem).message.values)
