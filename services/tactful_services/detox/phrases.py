"""What people turned each phrase into: the rewriter's memory of its training pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tactful_services.detox import morphology
from tactful_services.text.alignment import changes, content_words, fold

LONGEST_PHRASE = 4
_LONGEST_REPLACEMENT = 3
_REPLACEMENTS_PER_PHRASE = 6
# A phrase's key is its words. A single word has two more keys, which reach forms that were never seen.
_LEMMA, _ROOT = "lemma:", "root:"
_ROOT_LETTERS = 5


class Recollection(NamedTuple):
    into: str  # empty for a deletion
    times: float
    seen: float  # how often the phrase occurred
    changed: float  # how often it did not survive


@dataclass(frozen=True)
class Phrases:
    """Each key has how often it was seen, how often changed, and how often into what."""

    table: Mapping[str, tuple[float, float, Mapping[str, float]]]

    def exact(self, words: Sequence[str]) -> list[Recollection]:
        return self._recall(" ".join(words))

    def by_lemma(self, word: str) -> list[Recollection]:
        """Replacements of the word's other forms, inflected to agree as the word does."""
        return self._inflected(_LEMMA + morphology.lemma(word), word)

    def by_root(self, word: str) -> list[Recollection]:
        """The same for words of the same part of speech that begin alike, such as misspellings."""
        return self._inflected(_root_key(word), word)

    def _inflected(self, key: str, word: str) -> list[Recollection]:
        found = self._recall(key)
        return [
            item._replace(into=into)
            for item in found
            if (into := morphology.agree(item.into, word)) is not None
        ]

    def _recall(self, key: str) -> list[Recollection]:
        seen, changed, replacements = self.table.get(key, (0, 0, {}))
        return [Recollection(into, times, seen, changed) for into, times in replacements.items()]


def learn_phrases(pairs: Sequence[tuple[str, Sequence[str]]]) -> Phrases:
    """The rewrites of one source share one vote."""
    into: dict[str, Counter[str]] = defaultdict(Counter)
    changed: Counter[str] = Counter()
    sources = []
    for source, rewrites in pairs:
        spans = content_words(source)
        words, place = [fold(span.of(source)) for span in spans], {span: i for i, span in enumerate(spans)}
        sources.append(words)
        vote = 1 / len(rewrites)
        for change in (change for rewrite in rewrites for change in changes(source, [rewrite])):
            first, last = place[change.words[0]], place[change.words[-1]] + 1
            for key in _keys(words[first:last]):
                changed[key] += vote  # type: ignore[assignment]
            for key, replacement in _lessons(words, first, last, change.into):
                into[key][replacement] += vote  # type: ignore[assignment]
    seen = Counter(key for words in sources for key in _keys(words) if key in into)
    return Phrases(
        {
            key: (seen[key], round(changed[key], 2), _commonest(counts))
            for key, counts in into.items()
            if " " not in key or counts.total() > 1
        }
    )


def _commonest(counts: Counter[str]) -> dict[str, float]:
    return {into: round(times, 2) for into, times in counts.most_common(_REPLACEMENTS_PER_PHRASE)}


def _root_key(word: str) -> str:
    return f"{_ROOT}{morphology.part_of_speech(word)}:{word[:_ROOT_LETTERS]}"


def _keys(words: Sequence[str]) -> Iterator[str]:
    for first, word in enumerate(words):
        yield from (_LEMMA + morphology.lemma(word), _root_key(word))
        for last in range(first + 1, min(first + LONGEST_PHRASE, len(words)) + 1):
            yield " ".join(words[first:last])


def _lessons(words: Sequence[str], first: int, last: int, into: Sequence[str]) -> Iterable[tuple[str, str]]:
    """What one change teaches. Longer ones are reformulations, which fit no other sentence."""
    size = last - first
    if size > LONGEST_PHRASE or len(into) > _LONGEST_REPLACEMENT:
        return
    yield " ".join(words[first:last]), " ".join(into)
    if size == 1 or len(into) in (0, size):
        singles = [" ".join(into)] if size == 1 else into or [""] * size
        for word, replacement in zip(words[first:last], singles, strict=True):
            if size > 1:
                yield word, replacement
            for key in (_LEMMA + morphology.lemma(word), _root_key(word)):
                yield key, morphology.dictionary_form(replacement, word)
