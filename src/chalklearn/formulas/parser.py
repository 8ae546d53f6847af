"""From what a user typed to a tree, or to an error that points at the mistake."""

import math
import re
import unicodedata
from collections.abc import Collection
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken
from lark.visitors import Transformer_NonRecursive

from chalklearn.formulas.functions import FUNCTIONS, PI, SYNONYMS, function_named
from chalklearn.formulas.tree import Node, node, number, symbol
from chalklearn.language import ChalkError, Message, Value, say, suggestion

MOST_CHARACTERS = 1_000
MOST_DEPTH = 50
CONTEXT = 30  # characters shown on each side of a mistake

GRAMMAR = r"""
start: sum (RELATION sum)?
?sum: product | sum (PLUS | MINUS) product -> operation
?product: signed | product (TIMES | OVER) signed -> operation
?signed: raised | (PLUS | MINUS | ROOT) signed -> prefixed
?raised: atom | atom POWER signed -> operation | atom SUPERSCRIPT -> superscript
?atom: NUMBER -> number | NAME -> name | QUOTED -> quoted
     | _OPEN sum _CLOSE | NAME _OPEN sum ("," sum)* _CLOSE -> call

RELATION: /[<>=]=|[<>=≤≥]/
PLUS: "+"
MINUS: "-"
TIMES: "*"
OVER: "/"
ROOT: "√"
POWER.2: "^" | "**"
SUPERSCRIPT: /⁻?[⁰¹²³⁴-⁹]+/
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /[^\W\d⁰¹²³⁴-⁹][^\W⁰¹²³⁴-⁹]*/
QUOTED: /`[^`]+`|"[^"]+"|'[^']+'/
_OPEN: /[(\[{]/
_CLOSE: /[)\]}]/
%ignore /\s+/
"""
# One character for one, so that places in the text do not move.
PLAIN_SIGNS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "×·⋅∗÷−–—“”‘’【】", "****/---\"\"''[]"
)
RELATIONS = {"==": "=", "<=": "≤", ">=": "≥"}
BRACKETS = {"(": ")", "[": "]", "{": "}"}


class Mention(NamedTuple):
    """Where a name first stands in the text, from 0."""

    place: int
    is_quoted: bool


class Parsed(NamedTuple):
    """`left relation right`, or just `right`. A relation is one of = < > ≤ ≥."""

    text: str
    left: Node | None
    relation: str | None
    right: Node
    mentions: dict[str, Mention]

    def mistake(self, name: str, problem: Value) -> ChalkError:
        """An error that points at one of the names."""
        return mistake(self.text, self.mentions[name].place, problem)


def parse(text: str, taken: Collection[str] = (), room: int = 1) -> Parsed:
    """`pi` and the `e` of `e^x` are constants, unless they are among the names `taken`.

    `room` multiplies the limits on length and depth, for a caller that shows no long formula.
    """
    if len(text) > room * MOST_CHARACTERS:
        raise ChalkError("formulas.too_long", count=len(text), limit=room * MOST_CHARACTERS)
    plain = text.translate(PLAIN_SIGNS)
    try:
        _check_brackets(text, list(_grammar().lex(plain)))
        tree = _grammar().parse(plain)
    except UnexpectedCharacters as error:
        place = error.pos_in_stream or 0
        problem = say("formulas.strange_sign", sign=text[place])
        if plain[place] in "`\"'":
            problem = say("formulas.open_quote")
        raise mistake(text, place, problem) from None
    except UnexpectedToken as error:
        raise _unexpected(text, error) from None
    builder = _Builder(text, taken)
    *before, right = builder.transform(tree).children
    left, relation = (
        (before[0], RELATIONS.get(before[1], str(before[1]))) if before else (None,) * 2
    )
    if max(side.depth for side in (left, right) if side) > room * MOST_DEPTH:
        raise ChalkError("formulas.too_deep", limit=room * MOST_DEPTH)
    mentions = sorted(builder.mentions.items(), key=lambda item: item[1])
    names = right.names | (left.names if left else frozenset())
    return Parsed(text, left, relation, right, {k: v for k, v in mentions if k in names})


def mistake(text: str, place: int, problem: Value) -> ChalkError:
    """The mark is inside the line: a caret under it would not survive wrapping or wide letters."""
    before, after = text[max(place - CONTEXT, 0) : place], text[place : place + CONTEXT]
    marked = "…" * (place > CONTEXT) + f"{before}▶{after}" + "…" * (place + CONTEXT < len(text))
    return ChalkError("formulas.mistake", place=place + 1, marked=marked, problem=problem)


