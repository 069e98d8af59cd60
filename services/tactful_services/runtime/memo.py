"""A model's recent results. It lives and ends with the loaded model, so it never outlasts a revision."""

import hashlib
from collections import OrderedDict
from typing import Any

# What an entry takes beside its result.
_ENTRY_BYTES = 200


def key_of(*parts: bytes) -> bytes:
    """A digest, so that no text is kept as a key. Only the last part may vary in length."""
    return hashlib.blake2b(b"".join(parts), digest_size=16).digest()


class Memo:
    """Holds protobuf messages of one type, and drops the least recently used. For one thread only."""

    def __init__(self, megabytes: float) -> None:
        self._room = megabytes * 1e6
        self._entries: OrderedDict[bytes, bytes] = OrderedDict()
        self._kind: Any = None

    def get(self, key: bytes) -> Any:
        if (stored := self._entries.get(key)) is None:
            return None
        self._entries.move_to_end(key)
        return self._kind.FromString(stored)

    def put(self, key: bytes, message: Any) -> None:
        if key not in self._entries:
            self._kind, self._entries[key] = type(message), message.SerializeToString()
            self._room -= len(self._entries[key]) + _ENTRY_BYTES
            while self._room < 0 and self._entries:
                self._room += len(self._entries.popitem(last=False)[1]) + _ENTRY_BYTES
