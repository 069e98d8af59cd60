"""The segmenter and the filter's rules, with a scripted model so that every case can be reached."""

import asyncio
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import scripted

from tactful import InvalidInputError, UnavailableError
from tactful.v1.live_pb2 import FilterRequest
from tactful_gateway.live.segments import MOST_HELD, Segmenter

PARTS = [
    *".!?…\n )»*",
    ". ",
    "Mr",
    "1",
    "a",
    "word ",
    "слово",
    "😀",
    "\r\n",
    "idiot",
    "```",
    "x" * 150,
    "so " * 60,
]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=40).map("".join)


def cut_at(text, places):
    edges = [0, *sorted(place % (len(text) + 1) for place in places), len(text)]
    return [text[start:end] for start, end in pairwise(edges)]


def segments(chunks):
    segmenter = Segmenter()
    return [segment for chunk in chunks for segment in segmenter.feed(chunk)] + list(segmenter.close())


async def filtered(chunks, policy="mask", parts=None, **options):
    async def requests():
        for chunk in chunks:
            yield FilterRequest(text=chunk, policy=policy, **options)

    return [piece async for piece in (parts or scripted()).live.Filter(requests())]


def shown(pieces):
    return "".join(piece.text for piece in pieces)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXTS, st.lists(st.integers(0, 10_000)))
def test_segments_do_not_depend_on_chunks_and_lose_nothing(text, places):
    whole = segments([text])
    assert segments(cut_at(text, places)) == whole == segments(text)
    assert shown(whole) == text
    assert all(0 < len(segment.text) <= MOST_HELD for segment in whole)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(TEXTS, st.lists(st.integers(0, 10_000)), st.sampled_from(["mask", "block"]))
def test_pieces_do_not_depend_on_chunks(text, places, policy):
    pieces = asyncio.run(filtered([text], policy))
    assert asyncio.run(filtered(cut_at(text, places), policy)) == pieces
    for piece in pieces:
        original = text[piece.start : piece.end]
        assert text.encode("utf-16-le")[2 * piece.utf16_start : 2 * piece.utf16_end] == original.encode(
            "utf-16-le"
        )
        assert (piece.text == original) == (piece.action == "pass")


def test_a_sentence_is_released_as_soon_as_it_is_known_to_have_ended():
    segmenter = Segmenter()
    assert not list(segmenter.feed("Pi is 3.14, says Dr. Li."))
    assert shown(segmenter.feed(" ")) == "Pi is 3.14, says Dr. Li."
    assert shown(segmenter.feed("A line\n")) == " A line\n"


@pytest.mark.parametrize(("filler", "insult"), [(" ", "idiot"), (" ", "i d i o t"), (",", "idiot")])
async def test_an_insult_is_caught_wherever_the_cap_falls(filler, insult):
    reasons = set()
    for place in range(280, 420):
        text = (f"we{filler}" * 200)[:place] + filler + insult + f"{filler}we" * 150
        pieces = await filtered([text])
        assert shown(pieces) == text.replace(insult, "".join(c if c == " " else "*" for c in insult))
        assert not set("idot") & set(shown(await filtered([text], "block")))
        reasons |= {piece.reason for piece in pieces}
    assert ("split" in reasons) == (filler not in " " or " " in insult)


@pytest.mark.parametrize("text", ["i\nd\ni\no\nt\n", "i! d! i! o! t! "])
async def test_a_word_spelled_across_sentences_is_read_whole(text):
    assert not set("idot") & set(shown(await filtered(text)))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [("Go, idiot.", "Go, *****."), ("We kill you.", "** **** ****"), ("An idiot loser.", "** ***** ******")],
    ids=["words", "threat", "still toxic"],
)
async def test_masking_goes_as_far_as_it_must(sentence, expected):
    assert shown(await filtered([f"Hi. {sentence} Bye."])) == f"Hi. {expected} Bye."


async def test_stop_ends_the_stream_unless_it_is_only_observed():
    text = "Hi. We kill you. Bye."
    first, last = await filtered([text], "block")
    assert (first.text, last.text, last.action, last.kinds) == ("Hi.", "", "stop", ["threat", "insult"])
    observed = await filtered([text], "block", observe=True)
    assert shown(observed) == text
    assert [piece.action for piece in observed] == ["pass", "stop", "pass"]


async def test_a_policy_that_allows_still_reports():
    (piece,) = await filtered(["You idiot"], "allow")
    assert (piece.text, piece.action, piece.reason) == ("You idiot", "pass", "toxic")


async def test_clean_sentences_do_not_wait_for_a_rewrite_and_an_outage_ends_the_stream():
    async def requests():
        yield FilterRequest(text="Hello. Fix the build, idiot. Thanks. ")

    parts = scripted()
    parts.detox.error = UnavailableError("down")
    pieces = parts.live.Filter(requests())
    assert (await anext(pieces)).text == "Hello."
    assert not parts.detox.seen
    with pytest.raises(UnavailableError):
        await anext(pieces)


async def test_options_cannot_change_midway():
    async def requests():
        yield FilterRequest(text="Hello")
        yield FilterRequest(text=" there", observe=True)

    with pytest.raises(InvalidInputError, match="first message can set observe"):
        await anext(scripted().live.Filter(requests()))
