"""Whether this process can serve. gRPC's health service and the probes both answer from here."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence

from tactful_services.runtime.servicer import ModelServicer

_CHECK_SECONDS = 0.2


class Health:
    """The properties are read from the probes' thread."""

    def __init__(self, hang_seconds: float) -> None:
        self.is_ready = False
        self._hang_seconds = hang_seconds
        self._has_hung = False
        self._checked: float | None = None

    @property
    def is_live(self) -> bool:
        """False where only a restart will help: a model has hung, or the event loop has."""
        stalled = self._checked is not None and time.monotonic() - self._checked > self._hang_seconds
        return not (self._has_hung or stalled)

    async def watch(self, models: Sequence[ModelServicer], report: Callable[[bool], Awaitable[None]]) -> None:
        """Until cancelled. Beside others, only toxicity is vital: verdicts go on without the rest."""
        vital = [model for model in models if len(models) == 1 or model.info.service == "toxicity"]
        try:
            while True:
                self._checked = time.monotonic()
                self._has_hung = any([model.check() for model in models])  # noqa: C419 - each must be checked
                if (is_ready := all(model.can_serve for model in vital)) != self.is_ready:
                    self.is_ready = is_ready
                    await report(is_ready)
                await asyncio.sleep(_CHECK_SECONDS)
        finally:
            self.is_ready, self._checked = False, None
