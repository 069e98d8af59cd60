"""A linear model of character n-grams. It errs elsewhere than the network does, so their sum beats both."""

import functools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from tactful_services.toxicity.features import ngram_hashes

BUCKETS = 2**18
_CACHED_WORDS = 50_000
_TENSOR = "linear"


def buckets_of(word: str) -> list[int]:
    return list({number % BUCKETS for number in ngram_hashes(word)})


class Linear:
    """`table` has, for each bucket, its weight times its rarity, and its rarity squared."""

    def __init__(self, table: np.ndarray) -> None:
        self._table = table
        self._sums = functools.lru_cache(_CACHED_WORDS)(
            lambda word: table[buckets_of(word)].sum(axis=0, dtype=float).tolist()
        )

    def logit(self, words: Sequence[str]) -> float:
        sums = [self._sums(word) for word in dict.fromkeys(words)]
        return sum(item[0] for item in sums) / math.sqrt(sum(item[1] for item in sums))

    def tensors(self) -> dict[str, np.ndarray]:
        return {_TENSOR: self._table}

    @classmethod
    def stored_in(cls, tensors: Mapping[str, np.ndarray]) -> "Linear":
        return cls(tensors[_TENSOR])
