"""What people do when they rewrite: the words that they drop, replace, use and put side by side."""

import functools
import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from tactful_services.runtime.logistic import sigmoid
from tactful_services.text.alignment import content_words, fold

WEIGHT_SLOTS = 1 << 17
SEEN_BITS = 1 << 22
_CACHED_WORDS = 50_000
_LONGEST_WORD = 40


def words_of(text: str) -> list[str]:
    return [fold(span.of(text))[:_LONGEST_WORD] for span in content_words(text)]


def stem(word: str) -> str:
    """Crude, but it only has to tell a changed ending from another word."""
    return word[: max(3, min(6, len(word) - 2))]


def ngram_slots(word: str) -> list[int]:
    marked = f" {word} "
    ngrams = [marked[start : start + size] for size in (3, 4, 5) for start in range(len(marked) - size + 1)]
    return [zlib.crc32(ngram.encode()) % WEIGHT_SLOTS for ngram in ("", f"[{word}]", *ngrams)]


def joints(words: Sequence[str]) -> list[tuple[str, str]]:
    return list(pairwise(["^", *words, "$"]))


def joint_keys(first: str, second: str) -> tuple[str, str]:
    """The two words, and their endings, which show agreement."""
    return f"{first} {second}", " ".join(
        word if len(word) < 4 else f"-{word[-2:]}" for word in (first, second)
    )


def absent(words: Sequence[str], others: Sequence[str]) -> list[str]:
    stems = set(map(stem, others))
    return [word for word in words if stem(word) not in stems]


def replacement_key(lost: str, added: str) -> str:
    return f"{stem(lost)}>{stem(added)}"


def bit_of(key: str) -> int:
    return zlib.crc32(key.encode()) % SEEN_BITS


class Habits:
    def __init__(self, weights: np.ndarray, seen: np.ndarray) -> None:
        self._weights = weights.astype(np.float32)
        self._seen = seen.tobytes()
        self.drop_chance = functools.lru_cache(_CACHED_WORDS)(self._drop_chance)

    def _drop_chance(self, word: str) -> float:
        return float(sigmoid(float(self._weights[ngram_slots(word)].sum())))

    def has_seen(self, key: str) -> bool:
        byte, bit = divmod(bit_of(key), 8)
        return bool(self._seen[byte] >> bit & 1)
