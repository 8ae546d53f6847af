"""A real Dask cluster on loopback: a scheduler in this process, and workers in their own."""

import logging
import os
import subprocess
import sys
from contextlib import contextmanager

import distributed

LOOPBACK = "127.0.0.1"
SECONDS_TO_START = 60


class Cluster:
    """`address` is the scheduler's. `workers` has each worker's process under its name."""

    def __init__(self, local):
        self.scheduler, self.address = local.scheduler, local.scheduler_address
        self.client = distributed.Client(self.address, set_as_default=False)
        self.workers = {}

    def start(self, count=1, **environment):
        """Adds workers of one thread each. With no nanny, a killed one stays dead."""
        for _ in range(count):
            name = f"worker{len(self.workers)}"
            self.workers[name] = subprocess.Popen(
                [
                    *(sys.executable, "-m", "distributed.cli.dask_worker", self.address),
                    *("--host", LOOPBACK, "--name", name, "--nthreads", "1", "--no-nanny"),
                    *("--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"),
                    *("--memory-limit", "0", "--death-timeout", "30"),
                ],
                env=os.environ | environment,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        if self.alive:
            self.client.wait_for_workers(len(self.alive), timeout=SECONDS_TO_START)

    @property
    def alive(self):
        return [name for name, process in self.workers.items() if process.poll() is None]

    def busy(self):
        """The living workers that have been given a task and have not finished it."""
        working = {w.name for w in list(self.scheduler.workers.values()) if w.processing}
        return [name for name in self.alive if name in working]

    def kill(self, name=None):
        """Ends a worker with no warning: the one named, or else a busy one, or else the first."""
        name = name or (self.busy() or self.alive)[0]
        self.workers[name].kill()
        self.workers[name].wait()
        return name


@contextmanager
def running_cluster(workers=2, **environment):
    """Everything that it starts is stopped on the way out."""
    with distributed.LocalCluster(
        n_workers=0,
        host=LOOPBACK,
        protocol="tcp",
        scheduler_port=0,
        dashboard_address=f"{LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    ) as local:
        cluster = Cluster(local)
        try:
            cluster.start(workers, **environment)
            yield cluster
        finally:
            for name in cluster.alive:
                cluster.kill(name)
            cluster.client.close()
