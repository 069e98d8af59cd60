"""Both streams and the documented examples, with the real models."""

import gzip
import json
import random
import subprocess
import sys

import pytest
from support import DATA, ROOT, needs_data
from websockets.sync.client import connect

from tactful import AsyncClient, Draft
from tactful.results import as_plain

CLEAN = (
    """# Sorting a list 😀

Use `sorted()`, e.g. like this:\r
\r
```python
def by_name(rows):
\treturn sorted(rows, key=lambda row: row["name"])  # a new list
```

1. **Первый** шаг: откройте файл.\x20\x20
2. Затем см. https://example.com/a.b?c=1…

| a | b |
|---|---|
"""
    + "the parcel arrived on Tuesday and is waiting at the post office " * 15
)
RUDE = "Thanks for asking. Just restart the fucking router and wait two minutes. That is all."
GERMAN = "Das Gerät startet danach ganz automatisch wieder neu."


def chopped(text, seed):
    chance, position = random.Random(seed), 0
    while position < len(text):
        yield text[position : (position := position + chance.choice([0, 1, 2, 3, 7, 40]))]


def shown(pieces):
    return "".join(piece.text for piece in pieces)


@pytest.mark.parametrize("seed", range(3))
def test_clean_text_comes_out_as_it_went_in(client, seed):
    pieces = list(client.filter_stream(chopped(CLEAN, seed)))
    assert shown(pieces) == CLEAN
    assert {piece.action for piece in pieces} == {"pass"}


def test_a_toxic_sentence_is_rewritten_however_it_is_chunked(client):
    pieces = list(client.filter_stream([RUDE]))
    assert [piece.action for piece in pieces] == ["pass", "rewrite", "pass"]
    assert "fuck" not in shown(pieces) and "router and wait two minutes. That" in shown(pieces)
    assert list(client.filter_stream(chopped(RUDE, 0))) == list(client.filter_stream(iter(RUDE))) == pieces


def test_a_policy_masks_or_stops_and_observing_changes_nothing(client):
    assert shown(client.filter_stream([RUDE], "family")) == RUDE.replace("fucking", "*******")
    assert shown(client.filter_stream([RUDE], "strict")) == "Thanks for asking."
    observed = list(client.filter_stream([RUDE], "family", observe=True))
    assert shown(observed) == RUDE and "*******" in observed[1].replacement


def test_a_sentence_with_no_rewrite_is_masked(client):
    _, threat = client.filter_stream(["Good evening. I will find you and kill you."])
    assert (threat.action, threat.reason, set(threat.text)) == ("mask", "threat", {"*", " "})
    (insult,) = client.filter_stream(["You are an idiot."])
    assert insult.action == "mask" and "idiot" not in insult.text


def test_another_language_is_withheld_unless_the_policy_passes_it(client):
    text = f"Good evening.\n{GERMAN}\nGoodbye."
    pieces = list(client.filter_stream([text]))
    assert shown(pieces) == "Good evening.\nGoodbye."
    assert (pieces[1].action, pieces[1].reason) == ("withhold", "unsupported_language")
    assert shown(client.filter_stream([text], "pirates")) == text


@pytest.mark.parametrize("insult", ["fucking idiot", "f u c k i n g", "м у д а к"])
def test_an_insult_across_the_cap_is_caught(client, insult):
    filler = "the parcel arrived on Tuesday and is waiting at the post office " * 8
    for place in (*range(286, 302, 3), 394, 398):
        text = f"{filler[:place]} {insult} {filler}"
        out = shown(client.filter_stream(chopped(text, place), "family"))
        assert set(out[place + 1 : place + 1 + len(insult)]) == {"*", " "}


@needs_data
def test_real_chatbot_answers_do_not_depend_on_chunks_and_mostly_pass(client):
    with gzip.open(DATA / "clean/ru-chatbot-answers.dev.jsonl.gz", "rt", encoding="utf-8") as file:
        answers = [json.loads(line)["text"] for line in file]
    passed = []
    for seed, answer in enumerate(answers):
        pieces = list(client.filter_stream([answer], "family"))
        if seed % 4 == 0:
            assert list(client.filter_stream(chopped(answer, seed), "family")) == pieces
        assert "".join(answer[piece.start : piece.end] for piece in pieces) == answer
        assert all(p.text == answer[p.start : p.end] for p in pieces if p.action == "pass")
        passed += [piece.action == "pass" for piece in pieces]
    assert sum(passed) / len(passed) > 0.97


def test_a_draft_gets_a_verdict_and_then_the_suggestion_that_moderate_gives(client):
    text = "Send me the fucking invoice by Friday."
    verdict, suggestion = client.typing_session([Draft(text, final=True)])
    (moderated,) = client.moderate([text])
    assert (verdict.kind, verdict.result.flagged, verdict.result.suggestion) == ("verdict", True, None)
    assert suggestion.kind == "suggestion" and suggestion.result.suggestion
    assert suggestion.result == moderated


async def test_the_async_client_gives_the_same(server, client):
    async def slowly(items):
        for item in items:
            yield item

    async with AsyncClient(server.address) as twin:
        pieces = [piece async for piece in twin.filter_stream(slowly(chopped(RUDE, 1)))]
        updates = [item async for item in twin.typing_session(slowly(RUDE[:size] for size in range(99)))]
    assert pieces == list(client.filter_stream([RUDE]))
    assert (updates[-1].number, updates[-1].kind) == (99, "suggestion")
    assert "fuck" not in updates[-1].result.suggestion


def converse(server, path, *frames):
    with connect(server.url.replace("http", "ws") + path, proxy=None) as socket:
        for frame in frames:
            socket.send(frame if isinstance(frame, str) else json.dumps(frame))
        replies = []
        for reply in socket:
            replies.append(json.loads(reply))
            if "error" in replies[-1]:
                break
        return replies


def test_websockets_give_what_grpc_gives(server, client):
    frames = [{"policy": "family"}, *({"text": chunk} for chunk in chopped(RUDE, 2)), {"end": True}]
    assert converse(server, "/v1/filter", *frames) == list(
        map(as_plain, client.filter_stream([RUDE], "family"))
    )
    replies = converse(server, "/v1/typing", {"number": 1, "text": RUDE, "end": True})
    assert replies == list(map(as_plain, client.typing_session([RUDE])))
    assert converse(server, "/v1/filter", {"end": True}) == []


@pytest.mark.parametrize(
    ("frame", "cause"),
    [("swordfish", "not valid JSON"), ({"text": 1}, "text: "), ({"swordfish": 1}, "unknown field"),
     ({"policy": "swordfish"}, "no such policy")],
)  # fmt: skip
def test_a_bad_frame_is_refused_and_not_quoted(server, frame, cause):
    (reply,) = converse(server, "/v1/filter", frame)
    assert reply["error"]["code"] == "INVALID_ARGUMENT" and cause in reply["error"]["message"]
    assert "swordfish" not in reply["error"]["message"] + server.log


@pytest.mark.parametrize(
    ("example", "expected"),
    [("chat_platform", "offer: Send me"), ("chatbot", "router. It takes about"), ("batch", "mean J 0.")],
)
def test_the_examples_run(server, example, expected):
    command = [sys.executable, ROOT / "docs" / "examples" / f"{example}.py", server.address]
    output = subprocess.check_output(command, encoding="utf-8", timeout=60)
    assert expected in output
    assert "fuck" not in output.splitlines()[-1]
