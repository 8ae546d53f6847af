"""The hypotheses between S and G: how many there are, how they vote, and which they are."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from chalklearn.language import ChalkError
from chalklearn.symbolic.concepts.conditions import Conditions, Hypothesis
from chalklearn.symbolic.concepts.counting import MOST_CELLS, Circuit, as_bits
from chalklearn.symbolic.concepts.elimination import Elimination
from chalklearn.table.intake import Array


class Space:
    """`options[j]` are the conditions that a hypothesis may have in column j: those that cover S.

    Until there is a positive, they are all conditions, and the hypothesis ∅ is in the space too.
    """

    def __init__(
        self,
        conditions: Conditions,
        specific: Hypothesis | None,
        general: Sequence[Hypothesis],
        negatives: Sequence[Array],
    ) -> None:
        self.conditions, self.specific = conditions, specific
        self.general = sorted(general, key=lambda member: (len(member), member))
        self.negatives = np.array(negatives, np.int32).reshape(-1, conditions.width)
        own = None if specific is None else conditions.spread(specific)
        self.options = [
            [*(conditions.values(j) if own is None else conditions.path(own[j])), j]
            for j in range(conditions.width)
        ]

    @classmethod
    def of(cls, state: Elimination) -> "Space":
        return cls(state.conditions, state.specific, state.general, state.negatives)

    @property
    def circuit(self) -> Circuit:
        if self._circuit is None:
            raise ChalkError("symbolic.concept_uncountable")
        return self._circuit

    @property
    def is_countable(self) -> bool:
        return self._circuit is not None

    @cached_property
    def size(self) -> int:
        every = np.ones((sum(map(len, self.options)), 1), bool)
        return int(self.circuit.count(every)[0]) + (self.specific is None)

    def allowed(self, rows: Array) -> Array:
        """Options × rows: whether the row meets the option."""
        return np.vstack(list(map(self.conditions.meets, rows.T, self.options)))

    def votes(self, rows: Array) -> Array:
        """How many hypotheses cover each row. Rows that meet the same options are counted once."""
        step, parts = max(MOST_CELLS // sum(map(len, self.options)), 1), []
        for start in range(0, len(rows), step):
            allowed = self.allowed(rows[start : start + step])
            packed = np.ascontiguousarray(np.packbits(allowed, axis=0).T)
            keys = packed.view(f"V{packed.shape[1]}").ravel()
            _, first, places = np.unique(keys, return_index=True, return_inverse=True)
            parts.append(self.circuit.count(allowed[:, first])[places])
        return np.concatenate(parts)

    def above(self, hypothesis: Hypothesis) -> list[Hypothesis]:
        """Those that are one step more general, whether they are in the space or not."""
        parents, packed = self.conditions.parents, self.conditions.packed
        return [packed(parents[c] if c == old else c for c in hypothesis) for old in hypothesis]

    def members(self) -> list[Hypothesis]:
        """Every hypothesis but ∅, most specific first. Look at `size` before asking."""
        conditions, found = self.conditions, set(self.general)
        options = {condition for column in self.options for condition in column}
        pending = list(found)
        while pending:
            row = conditions.spread(pending.pop())
            for j, own in enumerate(row):
                for child in options.intersection(conditions.children.get(own, ())):
                    below = conditions.packed([*row[:j], child, *row[j + 1 :]])
                    if below not in found:
                        found.add(below)
                        pending.append(below)
        return sorted(found, key=lambda member: (-self.depth(member), member))

    def depth(self, hypothesis: Hypothesis) -> int:
        """The steps of specialisation that lead to it from the hypothesis of wildcards."""
        return len(self.conditions.met_by(hypothesis))

    @cached_property
    def _circuit(self) -> Circuit | None:
        clauses = map(as_bits, ~self.allowed(self.negatives).T)
        try:
            return Circuit(list(map(len, self.options)), clauses)
        except ChalkError:
            return None
