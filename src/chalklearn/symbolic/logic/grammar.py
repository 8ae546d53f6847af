"""Prolog's syntax. Lark finds the brackets and operands; the operator table groups them."""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer

from chalklearn.language import Message, say
from chalklearn.symbolic.logic.operators import HIGHEST, INFIX, PREFIX
from chalklearn.symbolic.logic.terms import NIL, Struct, Term, Var, make_list

MOST_DIGITS = 1000
QUOTED = r"""'(?:[^'\\\n]|''|\\x[0-9a-fA-F]+\\|\\.)*'|"(?:[^"\\\n]|""|\\x[0-9a-fA-F]+\\|\\.)*"|"""
QUOTED += r"‘[^’\n]*’|“[^”\n]*”"
COMMENT = r"[%％][^\n]*|\/\*[\s\S]*?\*\/"
NAME = rf"[^\W\d]\w*|{QUOTED}"
SYMBOLS = r"[-+*\/\\^<>=~:?@#&$]+"
# What people write from habit, and what Prolog has for it.
HABITS = {"<=": "=<", "=>": ">=", "<-": ":-", "&&": ",", "&": ",", "and": ",", "且": ","}
HABITS |= {"||": ";", "or": ";", "或": ";", "if": ":-", "-->": ":-"}
HABITS |= dict.fromkeys(("!=", "<>", "/=", "≠"), "\\=")
SIGNS = {"←": ":-", "¬": "\\+", "not": "\\+", "≤": "=<", "≥": ">=", "∨": ";"}
ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\", "'": "'", '"': '"', "`": "`"}


def _any_of(names: Iterable[str]) -> str:
    ordered = sorted(names, key=lambda name: (-len(name), name))
    patterns = (re.escape(name) + (r"\b" if name.isalpha() else "") for name in ordered)
    return "|".join(patterns).replace("/", r"\/")


# The lexer is contextual: it looks for INFIX only after an operand, and the rest only before one.
GRAMMAR = rf"""
text: (sequence END)* sequence?
sequence: _operand ((INFIX | COMMA) _operand)*
_operand: PREFIX* (name | number | compound | group | list)
name: NAME
number: NUMBER
compound: FUNCTOR sequence CLOSE
group: OPEN sequence CLOSE
list: OPEN_LIST (sequence (BAR sequence)?)? CLOSE_LIST

COMMENT.9: /{COMMENT}/
NUMBER.5: /-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?/
FUNCTOR.4: /(?!(not|dynamic|discontiguous)\s)({NAME})[ \t]*\(|({SYMBOLS}|;)\(/
PREFIX.3: /({_any_of([*PREFIX, "¬"])})(?!\s*([,)\]|.。=<>;]|$))/
NAME.2: /{NAME}|{SYMBOLS}|!/
INFIX.1: /(?!<-[\d.])({_any_of({*INFIX, *HABITS, "←", "≤", "≥", "∨"} - {","})})|</
END: /[.。]/
COMMA: ","
OPEN: "("
CLOSE: ")"
OPEN_LIST: "["
CLOSE_LIST: "]"
BAR: "|"
%ignore COMMENT
%ignore /\s+/
"""


class Mistake(Exception):
    """What is wrong at an offset in the text."""

    def __init__(self, at: int | None, problem: Message) -> None:
        self.at, self.problem = at or 0, problem


class Operand:
    """A finished term, and the offset at which it starts."""

    __slots__ = ("at", "term")

    def __init__(self, term: Term, first: Token) -> None:
        self.term, self.at = term, first.start_pos or 0


Item = Operand | Token  # a Token is an operator


