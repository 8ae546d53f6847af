"""An analogy: the mapping, and what follows from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from chalklearn.symbolic.analogy.alignment import Alignment, Candidate
from chalklearn.symbolic.analogy.matching import Pairs
from chalklearn.symbolic.analogy.search import pairs_of
from chalklearn.symbolic.analogy.transfer import Transfer
from chalklearn.symbolic.analogy.verifying import Status
from chalklearn.working import Working


@dataclass(frozen=True)
class Inference:
    """`text` is what the source's fact `origin` becomes in the target, as Prolog with no full stop.

    `evidence` has the known facts that verify or refute it. If it `is_disputed`, known facts do
    both, and it counts as refuted.
    """

    text: str
    status: Status
    origin: str
    evidence: tuple[str, ...] = ()
    is_disputed: bool = False


@dataclass(frozen=True, repr=False, eq=False)
class Analogy:
    """Unless it `is_exhaustive`, the search stopped at its limit and may have missed the best."""

    candidates: list[Candidate]
    chosen: Candidate
    alignment: Alignment
    transfer: Transfer
    inferences: list[Inference]
    is_exhaustive: bool

    @property
    def source(self) -> str:
        """The name of the selected source. Sources with no names are called "1", "2", …"""
        return self.chosen.name

    @property
    def score(self) -> int:
        return self.alignment.score

    @cached_property
    def pairs(self) -> Pairs:
        return pairs_of(self.alignment.found.matches)

    @property
    def mapping(self) -> dict[Any, Any]:
        """Each mapped object of the source → its partner in the target."""
        return self._names(are_functions=False)

    @property
    def functions(self) -> dict[Any, Any]:
        """Likewise for functions, such as pressure → temperature."""
        return self._names(are_functions=True)

    @property
    def matches(self) -> list[tuple[str, str]]:
        """The statements that correspond."""
        return [(match.source.text, match.target.text) for match in self.alignment.found.matches]

    @property
    def is_ambiguous(self) -> bool:
        """Whether another mapping was found that is just as good."""
        return self.alignment.found.rival is not None

    @cached_property
    def working(self) -> Working:
        """The five steps."""
        return self.explain()

    def explain(self, *, full: bool = False) -> Working:
        from chalklearn.symbolic.analogy.explain.steps import explain_analogy

        return explain_analogy(self, full)

    def to_dict(self) -> dict[str, Any]:
        """Data for `json.dumps`, without the working."""
        keys = "source", "score", "is_exhaustive", "is_ambiguous", "mapping", "functions"
        return {key: getattr(self, key) for key in keys} | {
            "matches": [list(pair) for pair in self.matches],
            "inferences": [vars(i) | {"evidence": list(i.evidence)} for i in self.inferences],
        }

    def __repr__(self) -> str:
        return f"<Analogy {self.mapping}: score {self.score}, {len(self.inferences)} inferences>"

    def _names(self, are_functions: bool) -> dict[Any, Any]:
        pairs = self.pairs.items()
        return {a.name: b.name for a, b in pairs if a.is_function == are_functions}
