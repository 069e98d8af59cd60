"""Cuts text into the parts that are judged alone. The cuts depend on the text, never on how it arrived."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from tactful_services.text.sentences import BOUNDARY

MOST_HELD = 400
# How far the text on each side of a forced cut is shown with the other side. A spaced-out insult fits.
CONTEXT = 100

# A word may be spelled down the page, or with a mark after each letter.
_AFTER_A_LONE_LETTER = regex.compile(r"(?<=(?<![\w'’])\p{L}\W{0,5})")
_LAST_SPACE = regex.compile(r"(?r)\s")
_VISIBLE = regex.compile(r"\S")


class Segment(NamedTuple):
    text: str
    before: str = ""  # empty unless a sentence was cut here
    after: str = ""


def sentence_ends(text: str) -> Iterator[int]:
    """The places where a sentence has ended, whatever is written next."""
    start = 0
    for boundary in BOUNDARY.finditer(text):
        end = boundary.end()
        if _VISIBLE.search(text, start, end) and not _AFTER_A_LONE_LETTER.match(text, end):
            yield end
            start = end


class Segmenter:
    """The segments' texts, joined, are the input."""

    def __init__(self) -> None:
        self._held = ""
        self._before = ""

    def feed(self, chunk: str) -> Iterator[Segment]:
        """The segments that the chunk completes. Take them all before the next call."""
        text, start = self._held + chunk, 0
        while segment := self._first(text[start : start + MOST_HELD]):
            start += len(segment.text)
            self._before = (segment.before + segment.text)[-CONTEXT:] if segment.after else ""
            yield segment
        self._held = text[start:]

    def close(self) -> Iterator[Segment]:
        if self._held:
            yield Segment(self._held, self._before)

    def _first(self, window: str) -> Segment | None:
        if end := next(sentence_ends(window), None):
            return Segment(window[:end], self._before)
        if len(window) < MOST_HELD:
            return None
        latest = MOST_HELD - CONTEXT
        space = _LAST_SPACE.search(window, latest - CONTEXT, latest)
        cut = space.start() if space else latest
        return Segment(window[:cut], self._before, window[cut:])
