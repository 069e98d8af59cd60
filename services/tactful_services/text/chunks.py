"""Reads a stretch of text between two spaces, with no regard to its neighbours."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import regex

from tactful_services.text.glue import Ungluer, is_pointed
from tactful_services.text.letters import EMOJI, fold, lower
from tactful_services.text.lexicon import LONGEST_WORD, Lexicon
from tactful_services.text.spelling import respell, unmask

LINK = "<link>"
MENTION = "@user"

# Brackets, quotes and Markdown end a link, so that it cannot swallow the word after it.
_IN_LINK = r"[^<>()\[\]`\"*«»\p{Extended_Pictographic}]"
_SYMBOL = r"[*#%@$&?!|€£¢¡+^~']"
_ITEM = regex.compile(
    rf"(?P<link>(?i:https?://|www\.)(?:{_IN_LINK}|\({_IN_LINK}{{1,64}}\))*[\p{{L}}\d/=)]"
    r"|(?<![\w.+-])[\w.+-]{1,64}+@(?:[a-z\d-]{1,63}+\.){1,4}(?:com|org|net|edu|gov|info|[a-z]{2})\b)"
    r"|(?P<number>\d++(?:[.,:/-]\d++){1,8}(?!\w))"
    rf"|(?P<token>(?:(?<!{_SYMBOL}){_SYMBOL}++)?[\p{{L}}\p{{N}}](?:[\p{{L}}\p{{N}}\p{{M}}_]|{_SYMBOL})*+)"
    rf"|{EMOJI}|(?P<mark>(?s:.))(?P=mark)*+"
)
_PART = regex.compile(
    r"(?P<name>[\p{L}\p{N}][\p{L}\p{N}\p{M}]*+(?:_++[\p{L}\p{N}\p{M}]++|'(?!(?i:s|d|ll|re|ve)\b)\p{L}++)*+)"
    r"|(?P<mark>.)(?P=mark)*+"
)
_CAMEL_PART = regex.compile(r"\p{Lu}++(?!\p{Ll})|\p{Lu}+(?=\p{Lu}\p{Ll})|\p{Lu}?\p{Ll}++|\d++")
_SNAKE_PART = re.compile(r"[^_]+")
_BETWEEN_SYMBOLS = re.compile(r"[^\W_]+")
_CLITIC = re.compile(r"'s$")
_SYMBOLS = "*#%@$&?!|€£¢¡+^~'_"


class Word(NamedTuple):
    """A word, a mark or an emoji. The offsets are code points of the original text."""

    start: int
    end: int
    plain: str


class ChunkReader:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._ungluer = Ungluer(lexicon)

    def read(self, chunk: str, has_emphasis: bool) -> tuple[Word, ...]:
        """`has_emphasis` says that stars at the edge of a word may be Markdown rather than masks."""
        text, starts, ends = fold(chunk)
        words: list[Word] = []
        for start, end, plain in self._items(text, has_emphasis):
            if words and starts[start] < words[-1].end:  # One character, such as "ﬁ", folded to several.
                words[-1] = Word(words[-1].start, ends[end - 1], words[-1].plain + plain)
            else:
                words.append(Word(starts[start], ends[end - 1], plain))
        return tuple(words)

    def _items(self, text: str, has_emphasis: bool) -> Iterator[Word]:
        if text.isalpha():
            yield from self._name(text, 0)
            return
        for match in _ITEM.finditer(text):
            if match.lastgroup == "token":
                yield from self._token(match[0], match.start(), has_emphasis)
            else:
                plain = LINK if match.lastgroup == "link" else match["mark"] or match[0]
                yield Word(match.start(), match.end(), lower(plain))

    def _token(self, token: str, offset: int, has_emphasis: bool) -> Iterator[Word]:
        """Letters and symbols: one disguised word with marks around it, or else several words."""
        if token.isalnum():
            yield from self._name(token, offset)
        elif word := self._word_with_symbols(token, has_emphasis):
            yield from self._parts(token[: word.start], offset)
            yield Word(offset + word.start, offset + word.end, word.plain)
            yield from self._parts(token[word.end :], offset + word.end)
        else:
            yield from self._parts(token, offset)

    def _word_with_symbols(self, token: str, has_emphasis: bool) -> Word | None:
        lexicon = self._lexicon
        start, end = len(token) - len(token.lstrip(_SYMBOLS)), len(token.rstrip(_SYMBOLS))
        if clitic := _CLITIC.search(token, start, end):
            token, end = token[: clitic.start()], len(token[: clitic.start()].rstrip(_SYMBOLS))
        core = lower(token[start:end])
        # Symbols at the edges are punctuation, unless they complete a rude word: "$hit", "a$$", "f***".
        first, last = len(token[:start].rstrip("$@€£¢")), len(token) - len(token[end:].lstrip("$@€"))
        for left, right in ((first, last), (start, last), (first, end)):
            if (left, right) != (start, end) and core not in lexicon.rude:
                plain = respell(token[left:right], lexicon)
                if plain and plain in lexicon.rude:
                    return Word(left, right, plain)
        left, right = len(token[:start].rstrip("*")), len(token) - len(token[end:].lstrip("*#"))
        # Stars on one side only may hide letters. Stars on both are emphasis.
        hides_edge = (left < start) != (right > end) and (len(core) > 1 or right - end > 1)
        if hides_edge and (not has_emphasis or right - end > 2) and core not in lexicon.rude:
            plain = unmask(token[left:right], lexicon, exact=True)
            if plain and (len(core) == 1 or lexicon.count(plain) > lexicon.count(core)):
                return Word(left, right, plain)
        if core.isalnum():
            return None
        if plain := respell(token[start:end], lexicon):
            return Word(start, end, plain)
        pieces = _BETWEEN_SYMBOLS.findall(core)
        if "&" in core and token.isupper():  # "P&G"
            return None
        if "'" in core or "_" in core or any(piece.isdigit() and len(piece) > 1 for piece in pieces):
            return None
        if all(len(piece) > 1 and piece in lexicon.common for piece in pieces):  # "yes!no", "price*count"
            return None
        plain = unmask(token[start:end], lexicon, exact=not any(mask in core for mask in "*#"))
        return Word(start, end, plain) if plain else None

    def _parts(self, token: str, offset: int) -> Iterator[Word]:
        sign: Word | None = None  # An "@" that may turn out to open a mention.
        for match in _PART.finditer(token):
            start, end = offset + match.start(), offset + match.end()
            before = token[max(0, match.start() - 1) : match.start()]
            if match.lastgroup == "name":
                words = self._name(match[0], start, is_tag=before in ("#", "@"))
                if sign and not self._hides_words(words):
                    words = [Word(sign.start, end, MENTION)]
                elif sign:
                    yield sign
                sign = None
                yield from words
            elif match[0] == "@" and not before.isalnum() and token[match.end() : match.end() + 1].isalnum():
                sign = Word(start, end, "@")
            else:
                yield Word(start, end, match["mark"])
        if sign:
            yield sign

    def _hides_words(self, words: list[Word]) -> bool:
        plains = [word.plain for word in words]
        if len(plains) == 1:
            return plains[0] in self._lexicon.rude
        return is_pointed(plains, self._lexicon) or all(len(plain) == 1 for plain in plains)

    def _name(self, name: str, offset: int, *, is_tag: bool = False) -> list[Word]:
        """A word or an identifier, taken apart only when that shows something."""
        lexicon = self._lexicon
        token = lower(name)
        whole = [Word(offset, offset + len(name), token)]
        if token in lexicon.counts:
            return whole
        if "_" in name or "'" in name:
            parts = _SNAKE_PART if "_" in name else _BETWEEN_SYMBOLS
            words = [
                word
                for part in parts.finditer(name)
                for word in self._name(part[0], offset + part.start(), is_tag=is_tag)
            ]
            plains = [word.plain for word in words]
            if is_pointed(plains, lexicon):
                return words
            joined = "".join(plains)
            if "_" in name and (
                not name.isascii() or joined in lexicon.rude or (len(words) > 2 and len(joined) == len(words))
            ):
                return words  # Not code: the pieces may yet be joined into a word.
            masked = unmask(name, lexicon, exact=True) if "_" in name and len(words) == 2 else None
            is_masked = masked in lexicon.well_known_rude and not lexicon.real.issuperset(plains)
            return [Word(offset, offset + len(name), masked)] if masked and is_masked else whole

        plain = respell(name, lexicon) or token
        if plain in lexicon.counts or plain in lexicon.rude:
            return [Word(offset, offset + len(name), plain)]
        if not (name.isalpha() and (name.islower() or name.istitle() or name.isupper())):
            words = [
                Word(offset + part.start(), offset + part.end(), lower(part[0]))
                for part in _CAMEL_PART.finditer(name[: 8 * LONGEST_WORD])
            ]
            plains = [word.plain for word in words]
            # Random identifiers hold short words by chance, but are not made of words.
            known = sum(len(piece) for piece in plains if piece in lexicon.real or piece.isdigit())
            if len("".join(plains)) == len(name) and known >= 0.7 * len(name):
                if is_pointed(plains, lexicon):
                    return words
                if known == len(name) and min(map(len, plains)) > 1:
                    return whole
        pieces = self._ungluer.split(plain, is_tag=is_tag) if len(plain) == len(name) else [plain]
        if len(pieces) == 1:
            return [Word(offset, offset + len(name), plain)]
        ends = accumulate(map(len, pieces))
        return [Word(offset + end - len(p), offset + end, p) for p, end in zip(pieces, ends, strict=True)]
