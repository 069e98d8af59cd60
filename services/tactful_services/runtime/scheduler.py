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
# A smaller batch spends much of its time on reading the weights.
_LEAST_TOKENS = 96


@dataclass
class _Item:
    index: int
    plan: Plan
    cost: float  # of each piece
    outputs: dict[int, Any] = field(default_factory=dict)  # batches may end in any order


class Job:
    """One call. Its items are planned only as their turn comes, so a large call holds little memory."""

    def __init__(self, model: Model, items: Sequence[Any], lengths: Sequence[int]) -> None:
        self.results: list[Any] = [None] * len(items)
        self.error: Exception | None = None
        self.cancelled = False
        self._unfinished = len(items)
        self.untaken = float(sum(map(cost, lengths)))
        self.pieces = self._pieces(model, items, lengths)

    @property
    def ended(self) -> bool:
        return self.cancelled or self.error is not None or not self._unfinished

    def _pieces(
        self, model: Model, items: Sequence[Any], lengths: Sequence[int]
    ) -> Iterator[tuple[_Item, int]]:
        # Shortest first, so that neighbours in a batch need little padding.
        for index in sorted(range(len(items)), key=lengths.__getitem__):
            plan = model.plan(items[index])
            item = _Item(index, plan, cost(lengths[index]) / max(1, len(plan.pieces)))
            self.untaken -= 0 if plan.pieces else item.cost
            self._finish_if_complete(item)
            for place in range(len(plan.pieces)):
                self.untaken -= item.cost
                yield item, place

    def deliver(self, item: _Item, place: int, output: Any) -> None:
        item.outputs[place] = output
        self._finish_if_complete(item)

    def _finish_if_complete(self, item: _Item) -> None:
        if len(item.outputs) == len(item.plan.pieces):
            self.results[item.index] = item.plan.finish([item.outputs[i] for i in range(len(item.outputs))])
            self._unfinished -= 1


class _Entry(NamedTuple):
    job: Job
    item: _Item
    place: int

    @property
    def piece(self) -> Sized:
        return self.item.plan.pieces[self.place]


class Scheduler:
    """Calls take turns, a piece each, so that neither a large call nor a long text holds up the rest."""

    def __init__(self, model: Model, token_budget: int, workers: int = 1) -> None:
        self._model = model
        self._workers = workers
        self._token_budget = token_budget
        self._waiting: deque[Job] = deque()
        self._interrupted: deque[_Entry] = deque()
        self.done = 0.0  # the cost of all the pieces that have been run

    @property
    def has_work(self) -> bool:
        return bool(self._waiting or self._interrupted)

    @property
    def untaken(self) -> float:
        """The cost of the pieces that no batch has yet."""
        waiting = sum(job.untaken for job in self._waiting if not job.ended)
        return round(waiting + sum(entry.item.cost for entry in self._interrupted), 3)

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
            self.done += entry.item.cost
            try:
                entry.job.deliver(entry.item, entry.place, output)
            except Exception as error:
                entry.job.error = error
        return len(batch)

    def _take(self, token_budget: int) -> list[_Entry]:
        batch: list[_Entry] = []
        tokens, left = 0, self.untaken
        # Towards the end, batches shrink, so that no worker is left idle while another has a full one.
        others_share = left - left / self._workers
        while self._interrupted and tokens < token_budget:
            if not (entry := self._interrupted.popleft()).job.ended:
                batch.append(entry)
                tokens += max(1, len(entry.piece))
        while self._waiting and tokens < token_budget:
            if tokens >= _LEAST_TOKENS and others_share * 0.75 < left <= others_share:
                break
            job = self._waiting.popleft()
            try:
                taken = None if job.ended else next(job.pieces, None)
            except Exception as error:
                job.error, taken = error, None
            if taken:
                batch.append(_Entry(job, *taken))
                tokens += max(1, len(batch[-1].piece))
                left -= batch[-1].item.cost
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