class _Builder(Transformer[Token, Any]):
    """Runs as each rule is reduced, so that depth costs no recursion."""

    def text(self, parts: list[Any]) -> list[tuple[Term, int]]:
        sequences = (part for part in parts if isinstance(part, list))
        return [(_grouped(items), _start(items[0])) for items in sequences]

    def sequence(self, items: list[Item]) -> list[Item]:
        return items

    def name(self, parts: list[Token]) -> Operand:
        (token,) = parts
        return Operand(Var(str(token)) if _is_variable(token) else _atom(token, token), token)

    def number(self, parts: list[Token]) -> Operand:
        (token,) = parts
        is_whole = token.lstrip("-").isdigit()
        if len(token) > MOST_DIGITS or not (is_whole or math.isfinite(float(token))):
            raise Mistake(token.start_pos, say("symbolic.logic_number_too_large"))
        return Operand(int(token) if is_whole else float(token), token)

    def compound(self, parts: list[Any]) -> Operand:
        token, items, _ = parts
        name = token[:-1].rstrip()
        if _is_variable(name):
            raise Mistake(token.start_pos, say("symbolic.logic_capital", name=name))
        return Operand(Struct(_atom(name, token), tuple(_separated(items))), token)

    def group(self, parts: list[Any]) -> Operand:
        return Operand(_grouped(parts[1]), parts[0])

    def list(self, parts: list[Any]) -> Operand:
        items = _separated(parts[1]) if len(parts) > 2 else []
        tails = _separated(parts[3]) if len(parts) > 3 else [NIL]
        if len(tails) > 1:
            raise Mistake(parts[2].start_pos, say("symbolic.logic_one_tail"))
        return Operand(make_list(items, tails[0]), parts[0])


@cache
def parser() -> Lark:
    """Its `parse` gives each term with its offset. Every occurrence of a variable is a new one."""
    return Lark(GRAMMAR, start="text", parser="lalr", transformer=_Builder())


def _start(item: Item) -> int:
    return item.at if isinstance(item, Operand) else item.start_pos or 0


def _is_variable(name: str) -> bool:
    return name[0] == "_" or name[0].isupper()


def _atom(text: str, token: Token) -> str:
    def unescaped(match: re.Match[str]) -> str:
        code, sign = match.groups()
        if code and int(code, 16) <= 0x10FFFF:
            return chr(int(code, 16))
        if code or (sign and sign not in ESCAPED):
            raise Mistake(token.start_pos, say("symbolic.logic_bad_escape", text=match[0]))
        return ESCAPED[sign or text[0]]

    if text[0] in "'\"":
        return re.sub(rf"\\x([0-9a-fA-F]+)\\|\\(.)|{text[0] * 2}", unescaped, text[1:-1])
    return text[1:-1] if text[0] in "‘“" else str(text)


def _separated(items: Sequence[Item]) -> list[Term]:
    """The terms between the commas."""
    runs: list[list[Item]] = [[]]
    for item in items:
        if isinstance(item, Token) and item.type == "COMMA":
            runs.append([])
        else:
            runs[-1].append(item)
    return [_grouped(run) for run in runs]


def _grouped(items: Sequence[Item]) -> Term:
    """Dijkstra's shunting yard: an operator waits until one that binds less tightly follows."""
    terms: list[Term] = []
    waiting: list[tuple[str, int, int, int]] = []  # name, arity, priority, room on the right

    def apply() -> int:
        name, arity, priority, _ = waiting.pop()
        terms[-arity:] = [Struct(name, tuple(terms[-arity:]))]
        return priority

    for item in items:
        if isinstance(item, Operand):
            terms.append(item.term)
            continue
        name, is_prefix = SIGNS.get(item, str(item)), item.type == "PREFIX"
        if name in HABITS:
            problem = say("symbolic.logic_habit", typed=name, right=HABITS[name])
            raise Mistake(item.start_pos, problem)
        priority, left, right = (PREFIX if is_prefix else INFIX)[name]
        last = 0
        while not is_prefix and waiting and waiting[-1][3] < priority:
            last = apply()
        if last > left or (is_prefix and priority == HIGHEST and waiting):
            key = "symbolic.logic_second_neck" if priority == HIGHEST else "symbolic.logic_clash"
            raise Mistake(item.start_pos, say(key, operator=name))
        waiting.append((name, 1 if is_prefix else 2, priority, right))
    while waiting:
        apply()
    return terms[0]
