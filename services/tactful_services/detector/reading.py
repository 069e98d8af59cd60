"""How the detector sees a text, in training and in serving: in passages, without its formatting."""

from typing import NamedTuple

import regex

from tactful_services.text.markdown import strip_markdown
from tactful_services.text.sentences import join_spans, split_sentences
from tactful_services.text.spans import Span
from tactful_services.text.words import LINK

_PASSAGE_CHARACTERS = 500
_PART_OF_A_SENTENCE = regex.compile(r"\S.{0,500}\S{0,100}", regex.DOTALL)
_LINK = regex.compile(LINK)
_INVISIBLE = regex.compile(r"\p{Cf}+")


class Passage(NamedTuple):
    span: Span
    plain: str


def plain_text(text: str) -> str:
    """Markdown gives a chatbot away only until someone pastes its answer as plain text."""
    return " ".join(_LINK.sub("URL", strip_markdown(_INVISIBLE.sub("", text))).split())


def read_passages(text: str, size: int = _PASSAGE_CHARACTERS) -> list[Passage]:
    """Every sentence is in one, unless its whole passage is formatting."""
    parts = (
        Span(*part.span())
        for span in split_sentences(text)
        for part in _PART_OF_A_SENTENCE.finditer(text, *span)
    )
    spans = join_spans(parts, size)
    if len(spans) > 1 and spans[-1].end - spans[-1].start < size / 2:
        spans[-2:] = [Span(spans[-2].start, spans[-1].end)]
    return [Passage(span, plain) for span in spans if (plain := plain_text(span.of(text)))]
