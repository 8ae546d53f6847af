"""The five stages of knowledge discovery: select, clean, transform, mine and evaluate."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import polars as pl

from chalklearn.compute import one_blas_thread
from chalklearn.files import PathLike
from chalklearn.language import ChalkError, Message, check_number, say
from chalklearn.progress import notice, progress, without_notices
from chalklearn.table.intake import as_source
from chalklearn.table.names import find_column
from chalklearn.table.naming import source_name
from chalklearn.table.reader import ReadOptions, load_table
from chalklearn.table.schema import refuse_stray_cell
from chalklearn.workflow.compiling import spare_compiler
from chalklearn.workflow.discovering import groups, judging, predicting, rules, searching
from chalklearn.workflow.discovering.cleaning import Cleaned, clean
from chalklearn.workflow.discovering.findings import Finding
from chalklearn.workflow.discovering.ground import Ground, lay_ground
from chalklearn.working import Working

if TYPE_CHECKING:
    from chalklearn.workflow.knowledge.system import LearningSystem

LEAST_ROWS = 20
MOST_FINDINGS = 100


@dataclass(frozen=True)
class Selection:
    """Stage 1: the table as it came, what it is called, and what was done to read it."""

    table: pl.DataFrame
    name: str | None = None
    notes: Sequence[Message] = ()


@dataclass(frozen=True, repr=False)
class Discovery:
    """`findings` has the best first. `candidates` are all that were tested, each with its verdict.

    `model` is the tree for the target, if one was found to hold.
    """

    findings: list[Finding]
    candidates: list[Finding]
    model: Any
    selection: Selection
    cleaning: Cleaned
    ground: Ground | None
    tried: int
    alpha: float

    @property
    def cleaned(self) -> pl.DataFrame:
        """A copy of the table, with the changes of stage 2."""
        return self.cleaning.filled

    @cached_property
    def working(self) -> Working:
        """The findings, each with its picture, and then the five stages."""
        from chalklearn.workflow.discovering.explain import report

        return report(self)

    @property
    def summary(self) -> Working:
        """The findings' sentences, and the stages in brief."""
        from chalklearn.workflow.discovering.explain import summary

        return summary(self)

    def add_to(self, knowledge: "LearningSystem | PathLike") -> list[int]:
        """Stores the findings in a knowledge base, and returns their numbers there."""
        from chalklearn.workflow.discovering.knowing import add_findings

        if not self.ground or not self.findings:
            return []
        target = self.ground.target
        name = self.findings[0].columns[-1] if target is None else self.ground.names[target]
        with _opened(knowledge, name) as system:
            return add_findings(system, self.findings, self.ground, self.selection.name)

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        changes = {
            name: {"respelt": each.respelt, "outliers": each.outliers, "gaps": each.gaps}
            for name, each in self.cleaning.changes.items()
        }
        return {
            "findings": [finding.to_dict(lang) for finding in self.findings],
            "rows": len(self.selection.table),
            "duplicates_removed": self.cleaning.repeats * self.cleaning.are_copies,
            "changes": {name: counts for name, counts in changes.items() if any(counts.values())},
            "left_out": list(self.ground.left_out) if self.ground else [],
            "tested": len(self.candidates),
        }

    def __repr__(self) -> str:
        return self.summary.to_text()

    def _repr_html_(self) -> str:
        return self.working._repr_html_()


def discover(
    data: Any,
    target: str | None = None,
    *,
    knowledge: "LearningSystem | PathLike | None" = None,
    limit: int = 10,
    alpha: float = 0.05,
    seed: int = 0,
    **reading: Any,
) -> Discovery:
    """A short list of rules, clusters and laws that hold on rows they were not found in.

    Args:
        data: A frame, a file, or a database URL.
        target: A column of special interest. It gets a small tree, and findings about it go first.
        knowledge: A knowledge base. What it implies is not reported.
        limit: The most findings to report.
        alpha: The most chance there may be of reporting anything from a table with no patterns.
        seed: Decides which rows are held out.
        reading: The keywords of `read_table`, such as `table` or `query` for a database.
    """
    check_number("limit", limit, 1, MOST_FINDINGS, whole=True)
    check_number("alpha", alpha, 1e-100, 0.5)
    check_number("seed", seed, 0, 2**32 - 1, whole=True)
    keep_case = bool(reading.pop("keep_case", False))
    selection = data if isinstance(data, Selection) else _select(data, reading)
    target = None if target is None else find_column(target, selection.table.columns)
    cleaned = clean(selection.table, target, keep_case)
    ground = lay_ground(cleaned, target, seed) if len(cleaned.observed) >= LEAST_ROWS else None
    if ground is None:
        notice(say("workflow.kdd_too_small", least=LEAST_ROWS))
        return Discovery([], [], None, selection, cleaned, None, 0, alpha)
    known: Any = lambda _: None  # noqa: E731
    if knowledge is not None:
        from chalklearn.workflow.discovering.knowing import Known

        with _opened(knowledge) as system:
            known = Known(system, ground)
    with without_notices(), one_blas_thread():
        candidates, search, tree = spare_compiler(partial(_mine, ground, seed), ground.matrix.shape)
    findings = judging.judge(candidates, ground, search.links, alpha, limit, known)
    holds = any(each.kind == "model" and each.corrected_p <= alpha for each in candidates)
    model = tree if holds else None
    return Discovery(findings, candidates, model, selection, cleaned, ground, search.tried, alpha)


def _mine(ground: Ground, seed: int) -> tuple[list[Finding], searching.Search, Any]:
    found, task = searching.search(ground), say("workflow.kdd_mining")
    candidates = rules.test_rules(ground, found.rules)
    progress(task, 0.25)
    candidates += groups.find_clusters(ground, found.links, seed)
    progress(task, 0.5)
    candidates += predicting.test_laws(ground, found.links)
    progress(task, 0.75)
    finding, tree = (None, None) if ground.target is None else predicting.test_model(ground)
    progress(task, 1)
    return candidates + [finding] * (finding is not None), found, tree  # type: ignore[list-item]


def _select(data: Any, reading: dict[str, Any]) -> Selection:
    if isinstance(data, str | os.PathLike):
        # Spellings are merged in stage 2, which counts them.
        loaded = load_table(data, ReadOptions(keep_case=True, **reading))
        for message in loaded.notices:
            notice(message)
        return Selection(loaded.frame, source_name(data), loaded.notes)
    for keyword in reading:
        raise ChalkError("workflow.kdd_only_for_files", name=keyword)
    source = as_source(data)
    names = source.names or [f"x{j}" for j in range(source.shape[1])]
    columns = [source.column(j, name, infer=True) for j, name in enumerate(names)]
    for column in columns:
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
            raise ChalkError("table.unusable_column", name=column.name, kind=str(column.dtype))
        if column.dtype == pl.String:
            refuse_stray_cell(column.alias("x").drop_nulls().unique().alias(column.name))
    return Selection(pl.DataFrame(columns))


@contextmanager
def _opened(knowledge: Any, target: str | None = None) -> Iterator["LearningSystem"]:
    """`target` is for a file that has to be made."""
    from chalklearn.workflow.knowledge.system import LearningSystem

    if isinstance(knowledge, LearningSystem):
        yield knowledge
        return
    with LearningSystem(knowledge, None if os.path.exists(knowledge) else target) as system:  # noqa: PTH110
        yield system
