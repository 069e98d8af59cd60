"""A linear model of character n-grams. It errs elsewhere than the network does, so their sum beats both."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np

BUCKETS = 2**18
_TENSOR = "linear"

# Over a word's buckets: their weights times their rarities, and their rarities squared.
Sums = tuple[float, float]


def buckets_of(hashes: Iterable[int]) -> list[int]:
    return list({number % BUCKETS for number in hashes})


def logit(distinct_words: Iterable[Sums]) -> float:
    total = squares = 0.0
    for weight, square in distinct_words:
        total += weight
        squares += square
    return total / math.sqrt(squares) if squares else 0.0


class Linear:
    """`table` has a row of the two terms of `Sums` for each bucket."""

    def __init__(self, table: np.ndarray) -> None:
        self._table = table

    def sums(self, hashes: Sequence[Sequence[int]]) -> list[Sums]:
        """For each word, from the hashes of its n-grams."""
        buckets = [buckets_of(own) for own in hashes]
        starts = np.cumsum([0, *map(len, buckets[:-1])])
        terms = self._table[np.fromiter(chain(*buckets), np.int64)].astype(float)
        return list(map(tuple, np.add.reduceat(terms, starts).tolist()))

    def tensors(self) -> dict[str, np.ndarray]:
        return {_TENSOR: self._table}

    @classmethod
    def stored_in(cls, tensors: Mapping[str, np.ndarray]) -> "Linear":
        return cls(tensors[_TENSOR])
