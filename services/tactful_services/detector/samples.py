"""Training texts as passages and crops, so that a model cannot learn a document's length."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tactful.results import HUMAN
from tactful_services.detector.reading import read_passages

_CROP_WORDS = (12, 90)


class Document(NamedTuple):
    text: str
    author: str
    origin: str  # its file
    story: str = ""  # texts that retell one story stay on one side of the split


class Sample(NamedTuple):
    text: str
    author: str
    weight: float


def samples_of(documents: Sequence[Document], crops: int, seed: int) -> list[Sample]:
    """Each passage, and `crops` crops for each. Within a file, people and machines weigh the same."""
    rng = random.Random(seed)
    found = [(text, document) for document in documents for text in _stretches(document.text, crops, rng)]
    sides = Counter((document.origin, document.author == HUMAN) for _, document in found)

    def weight(document: Document) -> float:
        own, other = (sides[document.origin, (document.author == HUMAN) == same] for same in (True, False))
        return (own + other) / (2 * own) if other else 1.0

    return [Sample(text, document.author, weight(document)) for text, document in found]


def _stretches(text: str, crops: int, rng: random.Random) -> Iterator[str]:
    passages = [passage.plain for passage in read_passages(text)]
    yield from passages
    words = " ".join(passages).split()
    for _ in range(crops * len(passages) if len(words) > 3 * _CROP_WORDS[0] else 0):
        yield crop(words, rng.randint(*_CROP_WORDS), rng)


def crop(words: Sequence[str], size: int, rng: random.Random) -> str:
    start = rng.randint(0, max(0, len(words) - size))
    return " ".join(words[start : start + size])
