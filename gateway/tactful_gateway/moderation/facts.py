"""What a rewrite must keep, which a similarity score is too coarse to see."""

from collections import Counter

import regex

from tactful_services.text.alignment import fold
from tactful_services.text.words import is_literal, split_words

_NEGATION = regex.compile(r"не|нет|нельзя|not|no|never|cannot|\w+n't|(?:do|does|did|is|are|was|ca|wo|ai)nt")
# An insult with the insult taken out leaves only these.
_FUNCTION_WORDS = frozenset(
    """a an the you your you're youre u ur are is am be he she it they we i he's she's this that these
    those what such so and or but of to oh hey go just all one little piece total complete real
    ты вы он она они оно мы я сам сама сами это эта этот эти вот ну и а но да же ж то ли бы вон там тут
    какой какая какие такой такая такие все просто еще на в к с из у за иди идите пошел пошла пошли""".split()
)


def _words(text: str) -> list[str]:
    return [span.of(text) for span in split_words(text)]


def says_something(text: str) -> bool:
    return any(word[0].isalnum() and fold(word) not in _FUNCTION_WORDS for word in _words(text))


def keeps_facts(source: str, rewrite: str) -> bool:
    """Links, addresses, mentions and numbers are the same, and no negation is lost."""
    before, after = _words(source), _words(rewrite)
    if Counter(filter(is_literal, before)) != Counter(filter(is_literal, after)):
        return False
    return _negations(after) >= _negations(before)


def _negations(words: list[str]) -> int:
    return sum(_NEGATION.fullmatch(fold(word)) is not None for word in words)
