"""Searches a vocabulary for the words that a token may stand for."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from tactful_services.text.vocabulary import Vocabulary

Readings = Mapping[str, Sequence[str]]  # What is written -> the letters that it may stand for.

LONGEST_WORD = 32
_BEAM = 24
_ONE_LETTER_WORDS = frozenset("aiuавикосуя")
# Any few letters occur somewhere in a large corpus, so a short word must be frequent to count as one.
_REAL_SHARE = {2: 3e-5, 3: 4e-6}
_COMMON_SHARE = {2: 2e-4, 3: 5e-5}
_COMMON_SHARE_OF_LONGER = 2e-5
_WELL_KNOWN_RUDE_SHARE = 3e-6


def readings(table: str) -> dict[str, tuple[str, ...]]:
    """Parses "a=x,y b=z", where the likeliest reading comes first."""
    entries = (entry.split("=") for entry in table.split())
    return {written: tuple(letters.split(",")) for written, letters in entries}


def is_russian(word: str) -> bool:
    return "а" <= word[:1] <= "я"


def real_words(vocabulary: Vocabulary) -> frozenset[str]:
    """The vocabulary without stray letters and syllables."""
    return _frequent(vocabulary.counts, _REAL_SHARE, 0) | vocabulary.rude


def _frequent(counts: Mapping[str, int], by_length: Mapping[int, float], otherwise: float) -> frozenset[str]:
    total = sum(counts.values())
    return _ONE_LETTER_WORDS.union(
        word
        for word, count in counts.items()
        if len(word) > 1 and count >= total * by_length.get(len(word), otherwise)
    )


class Lexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.counts = vocabulary.counts
        self.rude = vocabulary.rude
        self.real = real_words(vocabulary)
        self.common = _frequent(self.counts, _COMMON_SHARE, _COMMON_SHARE_OF_LONGER)
        # The tail of the rude words is noisy, so guesses that rest on little use only the head.
        floor = sum(self.counts.values()) * _WELL_KNOWN_RUDE_SHARE
        self.well_known_rude = frozenset(word for word in self.rude if self.count(word) >= floor)
        self.rude_openings = frozenset(w[:end] for w in self.well_known_rude for end in range(1, len(w)))
        self._sorted = [*sorted(self.rude.union(self.counts)), "\U0010ffff"]

        # One bit a word, rude and frequent words lowest: fitting a mask is then a few ANDs.
        self._maskable = sorted(
            self.rude | self.common, key=lambda word: (word not in self.rude, -self.count(word), word)
        )
        self._with_letter: defaultdict[tuple[int, int, str], int] = defaultdict(int)
        for bit, word in enumerate(self._maskable):
            for position, letter in enumerate(word):
                self._with_letter[len(word), position, letter] |= 1 << bit

    def count(self, word: str) -> int:
        return self.counts.get(word, 0)

    def likeliest(self, words: Iterable[str]) -> str | None:
        # Rude words are the ones that people have a reason to disguise.
        return max(words, key=lambda w: (self.count(w) * (50 if w in self.rude else 1), w), default=None)

    def spellings(
        self, token: str, table: Readings, *, stretched: bool = False, widest: int = 1
    ) -> list[str]:
        """Known words that `token` spells, where a key of `table` is up to `widest` characters long."""
        if len(token) > LONGEST_WORD:
            return []
        words = self._sorted
        reached: list[list[str]] = [[""], *([] for _ in token)]
        for position, character in enumerate(token):
            if not (prefixes := reached[position]):
                continue
            prefixes = list(dict.fromkeys(prefixes))[:_BEAM]
            if stretched and position and character == token[position - 1]:
                reached[position + 1] += prefixes
            for end in range(position + 1, min(position + widest, len(token)) + 1):
                for letters in table.get(token[position:end], ()):
                    for prefix in prefixes:
                        longer = prefix + letters
                        if words[bisect_left(words, longer)].startswith(longer):
                            reached[end].append(longer)
        return [word for word in reached[-1] if word in self.counts or word in self.rude]

    def fit(self, pattern: Sequence[Sequence[str] | None]) -> str | None:
        """The most frequent rude word, or else common word, with these letters. None is any letter."""
        fitting = -1
        for position, letters in enumerate(pattern):
            if letters is not None:
                allowed = 0
                for letter in letters:
                    allowed |= self._with_letter.get((len(pattern), position, letter), 0)
                fitting &= allowed
        return self._maskable[(fitting & -fitting).bit_length() - 1] if fitting > 0 else None
