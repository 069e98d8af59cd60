"""The typing session's rules, with a scripted model whose calls can be counted and held up."""

import asyncio

import pytest
from scripted import scripted, until

from tactful import InvalidInputError, UnavailableError
from tactful.v1.live_pb2 import TypingRequest
from tactful_gateway.live import typing_session
from tactful_gateway.live.drafts import open_word


class Typist:
    def __init__(self, parts, policy="mask"):
        self._drafts, self._policy, self.number = asyncio.Queue(), policy, 0
        self.updates = parts.live.Typing(self._requests())

    async def _requests(self):
        while draft := await self._drafts.get():
            yield draft

    def send(self, text, final=False):
        self.number += 1
        self._drafts.put_nowait(
            TypingRequest(number=self.number, text=text, final=final, policy=self._policy)
        )

    def close(self):
        self._drafts.put_nowait(None)

    async def verdict(self, text, final=False):
        self.send(text, final)
        return await anext(update async for update in self.updates if update.number == self.number)


@pytest.fixture
def parts(monkeypatch):
    monkeypatch.setattr(typing_session, "SETTLE_SECONDS", 1000)
    return scripted()


@pytest.mark.parametrize(
    ("before", "after", "word"),
    [
        ("I as", "I ass", "ass"),
        ("I assu", "I ass", "ass"),
        ("I as that", "I ass that", "ass"),
        ("I ass", "I ass ", None),
        ("I ass", "I ass.", None),
        ("", "a long text that was pasted", None),
        ("hello there", "you ass", None),
        ("a", "", None),
    ],
)
def test_the_open_word_is_the_one_at_the_caret(before, after, word):
    span = open_word(before, after)
    assert (span and span.of(after)) == word


async def test_a_half_typed_word_does_not_flicker(parts):
    typist, text = Typist(parts), "I assume so, idiot, assuming"
    flags = [(await typist.verdict(text[:size])).result.flagged for size in range(1, len(text) + 1)]
    turns_at = text.index("idiot,") + len("idiot")
    assert flags == [False] * turns_at + [True] * (len(text) - turns_at)


async def test_a_pause_settles_the_word_and_retyping_it_keeps_the_verdict(parts, monkeypatch):
    monkeypatch.setattr(typing_session, "SETTLE_SECONDS", 0.01)
    typist = Typist(parts)
    await typist.verdict("You idio")
    updates = [await typist.verdict("You idiot"), await anext(typist.updates), await anext(typist.updates)]
    assert [(item.kind, item.settled, item.result.flagged) for item in updates] == [
        ("verdict", False, False),
        ("verdict", True, True),
        ("suggestion", True, True),
    ]
    await typist.verdict("You idiot!")
    assert (await typist.verdict("You idiot")).result.flagged


async def test_a_first_draft_a_final_one_and_closing_are_settled(parts):
    assert (await Typist(parts).verdict("You idiot")).result.flagged
    typist = Typist(parts)
    await typist.verdict("You idio")
    assert (await typist.verdict("You idiot", final=True)).result.flagged
    await typist.verdict("You idio")
    typist.send("You idiot")
    typist.close()
    assert [update.result.flagged async for update in typist.updates] == [False, True, True]


async def test_unchanged_sentences_are_scored_once_and_keep_their_offsets(parts):
    typist = Typist(parts)
    await typist.verdict("Hello 😀 there. You idiot! ")
    text = "😀 New one. Hello 😀 there. You idiot! Bye."
    result = (await typist.verdict(text)).result
    assert parts.toxicity.seen == ["Hello 😀 there.", "You idiot!", "😀 New one.", "Bye."]
    ((start, utf16_start),) = [(span.start, span.utf16_start) for span in result.spans]
    assert (start, utf16_start) == (text.index("idiot"), text.index("idiot") + 2)
    assert result.masked == text.replace("idiot", "*****")
    assert len(result.sentences) == 4


async def test_old_sentences_are_forgotten(parts):
    typist = Typist(parts)
    for number in [*range(10), 0]:
        await typist.verdict(f"{number} {'word ' * 200}.", final=True)
    assert len(parts.toxicity.seen) == 11


async def test_a_newer_draft_cancels_the_work_on_an_older_one(parts):
    parts.detox.is_open.clear()
    typist = Typist(parts, policy="")
    assert (await typist.verdict("Fix the build, idiot.")).result.flagged
    following = asyncio.ensure_future(anext(typist.updates))
    await until(lambda: parts.detox.seen)
    typist.send("Fix the build, please.")
    assert ((await following).number, following.result().result.verdict) == (2, "clean")
    assert parts.detox.cancelled == 1


async def test_under_load_suggestions_are_dropped_and_verdicts_are_not():
    parts = scripted(max_typing_suggestions=1)
    parts.detox.is_open.clear()
    parts.detox.error = UnavailableError("down")
    first, second = Typist(parts, ""), Typist(parts, "")
    await first.verdict("Fix the build, idiot.")
    held = asyncio.ensure_future(anext(first.updates))
    await until(lambda: parts.detox.seen)
    assert (await second.verdict("Fix the tests, idiot.")).result.flagged
    dropped = await anext(second.updates)
    assert (dropped.kind, dropped.result.flagged, dropped.result.reason) == ("suggestion", True, "overloaded")

    parts.detox.is_open.set()
    assert (await held).result.reason == "unavailable"
    await second.verdict("Fix the docs, idiot.")
    assert (await anext(second.updates)).result.reason == "unavailable"  # the slot came back


async def test_an_outage_is_an_error_and_not_a_verdict(parts):
    parts.toxicity.error = UnavailableError("down")
    with pytest.raises(UnavailableError):
        await Typist(parts).verdict("Hello")


async def test_bad_drafts_are_refused(parts):
    with pytest.raises(InvalidInputError, match="100,001 characters; the limit is 100,000"):
        await Typist(parts).verdict("x" * 100_001)
    typist = Typist(parts)
    await typist.verdict("Hello")
    typist.number = 0
    with pytest.raises(InvalidInputError, match="numbers must rise"):
        await typist.verdict("Hello there")
