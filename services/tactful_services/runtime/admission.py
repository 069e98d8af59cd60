"""Decides whether a queue takes another call. Plain logic: no threads, no I/O."""

from collections.abc import Sequence

from tactful.errors import OverloadedError
from tactful_services.runtime.config import Config

# What a text costs beside its characters, in characters.
_PER_TEXT = 20
# The speed is that of about this much recent work.
_MEMORY_SECONDS = 2
# The rest of a caller's time is for the estimate's error and the other hops.
_USABLE_SHARE = 0.6


def cost(length: int) -> int:
    return length + _PER_TEXT


class Admission:
    """A call that could not end by its deadline is refused: it would only make the others miss theirs."""

    def __init__(self, service: str, config: Config) -> None:
        self._service = service
        self._config = config
        self.calls = self.texts = self._characters = 0
        self._seconds = self._done = 0.0

    def observe(self, seconds: float, done: float) -> None:
        kept = _MEMORY_SECONDS / (_MEMORY_SECONDS + seconds)
        self._seconds, self._done = kept * self._seconds + seconds, kept * self._done + done

    def enter(self, lengths: Sequence[int], seconds_left: float) -> None:
        # Room is judged before the call is counted, so that an idle service takes any legal call.
        if (
            self.texts >= self._config.max_queued_texts
            or self._characters >= self._config.max_queued_characters
        ):
            raise OverloadedError(f"the {self._service} queue is full; try again later")
        if self.calls and self._done:
            own = sum(map(cost, lengths))
            # Calls take turns, so none delays this one by more than this one's own size.
            others = min(self._characters + _PER_TEXT * self.texts, self.calls * own)
            if (own + others) * self._seconds / self._done > _USABLE_SHARE * seconds_left:
                raise OverloadedError(
                    f"{self._service} is too busy to answer by the deadline; try again later"
                )
        self._count(lengths, 1)

    def leave(self, lengths: Sequence[int]) -> None:
        self._count(lengths, -1)

    def _count(self, lengths: Sequence[int], sign: int) -> None:
        self.calls += sign
        self.texts += sign * len(lengths)
        self._characters += sign * sum(lengths)
