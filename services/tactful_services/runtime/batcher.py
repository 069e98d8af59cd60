"""The queue between a service's calls and its model.

A call is admitted, or refused at once, on the event loop, and becomes a job. The worker thread takes
in whatever arrived while the model ran, with no timer, and runs one batch. When a job ends, its
caller is woken. A caller that goes away, or whose deadline passes, marks its job cancelled, and the
rest of that job is never run. Batch work has a lane of its own, which `priority` describes.
"""

import asyncio
import contextlib
import queue
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from tactful.errors import UnavailableError
from tactful_services.runtime import metrics, priority, pulse
from tactful_services.runtime.admission import Admission
from tactful_services.runtime.callers import caller
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Model
from tactful_services.runtime.priority import traffic
from tactful_services.runtime.scheduler import Job, Running, Scheduler

# A small batch is this many times smaller than a full one.
_SMALL_BATCH = 12


@dataclass
class _Lane:
    scheduler: Scheduler
    admission: Admission


class Batcher:
    def __init__(self, model: Model, config: Config) -> None:
        self._model = model
        self._config = config
        self._service = model.info.service
        self._live, self._batch = (
            _Lane(Scheduler(model, config.token_budget), Admission(self._service, config)) for _ in range(2)
        )
        self._callers: dict[Job, asyncio.Event] = {}
        self._batch_served = time.monotonic()
        self._arrivals: queue.SimpleQueue[tuple[_Lane, Job, Callable[[], object]] | None] = (
            queue.SimpleQueue()
        )
        self._batch_pieces = metrics.BATCH_PIECES.labels(self._service)
        self._batch_seconds = metrics.BATCH_SECONDS.labels(self._service)
        metrics.QUEUED_TEXTS.labels(self._service).set_function(
            lambda: self._live.admission.texts + self._batch.admission.texts
        )
        self._worker = threading.Thread(target=self._work, name=self._service, daemon=True)
        self._worker.start()

    async def submit(self, items: Sequence[Any], lengths: Sequence[int]) -> list[Any]:
        """One result for each item. `lengths` are the items' sizes in characters."""
        lane = self._batch if priority.is_batch.get() else self._live
        lane.admission.enter(lengths, caller.get().seconds_left)
        job, loop = Job(self._model, items, lengths), asyncio.get_running_loop()
        ended = self._callers[job] = asyncio.Event()
        try:
            with traffic.call():
                self._arrivals.put((lane, job, lambda: loop.call_soon_threadsafe(ended.set)))
                await ended.wait()
        finally:
            job.cancelled = True
            lane.admission.leave(lengths)
            del self._callers[job]
        if job.error:
            raise job.error
        metrics.TEXTS.labels(self._service).inc(len(items))
        return job.results

    @property
    def has_hung(self) -> bool:
        return pulse.silent_seconds(self._worker) > self._config.hang_seconds or not self._worker.is_alive()

    def fail_waiting_calls(self, error: UnavailableError) -> None:
        for job, ended in self._callers.items():
            job.error = error
            ended.set()

    def close(self) -> None:
        self._arrivals.put(None)
        self._worker.join(0 if self.has_hung else self._config.shutdown_seconds)

    def _work(self) -> None:
        wakers: dict[Job, Callable[[], object]] = {}
        held_back = False
        while True:
            with contextlib.suppress(queue.Empty):
                while not wakers or held_back or not self._arrivals.empty():
                    arrival = self._arrivals.get(timeout=priority.LINGER_SECONDS if wakers else None)
                    if arrival is None:
                        return
                    lane, job, wakers[job] = arrival
                    if not self._batch.scheduler.has_work:
                        self._batch_served = time.monotonic()
                    lane.scheduler.add(job)
                    held_back = False
            pulse.beat()
            held_back = not self._take_a_turn()
            pulse.rest()
            for job in [job for job in wakers if job.ended]:
                with contextlib.suppress(RuntimeError):  # the caller's loop has closed
                    wakers.pop(job)()

    def _take_a_turn(self) -> bool:
        """False where there is only batch work, and it has to wait."""
        small = max(1, self._config.token_budget // _SMALL_BATCH)
        if (
            self._batch.scheduler.has_work
            and time.monotonic() - self._batch_served > priority.PATIENCE_SECONDS
        ):
            self._step(self._batch, small)
        elif self._live.scheduler.has_work:
            self._step(self._live)
        elif traffic.is_busy:
            return False
        else:
            interruptible = partial(priority.setting, priority.is_interruptible, True)
            self._step(self._batch, small if traffic.is_recent else None, interruptible)
        return True

    def _step(
        self, lane: _Lane, budget: int | None = None, running: Running = contextlib.nullcontext
    ) -> None:
        started, done = time.perf_counter(), lane.scheduler.done
        if pieces := lane.scheduler.step(budget, running):
            seconds = time.perf_counter() - started
            lane.admission.observe(seconds, lane.scheduler.done - done)
            self._batch_pieces.observe(pieces)
            self._batch_seconds.observe(seconds)
            if lane is self._batch:
                self._batch_served = time.monotonic()
