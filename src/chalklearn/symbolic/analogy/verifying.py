"""Testing a statement against known facts. What they do not mention is neither true nor false."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from chalklearn.symbolic.analogy.facts import CONJUNCTIONS, UNORDERED, Node, held

# If one of these holds of (a, b), it does not hold of (b, a).
ONE_WAY = {"greater", "greater_than", "less", "less_than", ">", "<", "大于", "小于"}

Status: TypeAlias = Literal["verified", "refuted", "unverified"]


class Verdict(NamedTuple):
    """`evidence` has the known facts that decide it. `is_disputed` if others say the opposite."""

    status: Status
    evidence: tuple[Node, ...] = ()
    is_disputed: bool = False


class Knowledge:
    def __init__(self, facts: Iterable[Node]) -> None:
        self._known = {node: node for node in held(facts)}

    def verdict(self, claim: Node) -> Verdict:
        """Evidence against a claim outweighs evidence for it."""
        proof, disproof = self._evidence(claim)
        if disproof:
            return Verdict("refuted", disproof, bool(proof))
        return Verdict("verified", proof) if proof else Verdict("unverified")

    def _evidence(self, claim: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
        """The known facts that prove the claim, and those that disprove it."""
        if claim.is_negated:
            return self._evidence(claim.opposite)[::-1]
        if not claim.args:
            return (), ()
        proof, disproof = self._stated(claim), self._stated(claim.opposite)
        if claim.name in ONE_WAY and len(set(claim.args)) == len(claim.args) == 2:
            disproof = disproof or self._stated(Node(claim.name, claim.args[::-1]))
        if claim.name in UNORDERED or claim.asserted:
            proofs, disproofs = zip(*map(self._evidence, claim.args), strict=True)
            if claim.name in UNORDERED - CONJUNCTIONS:
                return proof or _any(proofs), disproof or _all(disproofs)
            disproof = disproof or _any(disproofs)
            # That a cause and its effect both hold does not show that one causes the other.
            proof = proof or (_all(proofs) if claim.name in CONJUNCTIONS else ())
        return proof, disproof

    def _stated(self, claim: Node) -> tuple[Node, ...]:
        return (self._known[claim],) if claim in self._known else ()


def _any(parts: tuple[tuple[Node, ...], ...]) -> tuple[Node, ...]:
    return next(filter(None, parts), ())


def _all(parts: tuple[tuple[Node, ...], ...]) -> tuple[Node, ...]:
    return sum(parts, ()) if all(parts) else ()
