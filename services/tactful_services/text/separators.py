"""Puts together words that were written in pieces: "f u c k", "и.д.и.о.т", "mo-ron", "бл.ть"."""

import re

from tactful_services.text.chunks import Word
from tactful_services.text.glue import segment
from tactful_services.text.lexicon import LONGEST_WORD, Lexicon
from tactful_services.text.spelling import respell, unmask

_WIDEST_GAP = 5
_MOST_FRAGMENTS = 5
_ENDS_A_WORD = re.compile(r"(?<=\w['’.])\w\s")  # The "s" of "Bob's hit" and "U.S hit".
_LETTER_SYMBOLS = frozenset("$@")


def join_letters(text: str, words: list[Word], suspects: list[int], lexicon: Lexicon) -> list[Word]:
    """Reads runs of single letters. `suspects` are the places of the items that may start one."""
    joined: list[Word] = []
    copied = seen = 0
    for first in suspects:
        if first < seen or not _is_letter(words[first]):
            continue
        run = [first]
        while (following := _next_piece(words, run[-1])) and _is_letter(words[following]):
            run.append(following)
        seen = run[-1] + 1
        if len(run) < 3:
            continue
        at = 0
        for letters, plain in _read_letters(text, [words[index] for index in run], lexicon):
            if letters > 1:
                left, right = run[at], run[at + letters - 1]
                joined += [*words[copied:left], Word(words[left].start, words[right].end, plain)]
                copied = right + 1
            at += letters
    return joined + words[copied:] if copied else words


def _is_letter(word: Word) -> bool:
    return len(word.plain) == 1 and (word.plain.isalnum() or word.plain in _LETTER_SYMBOLS)


def _is_piece(word: Word) -> bool:
    return word.plain[0].isalnum() or word.plain in _LETTER_SYMBOLS


def _next_piece(words: list[Word], index: int) -> int | None:
    """The next word, if only a few spaces, marks or emoji come before it."""
    for following in range(index + 1, min(index + 4, len(words))):
        if words[following].start - words[index].end > _WIDEST_GAP:
            break
        if _is_piece(words[following]):
            return following
    return None


def _read_letters(text: str, run: list[Word], lexicon: Lexicon) -> list[tuple[int, str]]:
    """The words of a run, each with the number of letters that it takes. Empty if it spells nothing."""
    letters = "".join(word.plain for word in run)
    if letters.isdigit():
        return []
    # A one-letter word may stand on either side: "a m 0 r 0 n".
    for before, after in ((0, 0), (1, 0), (0, 1)):
        inner = letters[before : len(letters) - after]
        plain = respell(inner, lexicon) if len(inner) >= 3 + after else None
        if plain and plain in lexicon.rude and (not before or letters[0] in lexicon.real):
            return [(1, letters[0])] * before + [(len(inner), plain)]
    if len(letters) < 4:
        return []
    pieces = [letters] if letters in lexicon.counts else segment(letters, lexicon)
    if not any(len(piece) > 3 and piece in lexicon.rude for piece in pieces):
        is_abbreviation = text[run[0].end] == "." and text[run[0].start].isupper()
        if is_abbreviation or not lexicon.real.issuperset(pieces) or max(map(len, pieces)) < 4:
            return []
    return [(len(piece), piece) for piece in pieces]


def join_fragments(text: str, words: list[Word], suspects: list[int], lexicon: Lexicon) -> list[Word]:
    """Joins neighbours into a rude word. One of them must be no word by itself, so "иди от" stays."""
    joined: list[Word] = []
    copied = 0
    for suspect in suspects:
        plain = words[suspect].plain
        if suspect < copied or plain in lexicon.real or len(plain) > 8 or not plain.isalpha():
            continue
        if len(plain) > 2 and plain in lexicon.counts:  # Rare, but a word: "pen is".
            continue
        if found := _rude_word_around(text, words, suspect, copied, lexicon):
            left, right, plain = found
            joined += [*words[copied:left], Word(words[left].start, words[right].end, plain)]
            copied = right + 1
    return joined + words[copied:] if copied else words


def _rude_word_around(
    text: str, words: list[Word], suspect: int, earliest: int, lexicon: Lexicon
) -> tuple[int, int, str] | None:
    for left in range(max(earliest, suspect - _MOST_FRAGMENTS), suspect + 1):
        start, _, letters = words[left]
        if letters not in lexicon.rude_openings or _ENDS_A_WORD.match(text, start):
            continue
        right = left
        found = None
        while letters in lexicon.rude_openings and (following := _next_piece(words, right)):
            if words[following].end - words[left].start > LONGEST_WORD:
                break
            gap = text[words[right].end : words[following].start]
            if gap in ("'", "’") or (len(gap) > 1 and gap[0] in ",.!?:;" and gap[-1].isspace()):
                break  # A contraction, or ordinary punctuation.
            if gap == "-" and words[following].plain == letters[-1]:  # Drawn out: "ду-у-у-ра".
                right = following
                continue
            if right == left and suspect in (left, following) and _may_be_mask(gap):
                masked = unmask(letters + gap + words[following].plain, lexicon, exact=True)
                if masked and masked in lexicon.well_known_rude and letters not in lexicon.rude:
                    found = left, following, masked
            letters += words[following].plain
            right = following
            if (
                right >= suspect
                and letters in lexicon.well_known_rude
                and words[left].plain not in lexicon.rude
            ):
                found = left, right, letters
        if found:
            return found
    return None


def _may_be_mask(gap: str) -> bool:
    return bool(gap) and not gap.strip(".-_")
