"""A word as the student sees it: the mean of its LaBSE token vectors, and its character n-grams."""

import zlib
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from tactful_services.runtime.tokens import Tokens
from tactful_services.text.disguises import LINK, MENTION, Word
from tactful_services.text.lexicon import is_russian
from tactful_services.toxicity.linear import Linear, Sums, logit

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
    """Makes the student's inputs, and remembers what it needs of recent words. For one thread only."""

    def __init__(self, tokens: Tokens, ngrams: np.ndarray, linear: Linear) -> None:
        self._tokens, self._ngrams, self._linear = tokens, ngrams, linear
        self._recent: OrderedDict[str, tuple[bytes, Sums]] = OrderedDict()

    def feeds(self, rows: Sequence[Sequence[str]]) -> dict[str, np.ndarray]:
        return self.read(rows)[0]

    def read(self, rows: Sequence[Sequence[str]]) -> tuple[dict[str, np.ndarray], list[float]]:
        """The network's inputs, and the linear model's logit for each row."""
        recent, distinct = self._recent, dict.fromkeys(chain([START], *rows))
        if new := [word for word in distinct if word not in recent]:
            recent.update(zip(new, self._computed(new), strict=True))
        lengths = [len(row) + 1 for row in rows]
        longest, start = max(lengths), recent[START][0]
        padding, vectors = bytes(len(start)), []
        for row, length in zip(rows, lengths, strict=True):
            vectors += [start, *[recent[word][0] for word in row], *[padding] * (longest - length)]
        logits = [logit([recent[word][1] for word in dict.fromkeys(row)]) for row in rows]
        for word in distinct:
            recent.move_to_end(word)
        while len(recent) > _CACHED_WORDS:
            recent.popitem(last=False)
        return {
            "word_vectors": np.frombuffer(bytearray().join(vectors), np.float32).reshape(
                len(rows), longest, -1
            ),
            "mask": (np.arange(longest) < np.array(lengths)[:, None]).astype(np.int64),
        }, logits

    def _computed(self, words: Sequence[str]) -> Iterator[tuple[bytes, Sums]]:
        hashes = [ngram_hashes(word) for word in words]
        sizes = np.array([len(item) for item in hashes])
        found = self._ngrams[np.fromiter(chain(*hashes), np.int64) % len(self._ngrams)]
        bags = np.add.reduceat(found, sizes.cumsum() - sizes) / np.sqrt(sizes, dtype=np.float32)[:, None]
        vectors = np.hstack([token_means(words, self._tokens), bags], dtype=np.float32)
        return zip(map(np.ndarray.tobytes, vectors), self._linear.sums(hashes), strict=True)
