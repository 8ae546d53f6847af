"""The words and signs of a typed rule, and the order in which they may stand.

Names and values need no quotes, and Chinese needs no spaces: a name runs up to its comparison, and
a value up to the next "and", "or" or "then".
"""

import re
from functools import cache

from lark import Lark

from chalklearn.formulas.parser import PLAIN_SIGNS
from chalklearn.symbolic.instruction.rules import Sign

SPELLINGS: dict[Sign, str] = {
    "≤": "<=|=<|≤|≦|⩽|小于或?等于|不大于|不超过|不高于|至多",
    "≥": ">=|=>|≥|≧|⩾|大于或?等于|不小于|不低于|不少于|至少",
    "≠": "!=|<>|≠|不等于",
    "=": "==?|等于",
    "<": "<|小于|低于|少于",
    ">": ">|大于|高于|超过",
}
LESS = "(less|fewer|lower|smaller) than"
MORE = "(greater|more|higher|larger|bigger) than"
IN_WORDS: dict[Sign, str] = {
    "≤": rf"(is )?(at most|{LESS} or equal to|not? ({MORE}|above|over))",
    "≥": rf"(is )?(at least|{MORE} or equal to|not? ({LESS}|below|under))",
    "<": rf"(is )?({LESS}|below|under)",
    ">": rf"(is )?({MORE}|above|over)|exceeds",
    "≠": r"(is )?not in|is not( equal to)?|isn't",
    "=": r"(is )?in(?= *[{(\[])|is( equal to)?|equals",
}
IN_CHARACTERS: dict[Sign, str] = {"≠": "不是|不为|不属于|∉", "=": "是|(?<![行作成])为|属于|∈"}
SYMBOL = "|".join(SPELLINGS.values())
BETWEEN = r"(?<= )(is )?(not )?between(?= )|不?介于|不?在(?= *-?[0-9][^=<>]{1,40}之间)"
WORD = f"{BETWEEN}|(?<= )({'|'.join(IN_WORDS.values())})\\b|{'|'.join(IN_CHARACTERS.values())}"
IF = r"(if|when)\b|如果|假如|若|当(?=.*时 *[,，])"
ARROW = r"→|->|⇒|=>(?=[^=<>]+=[^=<>]+$)(?!.*(then|那么|则|→|⇒))"
THEN = rf"(?<![a-z0-9_-])then\b|那么|(?<![规原准法否细守])则(?!.*那么)|{ARROW}"
AND = r"(?<![^ ,)\"'`])and(?=[ (\"'`]|$)|并且|而且|且|&&|∧|(?<= )[&和与](?= )"
OR = r"(?<![^ ,)\"'`])or(?=[ (\"'`]|$)|或者|或(?!等于)|\|\||∨|(?<= )\|(?= )"
COMMA = r"(?<!\d),|,(?!\d)|[;、]"
ELSE = r"(?<= )(else|otherwise)\b|否则"
TO = rf"{AND}|[和与到至~]|(?<= )to(?= )"
PART = rf"(\([^()]*\)|(?!{THEN}|{AND}|{OR}|{COMMA}|{ELSE})[^(){{}}])"
QUOTED = r"\"[^\"]+\"|'[^']+'|`[^`]+`"
START = r"(?![ (\"'`])"
TERMINALS = {
    "_IF.3": rf"({IF}) *:?",
    "_THEN.3": rf"([,;] *)?({THEN}) *[:,]?",
    "_NOT.3": rf"not(?=[ (])(?! *({SYMBOL}))",
    "_TO": TO,
    "_AND.2": rf"([,;] *)?({AND})|[,;]",
    "_OR.3": rf"([,;] *)?({OR})",
    # sunny or rainy: no comparison follows the "or"
    "_OR_VALUE.4": rf"({OR}|、)(?= *+({QUOTED}|{START}((?!(?<=[^ ]) *({SYMBOL}|{WORD})){PART})+?)"
    rf" *($|\)|{THEN}|{AND}|{OR}|{COMMA}))",
    "BETWEEN.3": BETWEEN,
    "SIGN.2": f"{SYMBOL}|{WORD}",
    "LOW.2": rf"[-+]?[0-9][0-9.,/-]*%?(?= *([<>]=?|[≤≥]) *([^\W\d]|{PART}+?[<>≤≥]))",
    # A word such as 为 may be part of a name, so a symbol is looked for first, and then a space.
    "NAME": rf"{QUOTED}|{START}({PART}+?(?= *({SYMBOL}))|{PART}+?(?= ({WORD}))|{PART}+?(?={WORD}))",
    "VALUE": rf"{QUOTED}|{START}(?!\[){PART}+",
    "BARE.-1": rf"{QUOTED}|{START}{PART}+",  # where a name would stand, but no comparison follows
    "LIMIT": rf"{QUOTED}|{START}((?!{TO}){PART})+",
    "ITEM": rf"{QUOTED}|(?![ \"'`])[^,;、(){{}}\[\]]+",
}
GRAMMAR = r"""
start: _IF? either _THEN (NAME SIGN VALUE | BARE)
?either: both (_OR both)*
?both: test (_AND test)*
?test: "(" either ")"
     | _NOT test -> negation
     | NAME SIGN VALUE (_OR_VALUE VALUE)* -> comparison
     | NAME SIGN /[{(\[]/ ITEM (/[,;、]/ ITEM)* /[})\]]/ -> several
     | LOW SIGN NAME SIGN VALUE -> chain
     | LOW SIGN BARE -> chain
     | NAME BETWEEN LIMIT _TO VALUE -> between
%ignore " "
"""
# One character for one, so that places in the text do not move.
PLAIN = PLAIN_SIGNS | str.maketrans("\t\r\n\xa0\u3000「」", '     ""')
NUMBERING = re.compile(
    r"\s*((rule|r|规则|[(（])? ?[\d一二三四五六七八九十]+ ?[.:)、：）．](?!\d)"
    r"|[-*•①-⑳](?![\d.]))?\s*",
    re.IGNORECASE,
)


@cache
def grammar() -> Lark:
    escaped = {name: pattern.replace("/", r"\/") for name, pattern in TERMINALS.items()}
    terminals = (f"{name}: /{pattern}/i" for name, pattern in escaped.items())
    return Lark("\n".join([GRAMMAR, *terminals]), parser="lalr")


def sign_of(typed: str) -> Sign:
    spellings = (*SPELLINGS.items(), *IN_WORDS.items(), *IN_CHARACTERS.items())
    return next((s for s, p in spellings if re.fullmatch(p, typed, re.IGNORECASE)), "=")
