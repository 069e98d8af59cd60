"""From scored edits to several distinct rewrites: a beam search from left to right."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from tactful_services.detox.options import Option, Sentence

# What it costs to keep a doubted word, in the ranker's units. The first gives the rewriter's own answer.
# The others are more timid or bolder, so that some candidate is likely to pass the gateway's checks.
_KEEPING_COSTS = (1.5, -4.0, 6.0, 24.0)
_TOXIC_WORD_COST = 12.0


class Revision(NamedTuple):
    edits: dict[int, str]  # by the word's index; "" deletes
    score: float


class _Path(NamedTuple):
    rank: float  # under the search's own cost of keeping
    score: float  # under the first cost, so that all searches compare
    taken: Any  # a linked list of options: long texts share their beginnings


def revisions(
    sentence: Sentence, options: Sequence[Option], gains: Sequence[float], width: int
) -> Iterator[Revision]:
    """The best under each cost of keeping, then the second best under each, and so on."""
    starting: dict[int, list[tuple[Option, float]]] = defaultdict(list)
    for option, gain in zip(options, gains, strict=True):
        starting[option.first].append((option, option.worth(gain)))
    beams = [_search(sentence, starting, cost, width) for cost in _KEEPING_COSTS[:width]]
    for place in range(len(beams[0])):
        for beam in beams:
            yield Revision(_edits(beam[place].taken), beam[place].score)


def _search(
    sentence: Sentence, starting: dict[int, list[tuple[Option, float]]], cost: float, width: int
) -> list[_Path]:
    arriving: dict[int, list[_Path]] = defaultdict(list, {0: [_Path(0.0, 0.0, None)]})
    for index, (opinion, suspicion) in enumerate(zip(sentence.opinions, sentence.suspicion, strict=True)):
        toxic = _TOXIC_WORD_COST * opinion.toxic**2
        for rank, score, taken in _best(arriving.pop(index), width):
            kept = rank - cost * suspicion - toxic, score - _KEEPING_COSTS[0] * suspicion - toxic
            arriving[index + 1].append(_Path(*kept, taken))
            for option, gain in starting.get(index, ()):
                arriving[option.last].append(_Path(rank + gain, score + gain, (option, taken)))
    return _best(arriving[len(sentence.words)], width)


def _best(paths: Sequence[_Path], width: int) -> list[_Path]:
    return heapq.nlargest(width, paths, key=lambda path: path.rank)


def _edits(taken: Any) -> dict[int, str]:
    edits: dict[int, str] = {}
    while taken:
        option, taken = taken
        edits |= option.edits()
    return edits
