"""Keeping a password out of what is printed, wherever on the command line it was typed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from chalklearn.cli.terminal import Terminal
from chalklearn.language import ChalkError, Listing, Message, Value
from chalklearn.language.passwords import HIDDEN, has_password, is_url, without_password


class DiscreetTerminal(Terminal):
    """An address may stand where a file, a column or a number belongs, and be quoted back."""

    def __init__(self, lang: str, tokens: Sequence[str]) -> None:
        super().__init__(lang)
        self._secret = [token for token in _values(tokens) if has_password(token)]

    def notice(self, message: Message) -> None:
        super().notice(self._hidden(message))

    def error(self, message: Message) -> None:
        super().error(self._hidden(message))

    def _hidden(self, message: Message) -> Message:
        if not self._secret:
            return message
        return Message(message.key, {name: self._value(v) for name, v in message.values.items()})

    def _value(self, value: Value) -> Value:
        if isinstance(value, Message):
            return self._hidden(value)
        if isinstance(value, Listing):
            return replace(value, items=tuple(map(self._value, value.items)))
        if not isinstance(value, str):
            return value
        for token in self._secret:
            shown = without_password(token)
            # An option may have cut it at a `,` or an `=` in the password.
            if _plain(token).startswith(_plain(value)) and not _plain(shown).startswith(
                _plain(value)
            ):
                return shown
            value = value.replace(token, shown)
        return without_password(value)


def check_whole(tokens: Sequence[str]) -> None:
    """The shell cuts an address at a space in its password. The end would not look like one."""
    for place, token in enumerate(tokens):
        is_open = is_url(token) and has_password(token) and "@" not in token
        if is_open and "?" not in token and any("@" in other for other in tokens[place:]):
            raise ChalkError("cli.address_in_pieces")


def stray(words: str, tokens: Sequence[str]) -> str:
    """Words that no argument takes. Beside an address, they may be its password."""
    if words.startswith("--"):
        return words.partition("=")[0]
    is_near = any(is_url(token) or has_password(token) for token in _values(tokens))
    return HIDDEN if is_near else words


def _plain(text: str) -> str:
    return text.strip().lower().replace("-", "_")


def _values(tokens: Sequence[str]) -> list[str]:
    """With `--name=value` also as its value alone. A query is no address."""
    words = [word for before, word in pairwise(["", *tokens]) if before != "--query"]
    return [*words, *(word.partition("=")[2] for word in words if word.startswith("--"))]
