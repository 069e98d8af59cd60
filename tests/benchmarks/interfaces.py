"""Every call through every interface, under four kinds of load."""

import asyncio
import contextlib
import json
import statistics
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import grpc
import numpy as np
from bench import UNCACHED, in_calls, seconds, serving, show
from support import six_processes, tactful

from tactful import AsyncClient, Client
from tactful.limits import MAX_TEXT_CHARACTERS
from tactful.v1 import gateway_pb2
from tactful.v1.gateway_pb2_grpc import GatewayServiceStub

CALLS = ("toxicity", "moderate", "rewrite", "embed", "score", "detect")
# A text's length (None: a chat message), and the number of callers.
LOADS = {
    "chat": (None, 1),
    "chat, 64 callers": (None, 64),
    "paragraph": (1000, 1),
    "document": (MAX_TEXT_CHARACTERS, 1),
}
_SECONDS = 1.5


def fields(call, texts):
    if call == "score":  # as if the rewrite had dropped a word
        return {"sources": texts, "outputs": [text.partition(" ")[2] for text in texts]}
    return {"texts": texts}


class Http:
    """A bare HTTP/1.1 caller: a library would take more of the cores than the server does."""

    def __init__(self, url):
        self._address, self._idle = urlsplit(url), []

    async def __call__(self, call, given):
        address, body = self._address, json.dumps(given).encode()
        reader, writer = (
            self._idle.pop() if self._idle else await asyncio.open_connection(address.hostname, address.port)
        )
        head = f"POST /v1/{call} HTTP/1.1\r\nhost: {address.netloc}\r\ncontent-length: {len(body)}"
        writer.write((head + "\r\n\r\n").encode() + body)
        head = await reader.readuntil(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200"), head
        json.loads(await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0])))
        self._idle.append((reader, writer))

    def close(self):
        while self._idle:
            self._idle.pop()[1].close()


@contextlib.asynccontextmanager
async def interface(name, server):
    """Yields a function of a call's name and its fields."""
    if name == "HTTP":
        with contextlib.closing(Http(server.url)) as http:
            yield http
    elif name == "gRPC":
        async with grpc.aio.insecure_channel(server.address) as channel:
            stub = GatewayServiceStub(channel)
            yield lambda call, given: getattr(stub, call.title())(
                getattr(gateway_pb2, f"{call.title()}Request")(**given)
            )
    else:
        async with AsyncClient(server.address) as client:
            yield lambda call, given: getattr(client, call)(**given)


async def measure(name, server, call, supply, callers):
    """Texts a second, and each call's milliseconds."""
    waits, supply = [], iter(supply)
    async with interface(name, server) as send:
        await send(call, fields(call, ["warm up"]))

        async def caller():
            while time.perf_counter() < started + _SECONDS and (text := next(supply, None)):
                sent = time.perf_counter()
                await send(call, fields(call, [text]))
                waits.append(1000 * (time.perf_counter() - sent))

        started = time.perf_counter()
        await asyncio.gather(*(caller() for _ in range(callers)))
    return len(waits) / (time.perf_counter() - started), waits


