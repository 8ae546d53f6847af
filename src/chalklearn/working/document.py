"""The document that every explanation returns."""

from collections.abc import Sequence
from dataclasses import dataclass

from chalklearn.language import Value
from chalklearn.working.blocks import Block, Sentence, walk


@dataclass(frozen=True)
class Working:
    """The steps of a calculation, ready to be shown in English or Chinese."""

    title: Value
    blocks: Sequence[Block]

    def find(self, id: str) -> Block:
        """The block with this id."""
        for block in walk(self.blocks):
            if not isinstance(block, Sentence) and block.id == id:
                return block
        raise KeyError(id)
