"""Start-up, memory, overload and a long run."""

import asyncio
import contextlib
import itertools
import random
import statistics
import time
from collections import Counter

import numpy as np
from bench import gigabytes, in_calls, seconds, serving, show
from interfaces import CALLS, sender
from support import six_processes

from tactful import AsyncClient, Client, DeadlineError, OverloadedError

_OVERLOAD_SECONDS = 20


def footprint(texts, options):
    def work(client):
        for call in CALLS:
            in_calls(sender(client, call), texts.chat(512), 64)
            sender(client, call)([texts.prose(20_000)])

    starts = []
    for _ in range(options.rounds):
        started = time.perf_counter()
        with serving(env={}) as (server, client):
            client.moderate(["Send the damn invoice, you idiot."])
            starts.append(time.perf_counter() - started)
    with serving(env={}) as (server, client):
        work(client)
        rows = [
            {
                "Process": "everything",
                "Peak GB": gigabytes(server.process.pid),
                "Start, s": statistics.median(starts),
            }
        ]
    with six_processes() as apart, Client(apart["gateway"].address) as client:
        work(client)
        rows += ({"Process": name, "Peak GB": gigabytes(each.process.pid)} for name, each in apart.items())
    show("Memory after every kind of call, and the time to a first suggestion", rows)


async def flood(address, call, batches, per_second, timeout):
    """Calls arrive on schedule, whatever has become of the earlier ones."""
    outcomes, refusals, finished = Counter(), [], []

    async def one(texts):
        sent = time.perf_counter()
        try:
            await getattr(client, call)(texts)
            outcomes["answered"] += 1
            finished.append(time.perf_counter())
        except OverloadedError:
            refusals.append(1000 * (time.perf_counter() - sent))
        except DeadlineError:
            outcomes["late"] += 1

    async with AsyncClient(address, timeout) as client, asyncio.TaskGroup() as calls:
        started = time.perf_counter()
        for index, texts in enumerate(batches):
            await asyncio.sleep(started + index / per_second - time.perf_counter())
            calls.create_task(one(texts))
    return outcomes, refusals, max(finished) - started


def overload(texts, _):
    rows = []
    for call, size, timeout in [("embed", 16, 2), ("embed", 16, 300), ("toxicity", 256, 2)]:
        with serving() as (server, client):
            drawn = texts.chat(64 * size)
            peak = len(drawn) / seconds(in_calls, getattr(client, call), drawn, 4 * size)
            before, per_second = gigabytes(server.process.pid), 10 * peak / size
            pool = itertools.cycle([texts.chat(size) for _ in range(400)])
            batches = itertools.islice(pool, round(per_second * _OVERLOAD_SECONDS))
            outcomes, refusals, elapsed = asyncio.run(
                flood(server.address, call, batches, per_second, timeout)
            )
            rows.append(
                {
                    "Calls": f"{call}, {size} texts, deadline {timeout} s",
                    "Useful share of peak": f"{outcomes['answered'] * size / elapsed / peak:.0%}",
                    "Answered": outcomes["answered"],
                    "Refused": len(refusals),
                    "Late": outcomes["late"],
                    "Refusal p99, ms": float(np.percentile(refusals, 99)),
                    "Peak GB": f"{before:.2f} to {gigabytes(server.process.pid):.2f}",
                }
            )
    show(f"Ten times capacity for {_OVERLOAD_SECONDS} s", rows)


async def soak_calls(address, texts, count, rng):
    async def stream(updates):
        async with contextlib.aclosing(updates):
            return [update async for update in updates]

    async with AsyncClient(address) as client:
        kinds = {
            lambda text: client.toxicity([text]): 85,
            lambda text: stream(client.filter_stream([text[:9], text[9:]], observe=True)): 1,
            lambda text: stream(client.typing_session([text[:9], text])): 1,
            lambda text: client.moderate([text]): 3,
            lambda text: client.embed([text]): 3,
            lambda text: client.detect([text]): 3,
            lambda text: client.rewrite([text]): 3,
            lambda text: client.score([text], [text[5:]]): 1,
        }
        calls = iter(rng.choices(list(kinds), list(kinds.values()), k=count))

        async def caller():
            for call in calls:
                with contextlib.suppress(TimeoutError):  # one in ten is cancelled, unless it is quick
                    await asyncio.wait_for(
                        call(*texts.chat(1)), rng.random() / 50 if rng.random() < 0.1 else None
                    )

        await asyncio.gather(*(caller() for _ in range(32)))


def soak(texts, options):
    rows, rng, step = [], random.Random(0), options.soak_calls // 5
    with serving(env={}) as (server, _):
        for done in range(0, options.soak_calls + 1, step):  # the first step is the warm-up
            asyncio.run(soak_calls(server.address, texts, step, rng))
            memory = {
                name: gigabytes(server.process.pid, field)
                for name, field in [("GB", "VmRSS"), ("Not mapped", "RssAnon")]
            }
            rows.append({"Calls after warm-up": done} | memory)
    show("Memory over mixed calls, some cancelled", rows)