def supply_for(texts, client, call, length):
    """What Moderate is given is 10% toxic."""
    count = {None: 6000 if call == "toxicity" else 2500, 1000: 600}.get(length, 6)
    if call != "moderate":
        return [texts.prose(length) for _ in range(count)] if length else texts.chat(count)
    if not length:
        return texts.mixed(client, count, 0.1)
    messages = iter(texts.mixed(client, 2500, 0.1))
    return [
        " ".join(f"{next(messages, '')}." for _ in range(length // 50))[:length]
        for _ in range(100 if length == 1000 else 1)
    ]


def interfaces(texts, options):
    rows = []
    with serving() as (server, client), six_processes(env=UNCACHED) as apart:
        ways = {
            "gRPC": ("gRPC", server),
            "HTTP": ("HTTP", server),
            "Six": ("gRPC", apart["gateway"]),
            "Client": ("Client", server),
        }
        for call in filter(options.wants, CALLS):
            for load, (length, callers) in LOADS.items():
                supply, row = supply_for(texts, client, call, length), {"Call": call, "Load": load}
                for way, (name, target) in ways.items():
                    # The same texts for each way, unless they are many enough to differ and still be alike.
                    if call == "toxicity" and not length:
                        supply = supply_for(texts, client, call, length)
                    row[way], waits = asyncio.run(measure(name, target, call, supply, callers))
                median, tail = np.percentile(waits, [50, 99]).tolist()
                rows.append(row | {"p50, ms": median, "p99, ms": tail if len(waits) >= 20 else ""})
    show("Texts a second, one text a call; waits are the client's", rows)


def processes(texts, options):
    rows = []
    with serving() as (_, one), six_processes(env=UNCACHED) as apart, Client(apart["gateway"].address) as six:
        for call in filter(options.wants, CALLS):
            rates = []
            for _ in range(1 + options.rounds):
                drawn = (
                    texts.chat(1024)
                    if call == "toxicity"
                    else texts.mixed(one, 256, 0.1)
                    if call == "moderate"
                    else texts.chat(128)
                )
                if call == "moderate":  # choosing them has shown their words to one server
                    six.toxicity(drawn)
                rates.append(
                    [len(drawn) / seconds(in_calls, sender(each, call), drawn, 64) for each in (one, six)]
                )
            together, separate = map(statistics.median, zip(*rates[1:], strict=True))
            share = statistics.median(second / first for first, second in rates[1:])
            rows.append({"Call": call, "One process": together, "Six": separate, "Share": f"{share:.0%}"})
    show("Texts a second, in calls of 64", rows)


def sender(client, call):
    return lambda texts: getattr(client, call)(**fields(call, texts))


def commands(texts, options):
    rows = []
    with serving() as (server, client), tempfile.TemporaryDirectory() as folder:

        def timed(call, drawn, *flags):
            given, source = fields(call, drawn), Path(folder, "in.jsonl")
            lines = (
                json.dumps(dict(zip((name[:-1] for name in given), row, strict=True)))
                for row in zip(*given.values(), strict=True)
            )
            source.write_text("\n".join(lines))
            output = "--output", Path(folder, "out.jsonl"), "--overwrite"
            return seconds(lambda: tactful(call, source, *output, *flags, env=UNCACHED, check=True))

        for call in filter(options.wants, CALLS):
            count, remote = (
                {"toxicity": 20_000, "moderate": 4000, "score": 1000}.get(call, 2000),
                ("--server", server.address),
            )
            row = {"Command": call, "Rows": count}
            for place, flags in {"here": (), "--server": remote}.items():
                drawn = texts.mixed(client, count, 0.1) if call == "moderate" else texts.chat(count)
                row |= {
                    f"One row {place}, s": timed(call, drawn[9:10], *flags),
                    f"Rows/s {place}": count / timed(call, drawn, *flags),
                }
            rows.append(row)
    show("The command line, start included", rows)


def growth(texts, options):
    """Ten times the input, as one longer text and as more texts. The long text is the short ones joined."""
    rows = []
    with serving() as (_, client):
        for call in filter(options.wants, (*CALLS, "filter")):
            send = (
                sender(client, call)
                if call != "filter"
                else lambda chunks: list(client.filter_stream(chunks))
            )
            size = 10_000 if call in ("toxicity", "detect") else 5000
            parts = [texts.prose(size, "ru") for _ in range(10)]
            messages = texts.chat(1000 if call == "toxicity" else 500)
            client.toxicity(parts + messages)  # both sides then find the same words known
            short, few = (
                seconds(in_calls, send, parts, 1),
                seconds(in_calls, send, messages, len(messages) // 10),
            )
            long, many = seconds(send, ["".join(parts)]), seconds(send, messages)
            rows.append(
                {
                    "Call": call,
                    "A text ten times as long": 10 * long / short,
                    "Ten times the texts": 10 * many / few,
                }
            )
    show("How many times as long", rows)


def cached(texts, options):
    with serving(env={}) as (_, client):
        rows = []
        for call in filter(options.wants, CALLS):
            drawn, send = texts.chat(256), sender(client, call)
            first, *again = (
                len(drawn) / seconds(in_calls, send, drawn, 64) for _ in range(1 + options.rounds)
            )
            rows.append({"Call": call, "New texts": first, "Repeated texts": statistics.median(again)})
    show("Texts a second with the result cache, in calls of 64", rows)
