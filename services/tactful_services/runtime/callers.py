"""Who is calling: the request id, the deadline, the API key and what is left of that key's rate."""

import asyncio
import hashlib
import hmac
import math
import re
import secrets
import time
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field

from tactful.connection import REQUEST_ID
from tactful.errors import AuthenticationError, OverloadedError
from tactful_services.runtime.config import ApiKey

# A longer text counts as several.
CHARACTERS_PER_TEXT = 200
_BURST_SECONDS = 5
_PLAIN_ID = re.compile(r"[A-Za-z0-9_.-]{1,64}")


class Allowance:
    """A token bucket that may go into debt, so that a call of any legal size can pass."""

    def __init__(self, per_second: float) -> None:
        self._per_second = per_second
        self._paid_until = -math.inf

    @property
    def wait(self) -> float:
        return max(0.0, self._paid_until - time.monotonic())

    def spend(self, texts: float) -> None:
        start = max(self._paid_until, time.monotonic() - _BURST_SECONDS)
        self._paid_until = start + texts / self._per_second


@dataclass
class Caller:
    request_id: str = ""
    deadline: float = math.inf  # by time.monotonic
    key_name: str | None = None
    allowance: Allowance | None = None
    trace_parent: str | None = None  # of the span that is open for this call
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def arriving(cls, headers: Mapping[str, str]) -> "Caller":
        given = headers.get(REQUEST_ID, "")
        return cls(given if _PLAIN_ID.fullmatch(given) else secrets.token_hex(8), headers=headers)

    @property
    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def charge(self, texts: Iterable[str]) -> None:
        """Refuses the call if its key is over its rate."""
        if self.allowance:
            if wait := self.allowance.wait:
                raise RateLimitError(wait)
            self.allowance.spend(max(1, sum(max(1, len(text) / CHARACTERS_PER_TEXT) for text in texts)))

    async def pace(self, text: str) -> None:
        """Slows a stream down to its key's rate. Refusing would lose its place."""
        if self.allowance:
            wait = self.allowance.wait
            self.allowance.spend(max(1, len(text)) / CHARACTERS_PER_TEXT)
            await asyncio.sleep(wait)


class RateLimitError(OverloadedError):
    def __init__(self, wait: float) -> None:
        self.seconds = math.ceil(wait)
        super().__init__(f"this API key is over its rate; try again in {self.seconds} s")


# Work that came through no server, as in a command, has no deadline and no limit.
_NOBODY = Caller()
caller = ContextVar("caller", default=_NOBODY)


class Keys:
    """The keys that a process accepts. With none, it accepts everyone."""

    def __init__(self, keys: Mapping[str, ApiKey]) -> None:
        self._keys = [
            (
                _digest(item.key.get_secret_value()),
                name,
                Allowance(rate) if (rate := item.texts_per_second) else None,
            )
            for name, item in keys.items()
        ]

    def identify(self, who: Caller, elsewhere: str | None = None) -> None:
        """`elsewhere` is a key that came outside the Authorization header."""
        if not self._keys:
            return
        scheme, _, bearer = who.headers.get("authorization", "").partition(" ")
        if not (given := bearer.strip() if scheme.lower() == "bearer" else elsewhere):
            raise AuthenticationError('this server needs an API key: send "Authorization: Bearer KEY"')
        # Digests are all of one length, and every one is compared, so the time says nothing of a key.
        digest = _digest(given)
        if not (found := [key for key in self._keys if hmac.compare_digest(digest, key[0])]):
            raise AuthenticationError("this server does not know that API key")
        _, who.key_name, who.allowance = found[0]


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="replace")).digest()
