"""Applies word edits to a text, and mends the spaces, commas and capitals around them."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from tactful_services.text.spans import Span
from tactful_services.text.words import has_content

_JOINERS = {",", ";", ":", "-", "–", "—"}
_VOWEL_SOUND = re.compile(r"(?!eu|uni[^nm]|us[eu]|one)[aeiou]|hour|hon[eo]", re.IGNORECASE)
_ENDS_NO_CLAUSE = frozenset(
    "где куда когда почему зачем кто как сколько я ты он она мы вы они это where why when who i we".split()
)
_OPENS_A_CLAUSE = frozenset("что чтобы а но если кто который которая которые и and but or if who".split())
_STOPS = set(".!?…")
_PAIRS = {"(": ")", '"': '"', "«": "»", "`": "`", "“": "”"}


def apply_edits(text: str, spans: Sequence[Span], edits: Mapping[int, str]) -> str:
    """`edits` maps a word's index to its replacement, "" to delete it. All else stays as it is."""
    before = [span.of(text) for span in spans]
    after = [_cased_like(word, edits[index]) if index in edits else word for index, word in enumerate(before)]
    for first, last in _gaps(after):
        _drop_stranded_marks(after, first, last)
    if not any(after):
        return ""
    _mend_articles(before, after)
    spaces = [text[left.end : right.start] for left, right in zip([Span(0, 0), *spans], spans, strict=False)]
    for first, last in _gaps(after):
        if last < len(after):
            spaces[last] = _space_across(after, spaces, first, last)
            if _starts_sentence(after, first) and before[first][:1].isupper() and after[last].isalpha():
                after[last] = after[last][0].upper() + after[last][1:]
    kept = (space + word for space, word in zip(spaces, after, strict=True) if word)
    return "".join(kept) + text[spans[-1].end :]


def _cased_like(old: str, new: str) -> str:
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new[:1].upper() + new[1:] if old[:1].isupper() else new


def _mend_articles(before: Sequence[str], after: list[str]) -> None:
    """Chooses "a" or "an" anew, by spelling, where the next word has changed."""
    kept = [index for index, word in enumerate(after) if word]
    for index, following in pairwise(kept):
        if after[index].lower() in ("a", "an") and after[following] != before[index + 1]:
            after[index] = after[index][0] + ("n" if _VOWEL_SOUND.match(after[following]) else "")


def _gaps(words: Sequence[str]) -> list[tuple[int, int]]:
    """The runs of deleted words, with exclusive ends."""
    gaps: list[tuple[int, int]] = []
    for index, word in enumerate(words):
        if not word:
            gaps.append((gaps.pop()[0] if gaps and gaps[-1][1] == index else index, index + 1))
    return gaps


def _starts_sentence(words: Sequence[str], index: int) -> bool:
    return index == 0 or words[index - 1][:1] in _STOPS


def _drop_stranded_marks(words: list[str], first: int, last: int) -> None:
    # An earlier repair may have widened this gap.
    left = next((index for index in range(first - 1, -1, -1) if words[index]), None)
    before, after = words[left] if left is not None else ".", words[last] if last < len(words) else ""
    if before[0] in _STOPS:
        if after in _JOINERS or after[:1] in _STOPS:
            words[last] = ""
    elif left is not None and _PAIRS.get(before) == after:
        words[left] = words[last] = ""
    elif left is not None and before in _JOINERS and (after in _JOINERS or after[:1] in _STOPS or not after):
        words[left] = ""
        neighbours = words[left - 1].lower(), "".join(words[last + 1 : last + 2]).lower()
        if (
            before == after == ","
            and neighbours[0] in _ENDS_NO_CLAUSE
            and neighbours[1] not in _OPENS_A_CLAUSE
        ):
            words[last] = ""  # both commas belonged to the deleted aside


def _space_across(words: Sequence[str], spaces: Sequence[str], first: int, last: int) -> str:
    if first == 0:
        return spaces[0]
    if line_break := next((space for space in spaces[first : last + 1] if "\n" in space), None):
        return line_break
    if not has_content(words[last]) and words[last] not in _PAIRS:
        return spaces[last]
    return "" if words[first - 1] in ("(", "«") else spaces[first] or spaces[last] or " "
