"""Strips decoration from characters, and remembers where each one came from."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

_PICTURE = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}]"
_VARIANT = r"[\p{Emoji_Modifier}\ufe0e\ufe0f]"
EMOJI = rf"\p{{Regional_Indicator}}{{2}}|{_PICTURE}{_VARIANT}*+(?:\u200d{_PICTURE}{_VARIANT}*+){{0,6}}"

_CLUSTER = regex.compile(rf"(?P<emoji>{EMOJI})|(?s:.)\p{{M}}*+")
_DROP_VARIANTS = regex.compile(rf"(?<=.){_VARIANT}")
_UNDECORATED = re.compile(r"[!-~а-яА-ЯёЁ«»—–]*")
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}\p{Cs}\p{M}\u2800]")
_NEEDS_ITS_MARKS = regex.compile(r"(?![\p{Latin}\p{Cyrillic}\p{Greek}\p{Common}])\p{L}")
# Letters with strokes and hooks, small capitals and boxed letters have no decomposition, only a telling name.
_LATIN_NAME = re.compile(
    r"(?:LATIN|INDICATOR SYMBOL)\b.* (?:LETTER|CAPITAL|DOTLESS|SCRIPT) ([A-Z])(?: WITH .*)?$"
)
_EXCEPTIONS = {"’": "'", "ʼ": "'", "…": ".", "∗": "*"} | {character: character for character in "йЙїЇўЎ№™"}


class Folded(NamedTuple):
    """Character i of `text` stands for `starts[i]:ends[i]` of the original. Case is kept."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]


def lower(text: str) -> str:
    """Lower case with ё folded, always of the same length: "İ" alone would grow."""
    return text.replace("İ", "i").lower().replace("ё", "е")


def fold(text: str) -> Folded:
    """Drops accents, invisible characters and skin tones; turns styled letters into ordinary ones."""
    if _UNDECORATED.fullmatch(text):
        return Folded(text, range(len(text)), range(1, len(text) + 1))
    pieces: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for match in _CLUSTER.finditer(text):
        cluster = match[0]
        piece = _fold_character(cluster[0])
        if match.lastgroup == "emoji":
            if not piece.isalpha() or "\U0001f1e6" <= cluster[0] <= "\U0001f1ff" or len(piece) > 1:
                piece = _DROP_VARIANTS.sub("", cluster)
        elif len(cluster) > 1:
            if _NEEDS_ITS_MARKS.match(cluster):
                piece = cluster
            elif cluster in ("и\u0306", "И\u0306"):
                piece = unicodedata.normalize("NFC", cluster)
        pieces.append(piece)
        starts += [match.start()] * len(piece)
        ends += [match.end()] * len(piece)
    return Folded("".join(pieces), starts, ends)


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    if character in _EXCEPTIONS:
        return _EXCEPTIONS[character]
    if _INVISIBLE.match(character):
        return ""
    if _NEEDS_ITS_MARKS.match(character):
        return character
    bare = _INVISIBLE.sub("", unicodedata.normalize("NFKD", character))
    if bare.isalnum() and len(bare) <= 3 and bare != character:
        return "".join(map(_fold_character, bare))
    if bare.isascii() and len(bare) == 1 and not bare.isspace():
        return bare
    if named := _LATIN_NAME.search(unicodedata.name(character, "")):
        return named[1] if character.isupper() else named[1].lower()
    return character
