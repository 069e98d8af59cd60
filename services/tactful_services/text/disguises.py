"""Reads a text as the plain words that a person would see in it.

Each stretch between spaces is read alone (chunks.py), words in pieces are put together
(separators.py), and Russian in Latin letters is turned into Cyrillic (transliteration.py).
A reading is accepted only if the vocabulary backs it, which is what keeps innocent text as it is.
"""

import re
from functools import lru_cache

from tactful_services.text.chunks import LINK, MENTION, ChunkReader, Word
from tactful_services.text.letters import lower
from tactful_services.text.lexicon import Lexicon
from tactful_services.text.separators import join_fragments, join_letters
from tactful_services.text.transliteration import Transliterator
from tactful_services.text.vocabulary import Vocabulary

__all__ = ["LINK", "MENTION", "Reader", "Word"]

_CACHED_CHUNKS = 20_000
_LONGEST_CACHED = 40
_CLOSING_MARKS = frozenset(".,!?:;)")
_EMPHASIS_OPENS = re.compile(r"(?<![\w*])\*{1,3}[^\s*]")
_EMPHASIS_CLOSES = re.compile(r"[^\s*]\*{1,3}(?![\w*])")


class Reader:
    """Safe to share between threads."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._lexicon = Lexicon(vocabulary)
        self._transliterator = Transliterator(self._lexicon)
        self._read_chunk = ChunkReader(self._lexicon).read
        self._recall_chunk = lru_cache(maxsize=_CACHED_CHUNKS)(self._read_chunk)
        # Items that give no reason to look at their neighbours. "с у к а" is four real words.
        self._settled = _CLOSING_MARKS.union((LINK, MENTION), (w for w in self._lexicon.real if len(w) > 1))

    def read(self, text: str) -> list[Word]:
        """Words, marks and emoji in order. A run of one mark is one item, whose `plain` is that mark once."""
        words = self._read_chunks(text)
        suspects = self._suspects(words)
        if not suspects:
            return words
        for join in (join_letters, join_fragments):
            joined = join(text, words, suspects, self._lexicon)
            if joined is not words:
                words, suspects = joined, self._suspects(joined)
        return self._transliterator.read(text, words, suspects)

    def _suspects(self, words: list[Word]) -> list[int]:
        settled = self._settled
        return [index for index, word in enumerate(words) if word[2] not in settled]

    def _read_chunks(self, text: str) -> list[Word]:
        known = self._lexicon.counts
        has_emphasis = "*" in text and bool(_EMPHASIS_OPENS.search(text) and _EMPHASIS_CLOSES.search(text))
        lowered = lower(text)
        words: list[Word] = []
        new = tuple.__new__  # Twice as fast as Word(), and this loop sees every word of every message.
        end = 0
        for chunk in lowered.split():
            start = lowered.find(chunk, end)
            end = start + len(chunk)
            if chunk in known:
                words.append(new(Word, (start, end, chunk)))
            elif chunk[-1] in _CLOSING_MARKS and (bare := chunk[:-1]) in known:
                words += new(Word, (start, end - 1, bare)), new(Word, (end - 1, end, chunk[-1]))
            else:
                read = self._recall_chunk if len(chunk) <= _LONGEST_CACHED else self._read_chunk
                for first, last, plain in read(text[start:end], has_emphasis):
                    words.append(new(Word, (start + first, start + last, plain)))
        return words
