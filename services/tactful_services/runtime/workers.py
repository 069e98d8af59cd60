"""How threads share a model and the process's cores.

Two graph runs on a core each get more done than two in turn on both cores, but a lone run ends sooner on
all of them. So a model has up to a worker for each core, and a run takes one core while others want some.
Only one of a model's workers is in Python at a time, so no model needs locks of its own.
"""

import contextlib
import functools
import math
import os
import threading
import time
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path


def available_cores(quota_file: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):  # no container, or "max": no quota
        quota, period = map(int, quota_file.read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


class Cores:
    def __init__(self, count: int) -> None:
        self._free = threading.Semaphore(count)
        self._queue = threading.Lock()  # or runs that want one core could starve one that wants all
        self._runs: list[None] = []

    @property
    def are_idle(self) -> bool:
        return not self._runs

    @contextlib.contextmanager
    def taken(self, count: int) -> Iterator[None]:
        self._runs.append(None)
        with self._queue:
            for _ in range(count):
                self._free.acquire()
        try:
            yield
        finally:
            self._runs.pop()
            self._free.release(count)


shared_cores = functools.cache(Cores)


class Worker:
    """A thread's state. `turn` is the lock of its model, which it holds while it is in Python."""

    def __init__(self, turn: threading.Lock) -> None:
        self._turn = turn
        self.has_company = False  # other work for its model is waiting or running
        self._progressed: float | None = None

    def beat(self) -> None:
        self._progressed = time.monotonic()

    @property
    def silent_seconds(self) -> float:
        """A long batch of many graph runs is not a hang."""
        progressed = self._progressed
        return 0 if progressed is None else time.monotonic() - progressed

    @contextlib.contextmanager
    def aside(self, resting: bool = False) -> Iterator[None]:
        """Lets the model's other workers go on."""
        if resting:
            self._progressed = None
        self._turn.release()
        try:
            yield
        finally:
            self._turn.acquire()
            self.beat()


# Set only while a worker is in `Model.run`: the rest of its work must not be interleaved.
running_worker: ContextVar[Worker | None] = ContextVar("running_worker", default=None)
