"""LEWIS's tags: what happens to each word, and where they sit among a text's tokens."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tactful_services.detox.methods.template import Edit
from tactful_services.detox.methods.words import editable_words
from tactful_services.runtime.tokens import Tokens
from tactful_services.text.spans import Span
from tactful_services.text.words import split_words

LABELS = ["keep", "delete", "replace", "insert"]  # "insert" keeps its word, and opens a gap before it
KEEP, DELETE, REPLACE, INSERT = range(len(LABELS))
WINDOW = 128


class Tagged(NamedTuple):
    ids: list[int]
    places: dict[Span, int]  # each editable word's first token; an empty span at the end has the last token


def tokenized(text: str, tokens: Tokens) -> Tagged:
    words = split_words(text)
    pieces = tokens.encode_words([word.of(text) for word in words])
    starts = dict(zip(words, accumulate(map(len, pieces), initial=len(tokens.prefix)), strict=False))
    ids = tokens.framed([token for piece in pieces for token in piece])
    places = {word: starts[word] for word in editable_words(text)}
    if places:
        end = max(places).end
        places[Span(end, end)] = len(ids) - 1
    return Tagged(ids, places)


def edits_from(tags: dict[Span, int]) -> list[Edit]:
    return [
        Edit(Span(word.start, word.start) if tag == INSERT else word, tag != DELETE)
        for word, tag in tags.items()
        if tag == INSERT or (tag != KEEP and word.start < word.end)
    ]


def chosen(probabilities: np.ndarray) -> int:
    """The edits share their odds, so a plain argmax would keep words that should more likely change."""
    return KEEP if probabilities[KEEP] >= 0.5 else DELETE + int(probabilities[DELETE:].argmax())
