"""A word as the student sees it: the mean of its LaBSE token vectors, and its character n-grams."""

import zlib
from collections.abc import Sequence

import numpy as np

from tactful_services.runtime.tokens import Tokens
from tactful_services.text.disguises import LINK, MENTION, Word

START = "<start>"  # opens every row, so that none is empty
_NGRAM_SIZES = (3, 4, 5)


def evidence(words: Sequence[Word]) -> list[Word]:
    """Links and mentions say which site a text is from, which the model must not learn."""
    return [word for word in words if word.plain not in (LINK, MENTION)]


def ngram_hashes(word: str) -> list[int]:
    marked = f" {word} "
    ngrams = [
        marked[start : start + size] for size in _NGRAM_SIZES for start in range(len(marked) - size + 1)
    ]
    return [zlib.crc32(ngram.encode()) for ngram in (*ngrams, word)]


def token_means(words: Sequence[str], tokens: Tokens) -> np.ndarray:
    """One vector of length 1 for each word."""
    pieces = [ids or tokens.prefix for ids in tokens.encode_words(words)]
    means = np.stack([tokens.vectors(np.array(ids)).sum(axis=0) for ids in pieces])
    return means / np.linalg.norm(means, axis=1, keepdims=True)