@cache
def _grammar() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic")


def _check_brackets(text: str, tokens: list[Token]) -> None:
    opened: list[Token] = []
    for token in tokens:
        if token.type == "_OPEN":
            opened.append(token)
        elif token.type == "_CLOSE" and not (opened and BRACKETS[opened.pop()] == token):
            raise mistake(text, _place(token), say("formulas.never_opened"))
    if opened:
        raise mistake(text, _place(opened[-1]), say("formulas.never_closed"))


def _unexpected(text: str, error: UnexpectedToken) -> ChalkError:
    token, problem = error.token, say("formulas.needs_operator")
    place = len(text.rstrip()) if token.type == "$END" else _place(token)
    if "NUMBER" in error.expected:
        problem = say("formulas.needs_value")
    elif token.type == "RELATION":
        problem = say("formulas.second_relation")
    elif token.type == "COMMA":
        problem = say("formulas.stray_comma")
    elif (word := re.search(r"(\w+)\s*$", text[:place])) and function_named(word[1]):
        problem = say("formulas.needs_brackets", name=word[1])
    return mistake(text, place, problem)


def _place(token: Token) -> int:
    return token.start_pos or 0


class _Builder(Transformer_NonRecursive[Token, Any]):
    """Has a method for each rule of the grammar."""

    def __init__(self, text: str, taken: Collection[str]) -> None:
        super().__init__(visit_tokens=False)
        self.text, self.taken = text, taken
        self.mentions: dict[str, Mention] = {}
        self.mistakes: list[tuple[int, Message]] = []

    def transform(self, tree: Tree[Token]) -> Any:
        """Lark would wrap an error raised on the way, so they are gathered."""
        built = super().transform(tree)
        if self.mistakes:
            raise mistake(self.text, *min(self.mistakes, key=lambda each: each[0]))
        return built

    def operation(self, parts: list[Any]) -> Node:
        left, sign, right = parts
        return self._raised(left, right) if sign.type == "POWER" else node(str(sign), left, right)

    def prefixed(self, parts: list[Any]) -> Node:
        sign, operand = parts
        return operand if sign == "+" else node("neg" if sign == "-" else "sqrt", operand)

    def superscript(self, parts: list[Any]) -> Node:
        digits = unicodedata.normalize("NFKC", parts[1]).replace("−", "-")
        return self._raised(parts[0], self._number(digits, parts[1]))

    def number(self, parts: list[Token]) -> Node:
        return self._number(parts[0], parts[0])

    def name(self, parts: list[Token]) -> Node:
        name = str(parts[0])
        if name not in self.taken and name.lower() in ("pi", "π"):
            return PI
        return self._symbol(name, Mention(_place(parts[0]), False))

    def quoted(self, parts: list[Token]) -> Node:
        place = _place(parts[0])
        return self._symbol(self.text[place + 1 : place + len(parts[0]) - 1], Mention(place, True))

    def call(self, parts: list[Any]) -> Node:
        typed, *arguments = parts
        name = function_named(typed)
        if name is None:
            hint = suggestion(str(typed), [*FUNCTIONS, *SYNONYMS])
            problem = say("formulas.no_function", name=str(typed), hint=hint)
            if len(typed) == 1 or not typed.isascii():
                problem = say("formulas.not_a_function", name=str(typed))
            self.mistakes.append((_place(typed), problem))
        elif len(arguments) != (count := len(FUNCTIONS[name].slopes)):
            problem = say("formulas.argument_count", name=str(typed), count=count)
            self.mistakes.append((_place(typed), problem))
        return node(name or "", *arguments)

    def _raised(self, base: Node, exponent: Node) -> Node:
        is_euler = base.name == "e" and "e" not in self.taken and not self.mentions["e"].is_quoted
        return node("exp", exponent) if is_euler else node("^", base, exponent)

    def _number(self, digits: str, token: Token) -> Node:
        if math.isinf(float(digits)):
            self.mistakes.append((_place(token), say("formulas.huge_number")))
        return number(float(digits))

    def _symbol(self, name: str, mention: Mention) -> Node:
        self.mentions[name] = min(mention, self.mentions.get(name, mention))
        return symbol(name)
