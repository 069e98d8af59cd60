"""Decides which pieces of which calls share a batch. Plain logic: no threads, no I/O."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tactful_services.runtime.admission import cost
from tactful_services.runtime.model import Model, Plan
from tactful_services.runtime.priority import Interrupted

# Entered round `Model.run` alone: only that can be run again.
Running = Callable[[], contextlib.AbstractContextManager[None]]


@dataclass
class _Item:
    index: int
    plan: Plan
    cost: int
    outputs: list[Any] = field(default_factory=list)


class Job:
    """One call. Its items are planned only as their turn comes, so a large call holds little memory."""

    def __init__(self, model: Model, items: Sequence[Any], lengths: Sequence[int]) -> None:
        self.results: list[Any] = [None] * len(items)
        self.error: Exception | None = None
        self.cancelled = False
        self._unfinished = len(items)
        self.pieces = self._pieces(model, items, lengths)

    @property
    def ended(self) -> bool:
        return self.cancelled or self.error is not None or not self._unfinished

    def _pieces(
        self, model: Model, items: Sequence[Any], lengths: Sequence[int]
    ) -> Iterator[tuple[_Item, Sized]]:
        # Shortest first, so that neighbours in a batch need little padding.
        for index in sorted(range(len(items)), key=lengths.__getitem__):
            item = _Item(index, model.plan(items[index]), cost(lengths[index]))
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
        self._interrupted: deque[_Entry] = deque()
        self.done = 0.0  # the cost of all the pieces that have been run

    @property
    def has_work(self) -> bool:
        return bool(self._waiting or self._interrupted)

    def add(self, job: Job) -> None:
        self._waiting.append(job)

    def step(self, token_budget: int | None = None, running: Running = contextlib.nullcontext) -> int:
        """Runs one batch, and returns how many pieces it had. An interrupted one is run again later."""
        batch = self._take(token_budget or self._token_budget)
        try:
            outcomes = self._outcomes(batch, running) if batch else []
        except Interrupted:
            self._interrupted.extendleft(reversed(batch))
            return 0
        for entry, output in outcomes:
            self.done += entry.item.cost / len(entry.item.plan.pieces)
            try:
                entry.job.deliver(entry.item, output)
            except Exception as error:
                entry.job.error = error
        return len(batch)

    def _take(self, token_budget: int) -> list[_Entry]:
        batch: list[_Entry] = []
        tokens = 0
        while self._interrupted and tokens < token_budget:
            if not (entry := self._interrupted.popleft()).job.ended:
                batch.append(entry)
                tokens += max(1, len(entry.piece))
        while self._waiting and tokens < token_budget:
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

    def _outcomes(self, batch: list[_Entry], running: Running) -> list[tuple[_Entry, Any]]:
        try:
            with running():
                return list(zip(batch, self._model.run([entry.piece for entry in batch]), strict=True))
        except Exception as error:
            jobs = dict.fromkeys(entry.job for entry in batch)
            if len(jobs) == 1:
                batch[0].job.error = error
                return []
            # One caller's text must not fail the others.
            parts = ([entry for entry in batch if entry.job is job] for job in jobs)
            return [outcome for part in parts for outcome in self._outcomes(part, running)]
