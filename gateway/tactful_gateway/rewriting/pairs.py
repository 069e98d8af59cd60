"""Which pairs are worth training on."""

from collections.abc import Sequence
from typing import NamedTuple

from tactful_gateway.rewriting.retrieval import vectors_of
from tactful_gateway.scoring.comparing import compare
from tactful_gateway.services import Services
from tactful_services.text.alignment import content_words, fold

Pairs = Sequence[tuple[str, str]]
_COSINES = (0.6, 0.99)
_ROUGES = (0.1, 0.8)


class Floors(NamedTuple):
    sta: float
    sim: float
    fl: float


async def reach_floors(services: Services, pairs: Pairs, floors: Floors) -> list[bool]:
    return [
        item.scores.sta >= floors.sta and item.scores.sim >= floors.sim and item.scores.fl >= floors.fl
        for item in await compare(services, pairs)
    ]


async def are_paraphrases(services: Services, pairs: Pairs) -> list[bool]:
    """Close in meaning but not in wording, and no longer than the source."""
    worded = [
        pair for pair in pairs if len(pair[1]) <= len(pair[0]) and _ROUGES[0] <= rouge_l(*pair) <= _ROUGES[1]
    ]
    vectors = await vectors_of(services, [text for pair in worded for text in pair])
    close = {
        pair
        for pair, source, rewrite in zip(worded, vectors[::2], vectors[1::2], strict=True)
        if _COSINES[0] <= source @ rewrite <= _COSINES[1]
    }
    return [pair in close for pair in pairs]


def rouge_l(source: str, rewrite: str) -> float:
    """The F1 of the longest common subsequence of words, in any script."""
    first, second = ([fold(word.of(text)) for word in content_words(text)] for text in (source, rewrite))
    places: dict[str, int] = {}
    for index, word in enumerate(first):
        places[word] = places.get(word, 0) | 1 << index
    # Hyyrö's method: a row of the usual table as the bits of one number, where each 0 is a match.
    row = full = (1 << len(first)) - 1
    for word in second:
        matches = row & places.get(word, 0)
        row = ((row + matches) | (row - matches)) & full
    return 2 * (len(first) - row.bit_count()) / (len(first) + len(second) or 1)
