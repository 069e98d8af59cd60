"""Arbitrary Unicode through every call. Any error fails the test."""

import math

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

_AWKWARD = [
    "идиот",
    "fucking",
    "ty durak",
    " ",
    ". ",
    "\n",
    "\r\n",
    "\0",
    "\u200b",
    "\u202e",
    "\u0301",
    "İ",
    "ß",
    "ﬃ",
]
_AWKWARD += [
    "🖕🏽",
    "👩‍👩‍👧",
    "```",
    "[SEP]",
    "http://a.b/c",
    "@name",
    "m 0 r 0 n",
    "\ufeff",
    "\U0010ffff",
    "you are a ",
]
text = st.lists(st.text(max_size=12) | st.sampled_from(_AWKWARD), max_size=10).map("".join)
texts = st.lists(text, min_size=1, max_size=6)
quickly = settings(max_examples=25, deadline=None, derandomize=True, database=None)


def assert_within(source, spans):
    units = source.encode("utf-16-le")
    for span in spans:
        assert 0 <= span.start <= span.end <= len(source)
        assert (
            units[2 * span.utf16_start : 2 * span.utf16_end].decode("utf-16-le")
            == source[span.start : span.end]
        )


def assert_sound(source, verdict):
    assert 0 <= verdict.toxicity <= 1
    assert bool(verdict.spans) == verdict.flagged
    assert_within(source, [*verdict.spans, *verdict.sentences, *getattr(verdict, "edits", ())])


@pytest.mark.parametrize(
    ("call", "policy"), [("toxicity", "family"), ("moderate", ""), ("moderate", "curious")]
)
@quickly
@given(texts=texts)
def test_verdicts(client, call, policy, texts):
    for source, verdict in zip(texts, getattr(client, call)(texts, policy), strict=True):
        assert_sound(source, verdict)


@quickly
@given(texts=texts)
def test_rewrite_embed_and_score(client, texts):
    for method in ("", "delete"):
        assert len(client.rewrite(texts, method)) == len(texts)
    assert all(math.isclose(math.hypot(*item.embedding), 1, abs_tol=1e-4) for item in client.embed(texts))
    assert all(
        0 <= item.j <= 1 and 0 <= item.quality <= 1 for item in client.score(texts, texts[::-1], texts)
    )


@quickly
@given(source=text, repeats=st.sampled_from([1, 30]))
def test_detect(client, source, repeats):
    (found,) = client.detect([source * repeats])
    assert 0 <= found.machine_probability <= 1
    assert_within(source * repeats, found.passages)


@quickly
@given(texts=texts)
def test_streams(client, texts):
    pieces = list(client.filter_stream(texts, observe=True))
    assert "".join(piece.text for piece in pieces) == "".join(texts)
    assert_within("".join(texts), pieces)
    updates = list(client.typing_session(texts))
    assert updates[-1].number == len(texts)
    for update in updates:
        assert_sound(texts[update.number - 1], update.result)


@quickly
@given(source=text)
def test_drop_in_routes(server, source):
    with httpx.Client(base_url=server.url, headers={"detector-id": "any"}, verify=False) as http:
        (found,) = http.post("/api/v1/text/contents", json={"contents": [source]}).json()
        assert all(item["text"] == source[item["start"] : item["end"]] for item in found)
        body = {"comment": {"text": source}, "requestedAttributes": {"TOXICITY": {}}, "spanAnnotations": True}
        assert http.post("/v1alpha1/comments:analyze", json=body).status_code in (200, 400)
