"""What goes into and comes out of the two streams. v1/live.proto describes the fields."""

from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from tactful.calls import check_text
from tactful.limits import MAX_TEXT_CHARACTERS
from tactful.results import Moderation
from tactful.v1.live_pb2 import FilterRequest, TypingRequest


@dataclass(frozen=True, slots=True)
class Piece:
    text: str
    action: Literal["pass", "rewrite", "mask", "withhold", "stop"]
    reason: str | None
    kinds: list[str]
    start: int
    end: int
    utf16_start: int
    utf16_end: int
    replacement: str | None


@dataclass(frozen=True, slots=True)
class Draft:
    text: str
    final: bool = False


@dataclass(frozen=True, slots=True)
class Update:
    number: int
    kind: Literal["verdict", "suggestion"]
    settled: bool
    result: Moderation


class Feed:
    """Turns a user's iterator into requests.

    gRPC would log an error from the iterator and report a cancelled call. A feed closes the stream
    instead, and keeps the error for the client to raise after the last reply.
    """

    def __init__(self, items: Iterable[Any] | AsyncIterable[Any], opening: Iterable[Any] = ()) -> None:
        self._items: Any = [items] if isinstance(items, str) else items
        self._opening = opening
        self.error: BaseException | None = None

    def requests(self, item: Any, index: int) -> Iterator[Any]:
        raise NotImplementedError

    def is_last(self, response: Any) -> bool:
        return False

    def __iter__(self) -> Iterator[Any]:
        yield from self._opening
        try:
            for index, item in enumerate(self._items):
                yield from self.requests(item, index)
        except Exception as error:
            self.error = error

    async def __aiter__(self) -> AsyncIterator[Any]:
        if not isinstance(self._items, AsyncIterable):
            for request in self:
                yield request
            return
        for request in self._opening:
            yield request
        try:
            index = 0
            async for item in self._items:
                for request in self.requests(item, index):
                    yield request
                index += 1
        except Exception as error:
            self.error = error


class Chunks(Feed):
    def __init__(self, chunks: Iterable[str] | AsyncIterable[str], policy: str, observe: bool) -> None:
        super().__init__(chunks, [FilterRequest(policy=policy, observe=observe)])
        self._observe = observe

    def requests(self, item: str, index: int) -> Iterator[FilterRequest]:
        check_text(item, f"chunks[{index}]")
        for start in range(0, len(item), MAX_TEXT_CHARACTERS):
            yield FilterRequest(text=item[start : start + MAX_TEXT_CHARACTERS])

    def is_last(self, response: Any) -> bool:
        return response.action == "stop" and not self._observe


class Drafts(Feed):
    def __init__(self, drafts: Iterable[str | Draft] | AsyncIterable[str | Draft], policy: str) -> None:
        super().__init__(drafts)
        self._policy = policy

    def requests(self, item: str | Draft, index: int) -> Iterator[TypingRequest]:
        draft = item if isinstance(item, Draft) else Draft(item)
        check_text(draft.text, f"drafts[{index}]")
        yield TypingRequest(number=index + 1, text=draft.text, final=draft.final, policy=self._policy)
