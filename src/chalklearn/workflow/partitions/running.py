"""Running a function on every part: here, one at a time, or on a cluster's workers.

Either way the answers come in the order of the parts, so that sums are added in one order.
"""

import pickle
import secrets
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from chalklearn.language import ChalkError, Message
from chalklearn.progress import notice, progress
from chalklearn.workflow.partitions.cluster import check_workers, connect
from chalklearn.workflow.partitions.tasks import Failure, perform

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Matrix: TypeAlias = NDArray[Any]

SECONDS_WITHOUT_WORKERS = 30.0  # time enough for a dead one to be started again
SECONDS_BETWEEN_CHECKS = 1.0
LARGE_JOB = 2**20  # bytes
AHEAD = 2  # tasks under way for each thread; more would pile up answers that cannot yet be used


class Local:
    """Matrices that are held wait in a temporary folder."""

    workers = 0

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack

    def __call__(
        self, function: Callable[[Item], Answer], items: Sequence[Item], task: Message
    ) -> Iterator[Answer]:
        return _shown(map(function, items), len(items), task)

    def hold(
        self, function: Callable[[Item], Matrix], items: Sequence[Item], task: Message
    ) -> list[Any]:
        """Keeps the matrix of each item, for work that goes `over` them many times."""
        folder = Path(self._stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True)))
        paths = [folder / f"{at}.npy" for at in range(len(items))]
        for path, matrix in zip(paths, self(function, items, task), strict=True):
            try:
                np.save(path, matrix, allow_pickle=False)
            except OSError as error:
                reason = error.strerror or str(error)
                raise ChalkError("cannot_write", path=str(folder), reason=reason) from error
        return paths

    def over(self, function: Callable[[int, Matrix], Answer], held: list[Any]) -> Iterator[Answer]:
        """The function of each held matrix and its place."""
        return (function(at, np.load(path)) for at, path in enumerate(held))


class Remote:
    """The scheduler keeps the recipe of everything, so what a dead worker had is made again."""

    def __init__(self, client: Any) -> None:
        self._client, self.workers = client, len(client.nthreads())

    def __call__(
        self, function: Callable[[Item], Answer], items: Sequence[Item], task: Message
    ) -> Iterator[Answer]:
        return _shown(self._answers(self._tasks(function, items)), len(items), task)

    def hold(
        self, function: Callable[[Item], Matrix], items: Sequence[Item], task: Message
    ) -> list[Any]:
        return list(self._tasks(function, items))

    def over(self, function: Callable[[int, Matrix], Answer], held: list[Any]) -> Iterator[Answer]:
        job = pickle.dumps(function)
        futures = [self._submit(perform, job, pickle.dumps(at), it) for at, it in enumerate(held)]
        return self._answers(iter(futures))

    def _tasks(self, function: Callable[[Item], Any], items: Sequence[Item]) -> Iterator[Any]:
        """They travel as bytes, which spares the scheduler from importing what they hold.

        A large function is sent once to each worker. With one copy, Dask would give every task to
        the worker that had it.
        """
        jobs: list[Any] = [pickle.dumps(function)]
        if len(jobs[0]) > LARGE_JOB and (workers := list(self._client.nthreads())):
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                send = partial(self._submit, bytes, jobs[0], allow_other_workers=True)
                jobs = [send(workers=[worker]) for worker in workers]
        for item, job in zip(items, cycle(jobs)):
            yield self._submit(perform, job, pickle.dumps(item))

    def _submit(self, function: Callable[..., Any], *arguments: Any, **how: Any) -> Any:
        key = f"chalklearn-{secrets.token_hex(8)}"
        return self._client.submit(function, *arguments, key=key, **how)

    def _answers(self, futures: Iterator[Any]) -> Iterator[Any]:
        waiting = deque(islice(futures, AHEAD * max(1, sum(self._client.nthreads().values()))))
        while waiting:
            answer, notices = self._result(waiting.popleft())
            if isinstance(answer, Failure):
                raise _error(answer.message)
            for message in notices:
                notice(message)
            waiting.extend(islice(futures, 1))
            yield answer

    def _result(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=SECONDS_BETWEEN_CHECKS)
            except TimeoutError:
                check_workers(self._client, SECONDS_WITHOUT_WORKERS)


Runner: TypeAlias = Local | Remote


@contextmanager
def running(cluster: str | None) -> Iterator[Runner]:
    """`cluster` is the address of a Dask scheduler, or None to work here."""
    with ExitStack() as stack:
        yield Local(stack) if cluster is None else Remote(stack.enter_context(connect(cluster)))


def _shown(answers: Iterable[Answer], count: int, task: Message) -> Iterator[Answer]:
    for done, answer in enumerate(answers, 1):
        progress(task, done / count)
        yield answer


def _error(message: Message) -> ChalkError:
    """This machine has opened every file, so one that a worker cannot open is not shared."""
    if message.key in ("table.no_file", "table.cannot_read"):
        return ChalkError("workflow.cluster_no_file", path=message.values["path"])
    return ChalkError(message.key, **message.values)
