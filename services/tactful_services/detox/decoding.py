"""From the tagger's probabilities to several distinct rewrites."""

from collections.abc import Sequence
from typing import NamedTuple

from tactful_services.detox.editing import apply_edits
from tactful_services.text.spans import Span


class Choice(NamedTuple):
    """What the tagger thinks of one word."""

    edit: float  # the probability of any edit
    delete: float
    replacements: Sequence[tuple[str, float]]  # the likeliest first


class _Temper(NamedTuple):
    edit_from: float
    # Deletion has one tag and replacement hundreds, so a plain argmax would nearly always delete.
    replacement_weight: float
    replacement_rank: int = 0


# The first is the rewriter's own answer. The rest give the gateway's checks something to choose from.
_TEMPERS = [
    _Temper(0.5, 3),
    _Temper(0.5, 0),
    _Temper(0.5, 30),
    _Temper(0.3, 3),
    _Temper(0.75, 3),
    _Temper(0.5, 30, 1),
    _Temper(0.15, 3),
    _Temper(0.3, 0),
    _Temper(0.75, 30),
]
MIN_EDIT = min(temper.edit_from for temper in _TEMPERS)
REPLACEMENTS_NEEDED = 1 + max(temper.replacement_rank for temper in _TEMPERS)


def candidates(text: str, words: Sequence[Span], choices: dict[int, Choice], count: int) -> list[str]:
    found: dict[str, None] = {}
    for temper in _TEMPERS:
        edits = {i: _edit(choice, temper) for i, choice in choices.items() if choice.edit >= temper.edit_from}
        found[apply_edits(text, words, edits) if edits else text] = None
        if len(found) == count:
            break
    return list(found)


def _edit(choice: Choice, temper: _Temper) -> str:
    if temper.replacement_rank >= len(choice.replacements):
        return ""
    replacement, probability = choice.replacements[temper.replacement_rank]
    return replacement if probability * temper.replacement_weight > choice.delete else ""
