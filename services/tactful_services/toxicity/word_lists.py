"""A policy's allow and deny lists, matched on words as they read through any disguise."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tactful_services.text.disguises import Reader, Word
from tactful_services.text.spelling import possible_spellings
from tactful_services.text.words import has_content


class WordList:
    """An entry is a word or a phrase. A star at its end stands for any ending."""

    def __init__(self, entries: Iterable[str], reader: Reader) -> None:
        self._phrases: dict[int, set[tuple[str, ...]]] = defaultdict(set)
        self._stems: dict[int, set[tuple[str, ...]]] = defaultdict(set)
        for entry in entries:
            if phrase := tuple(word.plain for word in _without_marks(reader.read(entry.rstrip("*")))):
                (self._stems if entry.endswith("*") else self._phrases)[len(phrase)].add(phrase)
        self._stem_lengths = {len(stem[-1]) for stems in self._stems.values() for stem in stems}
        entries_read = [*self._phrases.values(), *self._stems.values()]
        self._words = {word for phrases in entries_read for phrase in phrases for word in phrase}

    def _as_listed(self, word: str) -> str:
        """The reader sees only through disguises of words that it knows, and a list may hold others."""
        if word.isalpha() or word.isdigit() or word in self._words:
            return word
        lengths = [len(word), *self._stem_lengths]
        return next((x for x in possible_spellings(word) if any(x[:n] in self._words for n in lengths)), word)

    def find(self, words: Sequence[Word]) -> Iterator[Sequence[Word]]:
        if not self._phrases and not self._stems:
            return
        words = _without_marks(words)
        plain = tuple(self._as_listed(word.plain) for word in words)
        for size in self._phrases.keys() | self._stems.keys():
            phrases, stems = self._phrases.get(size, ()), self._stems.get(size, ())
            for start in range(len(words) - size + 1):
                phrase = plain[start : start + size]
                if phrase in phrases or any(
                    (*phrase[:-1], phrase[-1][:n]) in stems for n in self._stem_lengths
                ):
                    yield words[start : start + size]


def _without_marks(words: Sequence[Word]) -> list[Word]:
    """Punctuation between two words does not break a phrase. Emoji count as words."""
    return [word for word in words if has_content(word.plain) or word.plain > "\u2100"]
