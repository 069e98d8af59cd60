"""Cuts out the parts of a flagged text that need rewriting, each with a little context."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tactful.v1.detox_pb2 import Original
from tactful.v1.gateway_pb2 import Moderation
from tactful.v1.span_pb2 import Span
from tactful_gateway.moderation.facts import code_spans, says_something
from tactful_services.text.sentences import join_spans

# Enough context to judge a change by, and too little to hide a change of meaning in.
_PASSAGE_CHARACTERS = 120
_LONGEST_SENTENCE = 400
_PART_OF_A_SENTENCE = re.compile(r"\S.{0,240}\S*", re.DOTALL)


class Passage(NamedTuple):
    start: int
    end: int
    original: Original  # without the sentences that are nothing but abuse; its spans count from its start


def toxic_passages(text: str, verdict: Moderation) -> list[Passage]:
    """Sentences without a span are context, and stay as they are."""
    spans, code = list(verdict.spans), [Span(start=start, end=end) for start, end in code_spans(text)]
    whole = {(sentence.start, sentence.end) for sentence in verdict.sentences}
    words = [
        span for span in spans if (span.start, span.end) not in whole or text[span.start : span.end].isalnum()
    ]
    sentences = [part for sentence in verdict.sentences for part in _parts(text, sentence)]
    stretches = join_spans(sentences, _PASSAGE_CHARACTERS)
    if len(stretches) > 1 and stretches[-1].end - stretches[-1].start < _PASSAGE_CHARACTERS:
        stretches[-2:] = [stretches[-2]._replace(end=stretches[-1].end)]

    passages = []
    for start, end in stretches:
        if not _touching(spans, start, end):
            continue
        original, inside, rewritten = Original(), _touching(sentences, start, end), ""
        for before, sentence in zip([None, *inside], inside, strict=False):
            toxic, fixed = (_touching(found, sentence.start, sentence.end) for found in (words, code))
            if toxic and not fixed and not says_something(_without(text, sentence, toxic)):
                continue
            rewritten += text[before.end : sentence.start] if before and rewritten else ""
            is_clean = not _touching(spans, sentence.start, sentence.end)
            original.keep.extend(_moved([sentence] if is_clean else fixed, sentence, len(rewritten)))
            original.toxic.extend(_moved(toxic, sentence, len(rewritten)))
            rewritten += text[sentence.start : sentence.end]
        original.text = rewritten
        passages.append(Passage(start, end, original))
    return passages


def _parts(text: str, sentence: Span) -> Iterator[Span]:
    if sentence.end - sentence.start <= _LONGEST_SENTENCE:
        yield sentence
        return
    for part in _PART_OF_A_SENTENCE.finditer(text, sentence.start, sentence.end):
        yield Span(start=part.start(), end=part.end())


def _touching(spans: Sequence[Span], start: int, end: int) -> Sequence[Span]:
    first = bisect_right(spans, start, key=lambda span: span.end)
    return spans[first : bisect_left(spans, end, key=lambda span: span.start)]


def _without(text: str, sentence: Span, spans: Sequence[Span]) -> str:
    starts, ends = (
        [sentence.start, *(span.end for span in spans)],
        [*(span.start for span in spans), sentence.end],
    )
    return " ".join(text[start:end] for start, end in zip(starts, ends, strict=True))


def _moved(spans: Sequence[Span], sentence: Span, place: int) -> list[Span]:
    """The spans' parts within the sentence, once that starts at `place`."""
    shift = place - sentence.start
    return [
        Span(
            start=max(span.start, sentence.start) + shift,
            end=min(span.end, sentence.end) + shift,
            score=span.score,
        )
        for span in spans
    ]


def reassembled(text: str, passages: Sequence[Passage], rewrites: Sequence[str]) -> str:
    parts: list[str] = []
    position = 0
    for passage, rewrite in zip(passages, rewrites, strict=True):
        parts += text[position : passage.start], rewrite
        position = passage.end
    return "".join(parts) + text[position:]
