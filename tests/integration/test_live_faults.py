"""Outages, slow readers, callers that leave and foreign pages, through real servers and clients."""

import asyncio
import itertools
import json

import httpx
import pytest
import websockets
from scripted import served, until

from tactful import AsyncClient, Client, InvalidInputError, OverloadedError, UnavailableError

POSTS = {
    "/v1/moderate": {"texts": ["hello"]},
    "/v1alpha1/comments:analyze": {"comment": {"text": "hello"}, "requestedAttributes": {"TOXICITY": {}}},
    "/v1/moderations": {"input": "hello"},
    "/api/v1/text/contents": {"contents": ["hello"]},
}


@pytest.fixture
async def parts():
    async with served(openai_moderations=True, http_origins=["https://chat.example"]) as started:
        yield started


@pytest.fixture
async def http(parts):
    async with httpx.AsyncClient(base_url=parts.url, headers={"detector-id": "x"}, trust_env=False) as opened:
        yield opened


@pytest.fixture(params=["blocking", "asyncio"])
async def filter_into(request, parts):
    def blocking(pieces, chunks, **options):
        with Client(parts.address) as client:
            for piece in client.filter_stream(chunks, **options):
                pieces.append(piece)

    async def on_the_loop(pieces, chunks, **options):
        async with AsyncClient(parts.address) as client:
            async for piece in client.filter_stream(chunks, **options):
                pieces.append(piece)

    if request.param == "asyncio":
        return on_the_loop
    return lambda *arguments, **options: asyncio.to_thread(blocking, *arguments, **options)


def connect(parts, path="/v1/filter", **options):
    return websockets.connect(parts.socket_url + path, proxy=None, **options)


async def test_an_outage_reaches_a_caller_who_is_still_sending(parts, filter_into):
    parts.toxicity.error = UnavailableError("the toxicity service is down")
    pieces = []
    for _ in range(30):  # the error races with the caller's next chunk
        with pytest.raises(UnavailableError, match="toxicity service is down"):
            await filter_into(pieces, itertools.repeat("Hello there. "))
    assert not pieces


async def test_stop_ends_an_endless_stream(filter_into):
    for _ in range(30):
        pieces = []
        await filter_into(pieces, itertools.cycle(["Hello. ", "You idiot. "]), policy="block")
        assert [piece.action for piece in pieces] == ["pass", "stop"]


async def test_an_error_in_the_iterator_is_raised_as_itself_after_what_came_before(filter_into):
    def tokens():
        yield "Hello. You idiot"
        raise ConnectionResetError("the model went away")

    pieces = []
    with pytest.raises(ConnectionResetError, match="went away"):
        await filter_into(pieces, tokens(), policy="mask")
    assert [piece.text for piece in pieces] == ["Hello.", " You *****"]
    with pytest.raises(InvalidInputError, match=r"chunks\[1\] is NoneType"):
        await filter_into([], ["Hello", None])
    with pytest.raises(InvalidInputError, match="no such policy"):
        await filter_into([], [], policy="nope")


async def stalls(progress):
    async with asyncio.timeout(60):
        before = None
        while before != progress() or not before:
            before = progress()
            await asyncio.sleep(0.5)


SENTENCES = ("x" * 390 + ". ") * 50


async def test_a_slow_grpc_reader_holds_up_the_writer(parts):
    sent = []

    async def chunks():
        while True:
            sent.append(len(SENTENCES))
            yield SENTENCES

    async with AsyncClient(parts.address) as client:
        pieces = client.filter_stream(chunks())
        await anext(pieces)
        await stalls(lambda: len(sent))
        assert sum(sent) < 64_000_000
        await pieces.aclose()


async def test_a_slow_websocket_reader_holds_up_the_writer(parts):
    sent = []

    async def write():
        while True:
            await socket.send(json.dumps({"text": SENTENCES}))
            sent.append(len(SENTENCES))

    async with connect(parts) as socket:
        writing = asyncio.create_task(write())
        await stalls(lambda: len(sent))
        assert sum(sent) < 64_000_000 and not writing.done()
        writing.cancel()
        socket.transport.abort()


async def test_a_websocket_ends_with_the_error(parts):
    async with connect(parts) as socket:
        await socket.send('{"text": "One. Two"}')
        assert json.loads(await socket.recv())["text"] == "One."
        parts.toxicity.error = UnavailableError("down")
        await socket.send('{"end": true}')
        assert json.loads(await socket.recv()) == {"error": {"code": "UNAVAILABLE", "message": "down"}}
        await socket.wait_closed()
        assert socket.close_code == 1011


@pytest.mark.parametrize("path", POSTS)
async def test_an_outage_is_an_error_on_every_route(parts, http, path, caplog):
    for error, status in (
        (UnavailableError("down"), 503),
        (OverloadedError("full"), 429),
        (KeyError("hush"), 500),
    ):
        parts.toxicity.error = error
        reply = await http.post(path, json=POSTS[path])
        assert reply.status_code == status
    assert "KeyError" in caplog.text and "hush" not in reply.text + caplog.text


async def test_health_and_readiness_differ_in_an_outage(parts, http):
    parts.toxicity.error = parts.detox.error = UnavailableError("down")
    assert (await http.get("/health")).status_code == 200
    reply = await http.get("/ready")
    assert reply.status_code == 503 and "toxicity" in reply.text


async def test_work_is_cancelled_when_its_caller_leaves(parts, http, caplog):
    async def over_websocket():
        async with connect(parts, "/v1/typing") as socket:
            await socket.send('{"text": "hello"}')
            await socket.recv()

    async def over_grpc():
        async def drafts():
            yield "hello"
            await asyncio.Event().wait()

        async with AsyncClient(parts.address) as client:
            await anext(client.typing_session(drafts()))

    parts.toxicity.is_open.clear()
    callers = [http.post("/v1/toxicity", json={"texts": ["hello"]}), over_websocket(), over_grpc()]
    tasks = [asyncio.ensure_future(caller) for caller in callers]
    await until(lambda: len(parts.toxicity.seen) == 3)
    for task in tasks:
        task.cancel()
    await until(lambda: parts.toxicity.cancelled == 3)
    assert not caplog.text


async def test_only_the_servers_own_page_and_listed_sites_may_call_from_a_browser(parts, http):
    async def status(**headers):
        return (await http.post("/v1/toxicity", json={"texts": []}, headers=headers)).status_code

    assert await status(origin=parts.url) == await status(host="localhost:8080") == 200
    assert await status(host="[::1]:8080") == await status(host="chat.example") == 200
    assert await status(origin="https://other.example") == await status(origin="null") == 403
    assert await status(host="other.example", origin="http://other.example") == 403
    asking = {"origin": "https://chat.example", "access-control-request-method": "POST"}
    preflight = await http.options("/v1/toxicity", headers=asking)
    assert preflight.headers["access-control-allow-origin"] == "https://chat.example"

    async with connect(parts, origin="https://chat.example"):
        pass
    with pytest.raises(websockets.InvalidStatus, match="403"):
        await connect(parts, origin="https://other.example")
