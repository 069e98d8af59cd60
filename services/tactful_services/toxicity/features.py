"""A word as the student sees it: the mean of its LaBSE token vectors, and its character n-grams."""

import zlib
from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from tactful_services.runtime.tokens import Tokens
from tactful_services.text.disguises import LINK, MENTION, Word
from tactful_services.text.lexicon import is_russian

START = "<start>"  # opens every row, so that none is empty
_NGRAM_SIZES = (3, 4, 5)
_TOKEN_SCALE = 8
_CACHED_WORDS = 20_000
_LONGEST_WORD = 48  # longer runs of letters are noise, and are known by their ends


def evidence(words: Sequence[Word]) -> list[Word]:
    """Links and mentions say which site a text is from, which the model must not learn."""
    half = _LONGEST_WORD // 2
    return [
        word._replace(plain=word.plain[:half] + word.plain[-half:])
        if len(word.plain) > _LONGEST_WORD
        else word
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
    sizes = np.array([len(ids) for ids in pieces])
    vectors = tokens.vectors(np.array([number for ids in pieces for number in ids]))
    means = np.add.reduceat(vectors, sizes.cumsum() - sizes)
    return _TOKEN_SCALE * means / np.linalg.norm(means, axis=1, keepdims=True)


class WordVectors:
    """Makes the student's inputs, and remembers the vectors of recent words. For one thread only."""

    def __init__(self, tokens: Tokens, ngrams: np.ndarray) -> None:
        self._tokens = tokens
        self._ngrams = ngrams
        self._recent: OrderedDict[str, np.ndarray] = OrderedDict()

    def feeds(self, rows: Sequence[Sequence[str]]) -> dict[str, np.ndarray]:
        words = [word for row in rows for word in (START, *row)]
        if new := list(dict.fromkeys(word for word in words if word not in self._recent)):
            # Copies, or one word that stays would keep the whole array of its batch alive.
            self._recent.update(zip(new, map(np.copy, self._computed(new)), strict=True))
        lengths = np.array([len(row) + 1 for row in rows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        packed = np.array([self._recent[word] for word in words])
        vectors = np.zeros((*mask.shape, packed.shape[1]), np.float32)
        vectors[mask] = packed
        for word in words:
            self._recent.move_to_end(word)
        while len(self._recent) > _CACHED_WORDS:
            self._recent.popitem(last=False)
        return {"word_vectors": vectors, "mask": mask.astype(np.int64)}

    def _computed(self, words: Sequence[str]) -> np.ndarray:
        hashes = [ngram_hashes(word) for word in words]
        sizes = np.array([len(item) for item in hashes])
        found = self._ngrams[np.array([number for item in hashes for number in item]) % len(self._ngrams)]
        bags = np.add.reduceat(found, sizes.cumsum() - sizes) / np.sqrt(sizes, dtype=np.float32)[:, None]
        return np.hstack([token_means(words, self._tokens), bags])
