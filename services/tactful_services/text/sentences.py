"""Sentence boundaries for chat text, where capitals cannot be relied on."""

from collections.abc import Iterable

import regex

from tactful_services.text.spans import HasOffsets, Span

_ABBREVIATION = r"\b(?i:\p{L}|mrs?|ms|dr|prof|st|vs|ул|им|см|стр|тыс|руб|напр)|^\d{1,2}"
BOUNDARY = regex.compile(
    rf"(?<![.!?…])(?:(?<!{_ABBREVIATION})\.|\.[.!?…]|[!?…])[.!?…]*+[\"'»”)]*+(?=\s)|\n",
    regex.MULTILINE,
)


def split_sentences(text: str) -> list[Span]:
    """Sentences in order, without the white space around them. Together they hold all other characters."""
    sentences = []
    start = 0
    for end in [*(match.end() for match in BOUNDARY.finditer(text)), len(text)]:
        piece = text[start:end]
        if stripped := piece.strip():
            first = end - len(piece.lstrip())
            sentences.append(Span(first, first + len(stripped)))
        start = end
    return sentences


def join_spans(sentences: Iterable[HasOffsets], size: int) -> list[Span]:
    """Runs of whole sentences, each closed as soon as it holds `size` characters."""
    passages: list[Span] = []
    for sentence in sentences:
        is_open = passages and passages[-1].end - passages[-1].start < size
        passages.append(Span(passages.pop().start if is_open else sentence.start, sentence.end))
    return passages


def split_passages(text: str, size: int) -> list[Span]:
    return join_spans(split_sentences(text), size)
