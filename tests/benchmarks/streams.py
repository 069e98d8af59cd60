"""Waits on the two streams, over gRPC and WebSockets."""

import asyncio
import contextlib
import json
import random
import re
import time
from itertools import accumulate

import numpy as np
import websockets
from bench import serving, show

from tactful import AsyncClient, Draft
from tactful.results import as_plain

_SAMPLES, _CALLERS, _EACH, _PAUSE = 400, 64, 12, 0.5


@contextlib.asynccontextmanager
async def opened(way, stream, server, client):
    """Yields `send(text)` and `receive()`, which gives a reply in its JSON form."""
    if way == "WebSocket":
        async with websockets.connect(f"{server.url.replace('http', 'ws')}/v1/{stream}") as socket:
            numbers = iter(range(1, 10**6))

            def frame(text):
                return {"text": text} | (
                    {"number": next(numbers), "final": True} if stream == "typing" else {}
                )

            async def receive():
                return json.loads(await socket.recv())

            yield lambda text: socket.send(json.dumps(frame(text))), receive
        return
    queue = asyncio.Queue()

    async def queued():
        while True:
            text = await queue.get()
            yield Draft(text, final=True) if stream == "typing" else text

    async with contextlib.aclosing(
        (client.typing_session if stream == "typing" else client.filter_stream)(queued())
    ) as replies:

        async def receive():
            return as_plain(await anext(replies))

        yield queue.put, receive


async def typing(send, receive, text, waits, _):
    started = time.perf_counter()
    await send(text)
    update = await receive()
    waits["A verdict"].append(time.perf_counter() - started)
    if update["result"]["verdict"] != "clean" and (await receive())["result"]["suggestion"]:
        waits["A suggestion"].append(time.perf_counter() - started)


async def filtering(send, receive, text, waits, end):
    """`end` is where this line ends in the stream. Its line break may come with the next line."""
    started, covered, passed = time.perf_counter(), 0, True
    await send(f"{text}\n")
    while covered < end:
        piece = await receive()
        covered, passed = piece["end"], passed and piece["action"] == "pass"
    if passed:
        waits["The filter, after a clean line"].append(time.perf_counter() - started)


async def converse(way, server, conversations, pause):
    waits = {"A verdict": [], "A suggestion": [], "The filter, after a clean line": []}
    async with AsyncClient(server.address) as client:

        async def caller(stream, turn, texts):
            async with opened(way, stream, server, client) as (send, receive):
                for text, sent in zip(texts, accumulate(len(text) + 1 for text in texts), strict=True):
                    await asyncio.sleep(2 * pause * random.random())
                    await asyncio.wait_for(turn(send, receive, text, waits, sent - 1), 60)

        for stream, turn in [("typing", typing), ("filter", filtering)]:
            await asyncio.gather(*(caller(stream, turn, texts) for texts in conversations))
    return waits


def streams(texts, _):
    rows = []
    with serving() as (server, client):
        for callers, each, pause in [(1, _SAMPLES, 0), (_CALLERS, _EACH, _PAUSE)]:
            for way in ("gRPC", "WebSocket"):
                drawn = texts.mixed(client, callers * each, 0.2 if callers == 1 else 0.1)
                # The filter holds a line that ends in a lone letter: a word may be spelled down the page.
                drawn = [text for text in drawn if re.search(r"[^\W\d_]{2}\W*$", text)]
                random.Random(0).shuffle(drawn)
                conversations = [drawn[start::callers] for start in range(callers)]
                for wait, found in asyncio.run(converse(way, server, conversations, pause)).items():
                    figures = dict(
                        zip(
                            ("p50", "p95", "p99"),
                            (1000 * np.percentile(found, [50, 95, 99])).tolist(),
                            strict=True,
                        )
                    )
                    rows.append(
                        {"Wait": wait, "Callers": callers, "Over": way, "Samples": len(found)} | figures
                    )
    show("Milliseconds on the streams", sorted(rows, key=lambda row: row["Wait"]))
