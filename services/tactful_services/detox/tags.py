"""The tagger's view of a text: its words, their tokens, and one tag for each word."""

from typing import NamedTuple

from tactful_services.runtime.tokens import Tokens
from tactful_services.text.alignment import fold
from tactful_services.text.spans import Span
from tactful_services.text.words import split_words

# Every later tag is a replacement, and its label is the replacing words.
KEEP, DELETE = 0, 1
FIXED_LABELS = ["<keep>", "<delete>"]


class Tokenized(NamedTuple):
    words: list[Span]
    ids: list[int]
    owners: list[int]  # for each token, the index of its word


def tokenize(text: str, tokens: Tokens) -> Tokenized:
    words = split_words(text)
    pieces = tokens.encode_words([fold(word.of(text)) for word in words])
    owners = [index for index, ids in enumerate(pieces) for _ in ids]
    return Tokenized(words, [token for ids in pieces for token in ids], owners)
