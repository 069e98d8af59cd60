"""A typing session: for each draft a verdict, then a suggestion, unless a newer draft comes first."""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator, AsyncIterator
from typing import Any

from tactful.errors import InvalidInputError
from tactful.limits import MAX_TEXT_CHARACTERS
from tactful.v1.gateway_pb2 import Moderation
from tactful.v1.live_pb2 import TypingRequest as Draft
from tactful.v1.live_pb2 import TypingResponse as Update
from tactful_gateway.live.drafts import DraftReader, open_word
from tactful_gateway.moderation.moderator import Moderator
from tactful_services.text.spans import Span

SETTLE_SECONDS = 0.7
_LONGEST_WAIT_FOR_A_SLOT = 0.25


class TypingSession:
    """`slots` is shared by all sessions. It caps the suggestions in progress, to leave room for verdicts."""

    def __init__(self, moderator: Moderator, slots: asyncio.Semaphore) -> None:
        self._moderator = moderator
        self._reader = DraftReader(moderator)
        self._slots = slots
        self._closed = asyncio.Event()
        self._draft: Draft | None = None
        self._word: Span | None = None
        self._settles_at = 0.0
        self._shown = "clean"

    async def updates(self, drafts: AsyncIterator[Draft]) -> AsyncGenerator[Update, None]:
        arrival: asyncio.Future[Any] = asyncio.ensure_future(self._next(drafts))
        step: asyncio.Future[Any] | None = None
        try:
            while draft := await arrival:
                self._accept(draft)
                arrival = asyncio.ensure_future(self._next(drafts))
                answers = self._answers(draft)
                while True:
                    step = asyncio.ensure_future(anext(answers, None))
                    await asyncio.wait([step, arrival], return_when=asyncio.FIRST_COMPLETED)
                    if not step.done() and arrival.result():
                        step.cancel()
                        break
                    if not (update := await step):
                        break
                    self._shown = update.result.verdict
                    yield update
        finally:
            for task in [arrival, step] if step else [arrival]:
                if not task.cancel() and not task.cancelled():
                    task.exception()  # or asyncio would log it as never seen

    async def _next(self, drafts: AsyncIterator[Draft]) -> Draft | None:
        if (draft := await anext(drafts, None)) is None:
            self._closed.set()
        return draft

    def _accept(self, draft: Draft) -> None:
        last, self._draft = self._draft, draft
        if len(draft.text) > MAX_TEXT_CHARACTERS:
            raise InvalidInputError(
                f"draft {draft.number} has {len(draft.text):,} characters; "
                f"the limit is {MAX_TEXT_CHARACTERS:,}"
            )
        if last and draft.number <= last.number:
            raise InvalidInputError(f"draft {draft.number} follows draft {last.number}; numbers must rise")
        if last is None or draft.final:
            self._word = None
        elif draft.text != last.text:
            self._word = open_word(last.text, draft.text)
            self._settles_at = time.monotonic() + SETTLE_SECONDS
        elif time.monotonic() >= self._settles_at:
            self._word = None

    async def _answers(self, draft: Draft) -> AsyncIterator[Update]:
        readings = await self._reader.verdicts(draft.text, self._word)
        verdict, without_word = readings[0], readings[-1]
        if verdict.verdict != without_word.verdict:
            # "ass" may yet become "assume". Until the writer pauses, what was shown stays.
            steady = verdict if verdict.verdict == self._shown else without_word
            yield Update(number=draft.number, kind="verdict", settled=False, result=steady)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._closed.wait(), self._settles_at - time.monotonic())
        yield Update(number=draft.number, kind="verdict", settled=True, result=verdict)
        if verdict.verdict != "clean":
            await self._suggest(draft.text, verdict)
            yield Update(number=draft.number, kind="suggestion", settled=True, result=verdict)

    async def _suggest(self, text: str, verdict: Moderation) -> None:
        async with contextlib.AsyncExitStack() as slot:
            if verdict.action == "suggest":
                try:
                    async with asyncio.timeout(_LONGEST_WAIT_FOR_A_SLOT):
                        await slot.enter_async_context(self._slots)
                except TimeoutError:
                    verdict.reason = "overloaded"
                    return
            await self._moderator.add_suggestions([text], [verdict])
