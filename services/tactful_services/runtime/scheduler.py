"""Decides which pieces of which calls share a batch. Plain logic: no threads, no I/O."""

from collections import deque
from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tactful_services.runtime.model import Model, Plan


@dataclass
class _Item:
    index: int
    plan: Plan
    outputs: list[Any] = field(default_factory=list)


class Job:
    """One call. Its items are planned only as their turn comes, so a large call holds little memory."""

    def __init__(self, model: Model, items: Sequence[Any], lengths: Sequence[int]) -> None:
        self.results: list[Any] = [None] * len(items)
        self.error: Exception | None = None
        self.cancelled = False
        self._unfinished = len(items)
        # Shortest first, so that neighbours in a batch need little padding.
        self.pieces = self._pieces(model, items, sorted(range(len(items)), key=lengths.__getitem__))

    @property
    def ended(self) -> bool:
        return self.cancelled or self.error is not None or not self._unfinished

    def _pieces(self, model: Model, items: Sequence[Any], order: list[int]) -> Iterator[tuple[_Item, Sized]]:
        for index in order:
            item = _Item(index, model.plan(items[index]))
            self._finish_if_complete(item)
            for piece in item.plan.pieces:
                yield item, piece

    def deliver(self, item: _Item, output: Any) -> None:
        item.outputs.append(output)
        self._finish_if_complete(item)

    def _finish_if_complete(self, item: _Item) -> None:
        if len(item.outputs) == len(item.plan.pieces):
            self.results[item.index] = item.plan.finish(item.outputs)
            self._unfinished -= 1


class _Entry(NamedTuple):
    job: Job
    item: _Item
    piece: Sized


class Scheduler:
    """Calls take turns, a piece each, so that neither a large call nor a long text holds up the rest."""

    def __init__(self, model: Model, token_budget: int) -> None:
        self._model = model
        self._token_budget = token_budget
        self._waiting: deque[Job] = deque()

    def add(self, job: Job) -> None:
        self._waiting.append(job)

    def step(self) -> int:
        """Runs one batch, and returns how many pieces it had."""
        batch = self._take()
        if batch:
            self._run(batch)
        return len(batch)

    def _take(self) -> list[_Entry]:
        batch: list[_Entry] = []
        tokens = 0
        while self._waiting and tokens < self._token_budget:
            job = self._waiting.popleft()
            try:
                taken = None if job.ended else next(job.pieces, None)
            except Exception as error:
                job.error, taken = error, None
            if taken:
                batch.append(_Entry(job, *taken))
                tokens += max(1, len(taken[1]))
                self._waiting.append(job)
        return batch

    def _run(self, batch: list[_Entry]) -> None:
        try:
            outputs = list(zip(batch, self._model.run([entry.piece for entry in batch]), strict=True))
        except Exception as error:
            jobs = dict.fromkeys(entry.job for entry in batch)
            if len(jobs) == 1:
                batch[0].job.error = error
                return
            for job in jobs:  # one caller's text must not fail the others
                self._run([entry for entry in batch if entry.job is job])
            return
        for entry, output in outputs:
            try:
                entry.job.deliver(entry.item, output)
            except Exception as error:
                entry.job.error = error
