"""The queue between a service's calls and its model.

A call is admitted, or refused at once, on the event loop, and becomes a job. A worker thread takes in
whatever arrived while the model ran, with no timer, and runs one batch; if work is left over, it wakes
another worker. When a job ends, its caller is woken. A caller that goes away, or whose deadline passes,
marks its job cancelled, and the rest of that job is never run. Batch work has a lane of its own, which
`priority` describes.
"""

import asyncio
import contextlib
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tactful.errors import UnavailableError
from tactful_services.runtime import metrics, priority
from tactful_services.runtime.admission import Admission
from tactful_services.runtime.callers import caller
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Model
from tactful_services.runtime.priority import traffic
from tactful_services.runtime.scheduler import Job, Scheduler
from tactful_services.runtime.workers import Worker, available_cores, running_worker

# A small batch is this many times smaller than a full one.
_SMALL_BATCH = 6


@dataclass
class _Lane:
    scheduler: Scheduler
    admission: Admission
    observed: tuple[float, float] = 0, 0  # the time and the scheduler's `done` after the last batch


class Batcher:
    def __init__(self, model: Model, config: Config) -> None:
        self._model = model
        self._config = config
        self._service = model.info.service
        self._most_workers = (config.threads or available_cores()) if model.info.device == "cpu" else 1
        self._live, self._batch = (
            _Lane(Scheduler(model, config.token_budget, self._most_workers), Admission(self._service, config))
            for _ in range(2)
        )
        self._callers: dict[Job, asyncio.Event] = {}
        # None only wakes a worker.
        self._arrivals: queue.SimpleQueue[tuple[_Lane, Job, Callable[[], object]] | None] = (
            queue.SimpleQueue()
        )
        self._batch_pieces = metrics.BATCH_PIECES.labels(self._service)
        self._batch_seconds = metrics.BATCH_SECONDS.labels(self._service)
        metrics.QUEUED_TEXTS.labels(self._service).set_function(
            lambda: self._live.admission.texts + self._batch.admission.texts
        )
        self._is_closed = False
        # The lock guards the model, the schedulers and all that follows it here.
        self._turn = threading.Lock()
        self._wakers: dict[Job, Callable[[], object]] = {}
        self._batch_served = time.monotonic()
        self._workers: dict[Worker, threading.Thread] = {}
        self._running = 0
        self._add_worker()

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
        return any(worker.silent_seconds > self._config.hang_seconds for worker in list(self._workers))

    def fail_waiting_calls(self, error: UnavailableError) -> None:
        for job, ended in self._callers.items():
            job.error = error
            ended.set()

    def close(self) -> None:
        self._is_closed = True
        self._arrivals.put(None)
        for thread in list(self._workers.values()):
            thread.join(0 if self.has_hung else self._config.shutdown_seconds)

    def _add_worker(self) -> None:
        worker = Worker(self._turn)
        thread = threading.Thread(target=self._work, args=[worker], name=self._service, daemon=True)
        thread.start()
        self._workers[worker] = thread

    def _work(self, worker: Worker) -> None:
        held_back = False
        with self._turn:
            while not self._is_closed:
                has_work = self._live.scheduler.has_work or self._batch.scheduler.has_work
                with contextlib.suppress(queue.Empty):
                    arrival = None
                    if held_back or not has_work:
                        with worker.aside(resting=True):
                            arrival = self._arrivals.get(
                                timeout=priority.LINGER_SECONDS if has_work else None
                            )
                    while True:
                        self._take_in(arrival)
                        arrival = self._arrivals.get_nowait()
                worker.beat()
                held_back = not self._take_a_turn(worker)
                for job in [job for job in self._wakers if job.ended]:
                    with contextlib.suppress(RuntimeError):  # the caller's loop has closed
                        self._wakers.pop(job)()
        self._arrivals.put(None)  # for the next worker

    def _take_in(self, arrival: tuple[_Lane, Job, Callable[[], object]] | None) -> None:
        if arrival:
            lane, job, self._wakers[job] = arrival
            if not self._batch.scheduler.has_work:
                self._batch_served = time.monotonic()
            lane.scheduler.add(job)

    def _take_a_turn(self, worker: Worker) -> bool:
        """False where there is only batch work, and it has to wait."""
        small = max(1, self._config.token_budget // _SMALL_BATCH)
        has_batch_work = self._batch.scheduler.has_work
        if has_batch_work and time.monotonic() - self._batch_served > priority.PATIENCE_SECONDS:
            self._batch_served = time.monotonic()
            self._step(worker, self._batch, small)
        elif self._live.scheduler.has_work:
            self._step(worker, self._live)
        elif has_batch_work:
            if traffic.is_busy:
                return False
            self._step(worker, self._batch, small if traffic.is_recent else None, interruptible=True)
        return True

    def _step(
        self, worker: Worker, lane: _Lane, budget: int | None = None, interruptible: bool = False
    ) -> None:
        @contextlib.contextmanager
        def running() -> Iterator[None]:
            has_backlog = self._most_workers > 1 and lane.scheduler.untaken > 0
            worker.has_company = has_backlog or self._running > 0
            self._running += 1
            if has_backlog and self._running < len(self._workers):
                self._arrivals.put(None)
            elif has_backlog and self._running < self._most_workers:
                self._add_worker()
            try:
                with (
                    priority.setting(priority.is_interruptible, interruptible),
                    priority.setting(running_worker, worker),
                ):
                    yield
            finally:
                self._running -= 1

        started = time.perf_counter()
        if pieces := lane.scheduler.step(budget, running):
            now, (then, done) = time.perf_counter(), lane.observed
            lane.observed = now, lane.scheduler.done
            lane.admission.observe(now - max(started, then), lane.scheduler.done - done)  # batches overlap
            self._batch_pieces.observe(pieces)
            self._batch_seconds.observe(now - started)
            if lane is self._batch:
                self._batch_served = time.monotonic()
