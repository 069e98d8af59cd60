"""Batch work gives way to live calls. All services in a process share its cores, so they share this too.

A worker starts batch work only when no live call is in progress, and a live call that arrives stops the
graphs that are running for batch work, which are run again later. So that this wastes little, batches
are small while live calls are recent. A worker that has got nothing done for a while runs one small batch
regardless, so batch work never starves.
"""

import asyncio
import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TypeVar

Value = TypeVar("Value")

# Covers the gaps between the services that one call passes through.
LINGER_SECONDS = 0.005
RECENT_SECONDS = 3
PATIENCE_SECONDS = 0.5

# Whether the call that a task serves is batch work.
is_batch = ContextVar("is_batch", default=False)
# Whether a worker's present batch is to be stopped for a live call.
is_interruptible = ContextVar("is_interruptible", default=False)


class Interrupted(BaseException):
    """Not an Exception, so that no handler takes it for a failure of the model."""


@contextlib.contextmanager
def setting(flag: ContextVar[Value], value: Value) -> Iterator[None]:
    token = flag.set(value)
    try:
        yield
    finally:
        flag.reset(token)


class Traffic:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._calls = 0
        self._last_ended = -math.inf
        self._stops: set[Callable[[], object]] = set()

    @property
    def is_busy(self) -> bool:
        return self._was_live_within(LINGER_SECONDS)

    @property
    def is_recent(self) -> bool:
        return self._was_live_within(RECENT_SECONDS)

    def _was_live_within(self, seconds: float) -> bool:
        return self._calls > 0 or time.monotonic() - self._last_ended < seconds

    @contextlib.contextmanager
    def call(self) -> Iterator[None]:
        """Held while a call waits for a model. Batch work does not count."""
        if is_batch.get():
            yield
            return
        with self._lock:
            self._calls += 1
            for stop in self._stops:
                stop()
        try:
            yield
        finally:
            with self._lock:
                self._last_ended = time.monotonic()
                self._calls -= 1

    @contextlib.contextmanager
    def stopped_by(self, stop: Callable[[], object]) -> Iterator[None]:
        """Calls `stop` when a live call arrives."""
        with self._lock:
            if self._calls:
                raise Interrupted
            self._stops.add(stop)
        try:
            yield
        finally:
            with self._lock:
                self._stops.remove(stop)

    async def lull(self) -> None:
        """Waits for a gap between live calls, but not for ever."""
        end = time.monotonic() + PATIENCE_SECONDS
        while self.is_busy and time.monotonic() < end:
            await asyncio.sleep(LINGER_SECONDS)


traffic = Traffic()
