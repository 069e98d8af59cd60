"""How the detector sees a text, in training and in serving: in passages, without its formatting."""

import unicodedata
from typing import NamedTuple

import regex

from tactful_services.text.markdown import strip_markdown
from tactful_services.text.sentences import join_spans, split_sentences
from tactful_services.text.spans import Span
from tactful_services.text.words import LINK

HUMAN = "human"
MACHINE = "machine"  # by a generator that has no name
_PASSAGE_CHARACTERS = 500
_PART_OF_A_SENTENCE = regex.compile(r"\S.{0,500}\S{0,100}", regex.DOTALL)
_DROPPED = regex.compile(rf"{LINK}|\p{{Cf}}+")
# Editors and keyboards choose these, not authors.
_TYPOGRAPHY = str.maketrans("«»“”„‘’–—−ёЁ", '"""""\'\'---еЕ')


class Passage(NamedTuple):
    span: Span
    plain: str


def plain_text(text: str) -> str:
    """Markdown gives a chatbot away only until someone pastes its answer as plain text."""
    text = _DROPPED.sub("", strip_markdown(unicodedata.normalize("NFKC", text).replace("``", '"')))
    return " ".join(text.replace("''", '"').translate(_TYPOGRAPHY).split())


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
