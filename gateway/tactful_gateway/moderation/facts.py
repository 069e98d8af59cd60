"""What a rewrite must keep, which a similarity score is too coarse to see."""

import re
from collections import Counter

from tactful_services.text.alignment import fold
from tactful_services.text.words import is_literal, is_negation, split_words

_CODE = re.compile(r"```.+?```|`[^`\n]+`", re.DOTALL)
# An insult with the insult taken out leaves only these.
_FUNCTION_WORDS = frozenset(
    """a an the you your you're youre u ur are is am be he she it they we i he's she's this that these
    those what such so and or but of to oh hey go just all one little piece total complete real
    ты вы он она они оно мы я сам сама сами это эта этот эти вот ну и а но да же ж то ли бы вон там тут
    какой какая какие такой такая такие все просто еще на в к с из у за иди идите пошел пошла пошли""".split()
)


def _words(text: str) -> list[str]:
    return [span.of(text) for span in split_words(text)]


def code_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _CODE.finditer(text)]


def says_something(text: str) -> bool:
    return any(word[0].isalnum() and fold(word) not in _FUNCTION_WORDS for word in _words(text))


def keeps_facts(source: str, rewrite: str) -> bool:
    """Links, addresses, mentions, numbers and code are the same, and no negation is lost."""
    before, after = _words(source), _words(rewrite)
    if Counter(filter(is_literal, before)) != Counter(filter(is_literal, after)):
        return False
    return _CODE.findall(source) == _CODE.findall(rewrite) and _negations(after) >= _negations(before)


def _negations(words: list[str]) -> int:
    return sum(is_negation(fold(word)) for word in words)
