"""Which words of a source a rewrite changed, and into what."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from tactful_services.text.spans import Span
from tactful_services.text.words import has_content, split_words


class Change(NamedTuple):
    words: list[Span]  # in the source
    into: list[str]  # lower case; empty for a deletion


def fold(word: str) -> str:
    return word.lower().replace("ё", "е").replace("’", "'")


def changes(source: str, rewrites: Sequence[str]) -> list[Change]:
    """The changes of the rewrite closest to the source, leaving out insertions and punctuation."""
    spans = content_words(source)
    before = [fold(span.of(source)) for span in spans]
    versions = [[fold(span.of(rewrite)) for span in content_words(rewrite)] for rewrite in rewrites]
    matchers = [(SequenceMatcher(None, before, after, autojunk=False), after) for after in versions]
    matcher, after = max(matchers, key=lambda pair: (pair[1] != before, pair[0].ratio()))
    return [
        Change(spans[first:last], after[new_first:new_last])
        for operation, first, last, new_first, new_last in matcher.get_opcodes()
        if operation in ("replace", "delete")
    ]


def content_words(text: str) -> list[Span]:
    return [span for span in split_words(text) if has_content(span.of(text))]
