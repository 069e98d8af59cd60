"""Splits text into the units that an edit may keep, drop or replace."""

import regex

from tactful_services.text.spans import Span

LINK = r"(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)\"'»]"
_EMAIL = r"[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64})+"
_MENTION = r"@\w+"
_NUMBER = r"\d+(?:[.,:/-]\d+)*(?!\w)"
_LITERAL = regex.compile(f"{LINK}|{_EMAIL}|{_MENTION}|{_NUMBER}")
_NEGATION = regex.compile(r"не|нет|нельзя|not|no|never|cannot|\w+n't|(?:do|does|did|is|are|was|ca|wo|ai)nt")
_WORD = regex.compile(rf"{_LITERAL.pattern}|\w+(?:(?:['’-]|\*+)\w+)*\**|[.!?…]+|(?=\S)\X")


def split_words(text: str) -> list[Span]:
    """Words, punctuation marks and emoji. A link, an address, a mention or a number is one unit."""
    return [Span(*match.span()) for match in _WORD.finditer(text)]


def is_literal(word: str) -> bool:
    """Whether a unit is a link, an address, a mention or a number, which no rewrite may change."""
    return _LITERAL.fullmatch(word) is not None


def is_negation(folded_word: str) -> bool:
    return _NEGATION.fullmatch(folded_word) is not None


def has_content(text: str) -> bool:
    return any(character.isalnum() for character in text)
