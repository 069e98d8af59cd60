"""What the methods share as runtime models: a long text is rewritten passage by passage."""

import abc
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from tactful.v1.detox_pb2 import Proposal
from tactful.v1.model_pb2 import ModelInfo
from tactful_services.runtime.model import Plan
from tactful_services.text.sentences import split_sentences
from tactful_services.text.spans import Span
from tactful_services.text.words import has_content

# The training pairs are a sentence or three, and models lose the thread of much more.
PASSAGE_TOKENS = 96
_LONGEST_PASSAGE = 2000  # in characters: spares the tokenizer texts that cannot fit
_LINE = regex.compile(r"\S(?:[^\n]*\S)?")
_RUN = regex.compile(r"\S+")


class Order(NamedTuple):
    text: str
    candidates: int
    dropped: threading.Event


@dataclass(frozen=True)
class Passage:
    text: str
    order: Order
    cost: int

    def __len__(self) -> int:
        return self.cost


def _fitting(text: str, start: int, fits: Callable[[str], bool]) -> Iterator[Span]:
    """Halves a text until its pieces fit: between sentences, or else words, or else anywhere."""
    if len(text) == 1 or (len(text) <= _LONGEST_PASSAGE and fits(text)):
        yield Span(start, start + len(text))
        return
    middle = len(text) // 2
    units = split_sentences(text)
    if len(units) < 2:
        units = [Span(*match.span()) for match in _RUN.finditer(text)]
    if len(units) < 2:
        units = [Span(0, middle), Span(middle, len(text))]
    cut = min(range(1, len(units)), key=lambda index: abs(units[index].start - middle))
    yield from _fitting(text[: units[cut - 1].end], start, fits)
    yield from _fitting(text[units[cut].start :], start + units[cut].start, fits)


def nth(options: Sequence[str], rank: int) -> str:
    return options[min(rank, len(options) - 1)]


class PassageMethod(abc.ABC):
    info: ModelInfo

    @abc.abstractmethod
    def fits(self, text: str) -> bool: ...

    @abc.abstractmethod
    def cost(self, text: str, candidates: int) -> int:
        """In tokens, for the batch's budget."""

    @abc.abstractmethod
    def run(self, pieces: Sequence[Passage]) -> list[list[str]]:
        """Rewrites of each passage, the best first. None if its order was dropped."""

    def plan(self, order: Order) -> Plan:
        text = order.text
        spans = [
            span
            for line in _LINE.finditer(text)
            for span in _fitting(line[0], line.start(), self.fits)
            if has_content(span.of(text))
        ]

        def finish(rewrites: list[list[str]]) -> Proposal:
            if order.dropped.is_set():
                return Proposal()
            between = [text[a.end : b.start] for a, b in zip([Span(0, 0), *spans], spans, strict=False)]
            rest = text[spans[-1].end :] if spans else text
            candidates = (
                "".join(gap + nth(options, rank) for gap, options in zip(between, rewrites, strict=True))
                + rest
                for rank in range(order.candidates)
            )
            return Proposal(candidates=dict.fromkeys(candidates))

        return Plan(
            [Passage(span.of(text), order, self.cost(span.of(text), order.candidates)) for span in spans],
            finish,
        )
