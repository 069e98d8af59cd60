"""A policy's allow and deny lists, matched on words as they read through any disguise."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tactful_services.text.disguises import Reader, Word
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

    def find(self, words: Sequence[Word]) -> Iterator[Sequence[Word]]:
        if not self._phrases and not self._stems:
            return
        words = _without_marks(words)
        plain = tuple(word.plain for word in words)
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
