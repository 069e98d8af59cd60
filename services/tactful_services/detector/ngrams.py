"""A passage as hashed n-grams: of its characters, of its words, and of its words' endings."""

import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

BITS = 18
_TOKEN = re.compile(r"\w+|[^\w\s]")
_SHORT_WORD = 3
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Bag(NamedTuple):
    buckets: np.ndarray
    counts: np.ndarray  # damped, so that a repeated word says little more than it did once


def bag_of(text: str) -> Bag:
    tokens = _TOKEN.findall(text)
    characters = np.frombuffer(f" {text} ".encode("utf-32-le"), np.uint32)
    hashes = [
        *_ngrams(characters, 5, salt=1),
        *_ngrams(_numbered([token.lower() for token in tokens]), 2, salt=2),
        *_ngrams(_numbered([_outline(token) for token in tokens]), 3, salt=3),
    ]
    buckets, counts = np.unique(np.concatenate(hashes) >> np.uint64(64 - BITS), return_counts=True)
    return Bag(buckets.astype(np.int32), 1 + np.log(counts, dtype=np.float32))


def weighted(bag: Bag, scales: np.ndarray) -> np.ndarray:
    """The bag's values as a unit vector, so that length does not show."""
    values = bag.counts * scales[bag.buckets]
    return values / max(float(np.sqrt((values * values).sum())), 1e-9)


def _outline(token: str) -> str:
    """Grammar without topic: short words stay, and others keep their case and their ending."""
    if token[0].isdigit():
        return "0"
    return token.lower() if len(token) <= _SHORT_WORD else ("A" if token[0].isupper() else "-") + token[-2:]


def _numbered(tokens: Sequence[str]) -> np.ndarray:
    return np.array([zlib.crc32(token.encode()) for token in ("", *tokens, "")], np.uint32)


def _ngrams(units: np.ndarray, longest: int, salt: int) -> Iterator[np.ndarray]:
    hashes = np.full(len(units) + 1, salt << 40, np.uint64)
    for size in range(min(longest, len(units))):
        hashes = (hashes[:-1] ^ (hashes[:-1] >> np.uint64(29)) ^ units[size:]) * _MULTIPLIER
        yield hashes
