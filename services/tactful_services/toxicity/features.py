"""A word as the student sees it: the mean of its LaBSE token vectors, and its character n-grams."""

import zlib
from collections.abc import Sequence

import numpy as np

from tactful_services.runtime.tokens import Tokens
from tactful_services.text.disguises import LINK, MENTION, Word
from tactful_services.text.lexicon import is_russian

START = "<start>"  # opens every row, so that none is empty
_NGRAM_SIZES = (3, 4, 5)
_TOKEN_SCALE = 8
_LONGEST_WORD = 48  # longer runs of letters are noise, and are known by their ends


def evidence(words: Sequence[Word]) -> list[Word]:
    """Links and mentions say which site a text is from, which the model must not learn."""
    half = _LONGEST_WORD // 2
    return [
        word._replace(plain=word.plain[:half] + word.plain[-half:]) if len(word.plain) > _LONGEST_WORD else word
        for word in words
        if word.plain not in (LINK, MENTION)
    ]


def language_of(words: Sequence[str]) -> str:
    """Which language's calibration fits. Unlike the reported language, this is never empty."""
    russian = sum(map(is_russian, words))
    return "ru" if russian and 2 * russian >= sum("a" <= word[0] <= "z" for word in words) else "en"


def ngram_hashes(word: str) -> list[int]:
    marked = f" {word} "
    ngrams = [
        marked[start : start + size] for size in _NGRAM_SIZES for start in range(len(marked) - size + 1)
    ]
    return [zlib.crc32(ngram.encode()) for ngram in (*ngrams, word)]


def token_means(words: Sequence[str], tokens: Tokens) -> np.ndarray:
    """One vector for each word, all of one length."""
    pieces = [ids or tokens.prefix for ids in tokens.encode_words(words)]
    means = np.stack([tokens.vectors(np.array(ids)).sum(axis=0) for ids in pieces])
    return _TOKEN_SCALE * means / np.linalg.norm(means, axis=1, keepdims=True)
