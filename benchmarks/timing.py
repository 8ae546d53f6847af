"""What every benchmark shares."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    peer: str
    theirs: float  # seconds
    ours: float
    must: float  # the ratio theirs / ours that has to be reached


def best_times(*jobs: Callable[[], object], runs: int = 5, patience: float = 12.0) -> list[float]:
    """The least time of each job. They take turns, so that a busy spell slows them alike.

    A job is not run again once it has used `patience` seconds.
    """
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(runs):
        for job, taken in zip(jobs, times, strict=True):
            if sum(taken) < patience:
                start = time.perf_counter()
                job()
                taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]
