"""Verdicts on the drafts of one message, put together from sentences that are each scored once."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from os.path import commonprefix

import regex

from tactful.results import LABELS
from tactful.v1.gateway_pb2 import Moderation
from tactful_gateway.live.segments import sentence_ends
from tactful_gateway.moderation.moderator import Moderator
from tactful_gateway.moderation.verdicts import masked
from tactful_services.text.offsets import Offsets
from tactful_services.text.spans import Span

# Besides the present draft's sentences, enough for a writer who deletes a few words or undoes an edit.
_OLD_CHARACTERS_KEPT = 4000
_MOST_TYPED_AT_ONCE = 16
_IN_WORD = r"[\w*@$'’-]"
_WORD_BEFORE = regex.compile(rf"(?r){_IN_WORD}+")
_WORD_AFTER = regex.compile(rf"{_IN_WORD}*")
_GRAVITY = {"clean": 0, "unsupported": 1, "toxic": 2}


def open_word(before: str, after: str) -> Span | None:
    """The word at the caret, if the change from one draft to the next is typing and not a paste."""
    same_start = len(commonprefix([before, after]))
    same_end = len(commonprefix([before[same_start:][::-1], after[same_start:][::-1]]))
    caret = len(after) - same_end
    added, removed = after[same_start:caret], len(before) - same_end - same_start
    if len(added) > _MOST_TYPED_AT_ONCE or (removed and len(added.split()) > 1):
        return None
    head, tail = _WORD_BEFORE.match(after, 0, caret), _WORD_AFTER.match(after, caret)
    return Span(head.start(), tail.end()) if head and tail else None


class DraftReader:
    def __init__(self, moderator: Moderator) -> None:
        self._moderator = moderator
        self._known: dict[str, Moderation] = {}  # the most recently used last

    async def verdicts(self, text: str, word: Span | None) -> list[Moderation]:
        """The draft's verdict and, if a word is open, its verdict without that word."""
        readings = [text]
        if word:
            readings.append(text[: word.start] + " " * (word.end - word.start) + text[word.end :])
        cut = [[(span.start, span.of(reading)) for span in _sentences(reading)] for reading in readings]
        await self._learn(sentence for parts in cut for _, sentence in parts)
        return [_joined(text, [(start, self._known[part]) for start, part in parts]) for parts in cut]

    async def _learn(self, sentences: Iterable[str]) -> None:
        needed = dict.fromkeys(sentences)
        if new := [sentence for sentence in needed if sentence not in self._known]:
            self._known.update(zip(new, await self._moderator.verdicts(new), strict=True))
        present = {sentence: self._known.pop(sentence) for sentence in needed}
        excess = sum(map(len, self._known)) - _OLD_CHARACTERS_KEPT
        for sentence in list(self._known):
            if excess <= 0:
                break
            excess -= len(sentence)
            del self._known[sentence]
        self._known.update(present)


def _sentences(text: str) -> list[Span]:
    """Without the white space around them. A blank text is one empty sentence."""
    spans = []
    for start, end in pairwise([0, *sentence_ends(text), len(text)]):
        if size := len(text[start:end].strip()):
            first = end - len(text[start:end].lstrip())
            spans.append(Span(first, first + size))
    return spans or [Span(0, 0)]


def _joined(text: str, parts: Sequence[tuple[int, Moderation]]) -> Moderation:
    """A draft is as bad as its worst sentence."""
    verdicts = [verdict for _, verdict in parts]
    whole = Moderation()
    whole.CopyFrom(max(verdicts, key=lambda item: (_GRAVITY[item.verdict], item.toxicity)))
    whole.toxicity = max(item.toxicity for item in verdicts)
    for label in LABELS:
        if label in whole.labels:
            whole.labels[label] = max(item.labels.get(label, 0) for item in verdicts)
    if language := whole.language or next((item.language for item in verdicts if item.language), ""):
        whole.language = language
    offsets = Offsets(text)
    for field in ("spans", "sentences"):
        whole.ClearField(field)
        getattr(whole, field).extend(
            offsets.span(origin + span.start, origin + span.end, span.score)
            for origin, verdict in parts
            for span in getattr(verdict, field)
        )
    if whole.HasField("masked"):
        whole.masked = masked(text, whole.spans)
    return whole
