"""The filter on a chatbot's output: a segment leaves only as a piece that a verdict has shaped."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from tactful.errors import UnavailableError
from tactful.v1.gateway_pb2 import Moderation
from tactful.v1.live_pb2 import FilterResponse as Piece
from tactful.v1.span_pb2 import Span
from tactful_gateway.live.segments import Segment, Segmenter
from tactful_gateway.moderation.moderator import Moderator
from tactful_gateway.moderation.verdicts import beyond_rewriting, masked, reached_labels
from tactful_services.text.offsets import Offsets

_SEGMENTS_AT_ONCE = 32


@dataclass
class _Judged:
    text: str
    verdict: Moderation
    spans: Sequence[Span]
    split: bool = False  # part of what is toxic shows only beside the neighbouring segment

    @property
    def wants_suggestion(self) -> bool:
        return self.verdict.action == "suggest" and not self.split


class StreamFilter:
    """One stream. It reads a chunk only when its pieces have been taken, which is the back-pressure."""

    def __init__(self, moderator: Moderator, observe: bool = False) -> None:
        self._moderator = moderator
        self._policy = moderator.policy
        self._observe = observe

    async def pieces(self, chunks: AsyncIterator[str]) -> AsyncGenerator[Piece, None]:
        end = utf16_end = 0
        async for segments in _batches(chunks):
            judged = await self._judge(segments)
            suggested = False
            for item in judged:
                # Put off until now, so that the clean sentences ahead do not wait for a rewrite.
                if item.wants_suggestion and not suggested:
                    await self._suggest([other for other in judged if other.wants_suggestion])
                    suggested = True
                piece = await self._piece(item)
                piece.start, piece.utf16_start = end, utf16_end
                piece.end = end = end + len(item.text)
                piece.utf16_end = utf16_end = utf16_end + Offsets(item.text).utf16(len(item.text))
                if self._observe and piece.action != "pass":
                    piece.replacement, piece.text = piece.text, item.text
                yield piece
                if piece.action == "stop" and not self._observe:
                    return

    async def _judge(self, segments: list[Segment]) -> list[_Judged]:
        """Each segment is read alone and, where a sentence was cut, with the text around it."""
        readings = [(item.text, item.before + item.text + item.after) for item in segments]
        texts = list(dict.fromkeys(text for pair in readings for text in pair))
        verdicts = dict(zip(texts, await self._moderator.verdicts(texts), strict=True))
        judged = []
        for segment, (text, in_context) in zip(segments, readings, strict=True):
            own = Moderation()
            own.CopyFrom(verdicts[text])
            seen = list(_within(segment, verdicts[in_context].spans))
            if masked(text, [*own.spans, *seen]) == masked(text, own.spans):
                judged.append(_Judged(text, own, own.spans))
            else:
                judged.append(_Judged(text, verdicts[in_context], [*own.spans, *seen], split=True))
        return judged

    async def _suggest(self, judged: list[_Judged]) -> None:
        await self._moderator.add_suggestions([i.text for i in judged], [i.verdict for i in judged])

    async def _piece(self, item: _Judged) -> Piece:
        text, verdict = item.text, item.verdict
        if verdict.verdict == "clean":
            return Piece(text=text, action="pass")
        if not verdict.flagged:
            if verdict.action == "allow":
                return Piece(text=text, action="pass", reason="unsupported_language")
            # The line break stays, or the neighbours would run together.
            return Piece(text=text[len(text.rstrip()) :], action="withhold", reason="unsupported_language")

        kinds = reached_labels(verdict, self._policy)
        if verdict.action == "allow":
            return Piece(text=text, action="pass", reason="toxic", kinds=kinds)
        if verdict.action == "block":
            return Piece(action="stop", reason="toxic", kinds=kinds)
        if verdict.HasField("suggestion"):
            return Piece(text=verdict.suggestion, action="rewrite", reason="toxic", kinds=kinds)
        if verdict.reason == "unavailable":
            raise UnavailableError("a service that rewrites or checks rewrites is down or overloaded")
        reason = "split" if item.split else verdict.reason or "toxic"
        return Piece(text=await self._masked(item), action="mask", reason=reason, kinds=kinds)

    async def _masked(self, item: _Judged) -> str:
        """Stars out the toxic words or, where that is not enough, everything."""
        if not beyond_rewriting(item.verdict, self._policy):
            text = masked(item.text, item.spans)
            (rest,) = await self._moderator.verdicts([text])
            if rest.action == "allow":
                return text
        return masked(item.text, [Span(start=0, end=len(item.text))])


async def _batches(chunks: AsyncIterator[str]) -> AsyncIterator[list[Segment]]:
    segmenter = Segmenter()
    async for chunk in chunks:
        segments = segmenter.feed(chunk)
        while batch := list(islice(segments, _SEGMENTS_AT_ONCE)):
            yield batch
    if tail := list(segmenter.close()):
        yield tail


def _within(segment: Segment, spans: Sequence[Span]) -> Iterator[Span]:
    """The parts of spans, found in context, that lie in the segment itself."""
    origin = len(segment.before)
    for span in spans:
        start, end = max(0, span.start - origin), min(len(segment.text), span.end - origin)
        if start < end:
            yield Span(start=start, end=end)
