"""Sharing the budget among the learners.

Each learner climbs the stages at its own pace, and those with no score yet go first. The next job
goes to the one that will have used the least time when its stage is done, and may take an equal
share of the time that is left. One that outruns its share is stopped, and starts again when the
others have left it a larger one.
"""

import time
from collections.abc import Callable
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Protocol

from chalklearn.language import Message, say
from chalklearn.progress import notice, progress
from chalklearn.workflow.comparing.planning import Entrant, Plan
from chalklearn.workflow.comparing.trials import Job, Result, run_job

SLOWING = 2.0  # a stage takes at least so many times as long as the one before
RETRY = 1.5  # a stopped job starts again only with so many times the seconds that it had
PATIENCE = 20.0  # past the budget, for a worker that does not answer
TASK = say("workflow.compare_comparing")


class Runner(Protocol):
    """Where jobs run: `slots` of them at a time."""

    slots: int

    def start(self, job: Job) -> None: ...

    def finished(self) -> list[tuple[Job, Result]]:
        """Waits a moment, if no job has finished yet."""


class LocalRunner:
    """One job at a time, since the learners have threads of their own."""

    slots = 1

    def __init__(self, plan: Plan, relay: Callable[[Message | None], None]) -> None:
        self._plan, self._relay = plan, relay

    def start(self, job: Job) -> None:
        self._job = job

    def finished(self) -> list[tuple[Job, Result]]:
        return [(self._job, run_job(self._plan, self._job, self._relay))]


@dataclass
class Entry:
    """A learner's progress. `scored` has the results of the largest stage that it finished."""

    entrant: Entrant
    stages: list[int]
    jobs: list[int | None]
    scored: dict[int | None, Result] = field(default_factory=dict)
    rows: int = 0
    error: Message | None = None
    seconds: float = 0.0
    pace: float = 0.0  # the least that a fold of this stage is expected to take
    needs: float = 0.0
    results: dict[int | None, Result] = field(default_factory=dict)
    running: set[int | None] = field(default_factory=set)

    @property
    def waiting(self) -> list[int | None]:
        begun = self.running | self.results.keys()
        return [fold for fold in self.jobs if fold not in begun] if self.stages else []

    @property
    def remaining(self) -> float:
        return self.pace * sum(fold is not None for fold in self.waiting)

    @property
    def least_left(self) -> float:
        """A learner's very first job says little, since it also loads the learner's code."""
        return self.remaining if self.scored or len(self.results) > 1 else 0.0

    def record(self, job: Job, result: Result) -> None:
        self.running.remove(job.fold)
        self.seconds += result.seconds
        if result.is_late:
            self.needs = RETRY * max(job.seconds, result.seconds)
            return
        self.results[job.fold] = result
        times = [each.seconds for fold, each in self.results.items() if fold is not None]
        self.pace, self.needs = min(times, default=self.pace), 0.0
        if len(self.results) < len(self.jobs):
            return
        errors = (self.results[fold].error for fold in self.jobs)
        self.error = next(filter(None, errors), None)
        self.rows, self.scored = self.stages.pop(0), self.results
        self.results, self.pace = {}, SLOWING * self.pace
        if self.error:
            self.stages, self.scored, self.rows = [], {}, 0


class Schedule:
    def __init__(self, plan: Plan, entrants: list[Entrant]) -> None:
        jobs: list[int | None] = [*range(len(plan.folds)), None]
        self.entries = {each.model: Entry(each, list(plan.stages), jobs) for each in entrants}
        self.compiling: float | None = None
        self._plan, self._start = plan, time.monotonic()
        self._done = 0.0
        self._user = copy_context()  # inside a job, the listener is the job's own

    @property
    def seconds(self) -> float:
        """Without the compiler's, which it needs only once on a machine."""
        return max(time.monotonic() - self._start - (self.compiling or 0.0), 0.0)

    def run(self, runner: Runner) -> None:
        self._start, busy = time.monotonic(), 0
        while True:
            while busy < runner.slots and (job := self._next_job(runner.slots)):
                self.entries[job.entrant.model].running.add(job.fold)
                runner.start(job)
                busy += 1
            if not busy or self.seconds > self._plan.budget + PATIENCE:
                break
            for job, result in runner.finished():
                busy -= 1
                self._record(job, result, runner.slots)
            self.relay(None)
        progress(TASK, 1.0)

    def relay(self, message: Message | None) -> None:
        """Gives the user a notice, or else the progress: that of the work or of the clock."""
        if message:
            self._user.copy().run(notice, message)
            return
        done = max(self._done, self.seconds / self._plan.budget * (self.compiling is None))
        self._user.copy().run(progress, TASK, min(done, 0.99))

    def _next_job(self, slots: int) -> Job | None:
        left = self._plan.budget - self.seconds
        hopeful = [e for e in self.entries.values() if e.waiting and e.least_left < left * slots]
        stopped = [entry for entry in hopeful if entry.needs]
        going = [entry for entry in hopeful if not entry.needs]
        unscored = [entry for entry in hopeful if not entry.scored]
        sharers = len(unscored) + (len(unscored) < len(hopeful))  # those with a score count as one

        def share(count: int) -> float:
            return left * min(1, slots / max(count, 1))

        turns = (  # who may go next, and for how long
            ([entry for entry in going if not entry.scored], share(sharers)),
            (unscored, share(3)),
            (going, share(len(going) + bool(stopped))),
            (stopped, share(len(stopped))),
            (stopped, left),
        )
        for entries, seconds in turns:
            if able := [entry for entry in entries if entry.needs <= seconds]:
                entry = min(able, key=lambda e: (len(e.running), e.seconds + e.remaining))
                is_compiling = self.compiling is not None
                return Job(entry.entrant, entry.stages[0], entry.waiting[0], seconds, is_compiling)
        return None

    def _record(self, job: Job, result: Result, slots: int) -> None:
        entry, plan = self.entries[job.entrant.model], self._plan
        entry.record(job, result)
        if not result.is_late:
            self._done += job.stage / sum(plan.stages) / len(entry.jobs) / len(self.entries)
        if result.compiling is not None:
            self.compiling = (self.compiling or 0.0) + result.compiling / slots
