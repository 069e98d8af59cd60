"""Cuts out the parts of a flagged text that need rewriting, each with a little context."""

from bisect import bisect_left
from typing import NamedTuple

from tactful.v1.detox_pb2 import Original
from tactful.v1.gateway_pb2 import Moderation
from tactful.v1.span_pb2 import Span
from tactful_services.text.sentences import join_spans

# Enough context to judge a deleted sentence by, and too little to hide a change of meaning in.
_PASSAGE_CHARACTERS = 120


class Passage(NamedTuple):
    start: int
    end: int
    original: Original  # its spans count from the passage's start


def toxic_passages(text: str, verdict: Moderation) -> list[Passage]:
    """Sentences without a span are context, and stay as they are."""
    spans, sentences = list(verdict.spans), list(verdict.sentences)
    passages = []
    for start, end in join_spans(sentences, _PASSAGE_CHARACTERS):
        if marked := _starting_within(spans, start, end):
            inside = _starting_within(sentences, start, end)
            whole = {(sentence.start, sentence.end) for sentence in inside}
            keep = [item for item in inside if not _starting_within(marked, item.start, item.end)]
            words = [
                span
                for span in marked
                if (span.start, span.end) not in whole or text[span.start : span.end].isalnum()
            ]
            original = Original(
                text=text[start:end], keep=_shifted(keep, start), toxic=_shifted(words, start)
            )
            passages.append(Passage(start, end, original))
    return passages


def _starting_within(spans: list[Span], start: int, end: int) -> list[Span]:
    first, last = (bisect_left(spans, place, key=lambda span: span.start) for place in (start, end))
    return spans[first:last]


def _shifted(spans: list[Span], origin: int) -> list[Span]:
    return [Span(start=span.start - origin, end=span.end - origin, score=span.score) for span in spans]


def reassembled(text: str, passages: list[Passage], rewrites: list[str]) -> str:
    parts, position = [], 0
    for passage, rewrite in zip(passages, rewrites, strict=True):
        parts += text[position : passage.start], rewrite
        position = passage.end
    return "".join(parts) + text[position:]
