"""Plain stand-ins for the signs that a console's encoding lacks."""

import unicodedata
from itertools import groupby

STAND_INS = {
    **dict.fromkeys("−–—─", "-"),
    **dict.fromkeys("✓×·•■", "*"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("‘’′", "'"),
    **dict.fromkeys("…⋯", "..."),
    **{"═": "=", "│": "|", "├": "+", "└": "`", "▸": ">", "→": "->", "←": "<-", "⇒": "=>"},
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "±": "+/-", "÷": "/", "∞": "inf"},
    **{"∈": "in", "∉": "not in", "Σ": "sum", "√": "sqrt", "‖": "||", "、": ",", "。": "."},
    **{"ȳ": "y_bar", "ŷ": "y_hat", "\u0304": "_bar", "\u0302": "_hat"},
}
SCRIPT_SIGNS = {"<sub>": "_", "<super>": "^"}


def encodable(text: str, encoding: str) -> str:
    r"""The text in characters that `encoding` has: `log₂` becomes `log_2`, and `≤` `<=`.

    A character with no stand-in is given by its code, such as `\u74dc`.
    """
    if _fits(text, encoding):
        return text
    pieces = []
    for sign, characters in groupby(text, _script_sign):
        run = "".join(characters)
        if sign and not _fits(run, encoding):
            run = sign + unicodedata.normalize("NFKC", run)
        pieces += [each if _fits(each, encoding) else _stand_in(each) for each in run]
    return "".join(pieces)


def _fits(text: str, encoding: str) -> bool:
    return text.encode(encoding, "ignore").decode(encoding) == text


def _script_sign(character: str) -> str:
    return SCRIPT_SIGNS.get(unicodedata.decomposition(character).partition(" ")[0], "")


def _stand_in(character: str) -> str:
    if character in STAND_INS:
        return STAND_INS[character]
    name = unicodedata.name(character, "")
    if name.startswith("GREEK"):
        letter = name.split()[-1]
        return letter.title() if character.isupper() else letter.lower()
    plain = unicodedata.normalize("NFKC", character)
    return plain if plain.isascii() else ascii(character)[1:-1]
