"""A comparison's jobs on the workers of a Dask cluster."""

import pickle
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from chalklearn.language import say
from chalklearn.workflow.comparing.planning import Entrant, Plan
from chalklearn.workflow.comparing.trials import Job, Result, failure, run_job
from chalklearn.workflow.partitions.cluster import check_workers, connect

SECONDS_BETWEEN_LOOKS = 0.5
SECONDS_FOR_WORKERS = 10.0  # for one to come back, when all have gone


class ClusterRunner:
    """The table goes to the scheduler as a task, not to the workers as data. So when a worker
    dies, the scheduler has all that it needs to run that worker's jobs on another.
    """

    def __init__(self, client: Any, plan: Plan) -> None:
        self._client = client
        self._jobs: dict[Any, Job] = {}
        self._next_look = 0.0
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            self._plan = client.submit(pickle.loads, pickle.dumps(plan), pure=False)
        self.slots = self.workers = 1
        self._count_slots()

    def start(self, job: Job) -> None:
        # Dask would look inside a tuple for tasks of its own, and builds it anew.
        future = self._client.submit(_Call(job), self._plan, pure=False)
        self._jobs[future] = job

    def finished(self) -> list[tuple[Job, Result]]:
        from distributed import KilledWorker

        self._count_slots()
        while time.monotonic() < self._next_look and not any(each.done() for each in self._jobs):
            time.sleep(0.002)  # Dask's own `wait` needs a client that is the process's default
        found = []
        for future in [future for future in self._jobs if future.done()]:
            error = future.exception() if future.status == "error" else None
            if isinstance(error, KilledWorker):
                result = Result(0, error=say("workflow.compare_killed"))
            elif error:  # the job did not start: a worker lacks the learner, say
                result = Result(0, error=failure(error))
            else:
                try:
                    result = future.result(SECONDS_FOR_WORKERS)
                except TimeoutError:  # its worker has died, and another is doing it again
                    continue
            found.append((self._jobs.pop(future), result))
        return found

    def _count_slots(self) -> None:
        if time.monotonic() < self._next_look:
            return
        if not (threads := self._client.nthreads()):
            check_workers(self._client, SECONDS_FOR_WORKERS)
        self.slots, self.workers = max(sum(threads.values()), 1), max(len(threads), self.workers)
        self._next_look = time.monotonic() + SECONDS_BETWEEN_LOOKS


class _Call:
    def __init__(self, job: Job) -> None:
        self.job, self.__name__ = job, f"compare-{job.entrant.model}"

    def __call__(self, plan: Plan) -> Result:
        return run_job(plan, self.job)


@contextmanager
def cluster_runner(address: str, plan: Plan, entrants: list[Entrant]) -> Iterator[ClusterRunner]:
    """Leaving it withdraws any jobs that are left."""
    with connect(address) as client:
        # All at once, and before the clock starts, the workers load what their jobs will need.
        needed = pickle.dumps([run_job, *(each.estimator for each in entrants)])
        client.run(pickle.loads, needed, on_error="ignore")
        yield ClusterRunner(client, plan)
