"""The queue between a service's calls and its model.

A call is admitted, or refused at once, on the event loop, and becomes a job. The worker thread takes
in whatever arrived while the model ran, with no timer, and runs one batch. When a job ends, its
caller is woken. A caller that goes away, or whose deadline passes, marks its job cancelled, and the
rest of that job is never run.
"""

import asyncio
import contextlib
import queue
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from tactful.errors import OverloadedError
from tactful_services.runtime import metrics
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Model
from tactful_services.runtime.scheduler import Job, Scheduler


class Batcher:
    def __init__(self, model: Model, config: Config) -> None:
        self._model = model
        self._config = config
        self._service = model.info.service
        self._queued_texts = self._queued_characters = 0
        self._arrivals: queue.SimpleQueue[tuple[Job, Callable[[], object]] | None] = queue.SimpleQueue()
        self._worker = threading.Thread(target=self._work, name=self._service, daemon=True)
        self._worker.start()
        metrics.QUEUED_TEXTS.labels(self._service).set_function(lambda: self._queued_texts)

    async def submit(self, items: Sequence[Any], lengths: Sequence[int]) -> list[Any]:
        """One result for each item. `lengths` are the items' sizes in characters."""
        # Room is judged before the call is counted, so that an idle service takes any legal call.
        if (
            self._queued_texts >= self._config.max_queued_texts
            or self._queued_characters >= self._config.max_queued_characters
        ):
            raise OverloadedError(f"the {self._service} queue is full; try again later")
        job, ended, loop = Job(self._model, items, lengths), asyncio.Event(), asyncio.get_running_loop()
        self._queued_texts += len(items)
        self._queued_characters += sum(lengths)
        try:
            self._arrivals.put((job, lambda: loop.call_soon_threadsafe(ended.set)))
            await ended.wait()
        finally:
            job.cancelled = True
            self._queued_texts -= len(items)
            self._queued_characters -= sum(lengths)
        if job.error:
            raise job.error
        metrics.TEXTS.labels(self._service).inc(len(items))
        return job.results

    def close(self) -> None:
        self._arrivals.put(None)
        self._worker.join(self._config.shutdown_seconds)

    def _work(self) -> None:
        scheduler = Scheduler(self._model, self._config.token_budget)
        batch_pieces = metrics.BATCH_PIECES.labels(self._service)
        batch_seconds = metrics.BATCH_SECONDS.labels(self._service)
        wakers: dict[Job, Callable[[], object]] = {}
        while True:
            while not wakers or not self._arrivals.empty():
                if (arrival := self._arrivals.get()) is None:
                    return
                job, wakers[job] = arrival
                scheduler.add(job)
            started = time.perf_counter()
            if pieces := scheduler.step():
                batch_pieces.observe(pieces)
                batch_seconds.observe(time.perf_counter() - started)
            for job in [job for job in wakers if job.ended]:
                with contextlib.suppress(RuntimeError):  # the caller's loop has closed
                    wakers.pop(job)()
