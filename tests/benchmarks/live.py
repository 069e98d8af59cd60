"""Latencies of the two streams, beside the time that toxic-bert takes for one text.

    python tests/benchmarks/live.py [--texts FILE...]

No text is sent twice.
"""

import argparse
import asyncio
import random
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))
from speed import load_texts
from support import running

from tactful import AsyncClient, Draft

SAMPLES = 100
TYPISTS, DRAFTS_EACH, PAUSE = 50, 16, 0.5


def show(name, seconds):
    median, tail = 1000 * np.percentile(seconds, [50, 95])
    print(f"{name}: p50 {median:.1f} ms, p95 {tail:.1f} ms, of {len(seconds)}")


async def from_queue(queue):
    while (item := await queue.get()) is not None:
        yield item


async def one_typist(client, texts):
    queue, verdicts, suggestions = asyncio.Queue(), [], []
    updates = client.typing_session(from_queue(queue))
    for text in texts:
        started = time.perf_counter()
        queue.put_nowait(Draft(text, final=True))
        update = await anext(updates)
        verdicts.append(time.perf_counter() - started)
        if update.result.verdict != "clean" and (await anext(updates)).result.suggestion:
            suggestions.append(time.perf_counter() - started)
    await updates.aclose()
    show("Verdict, one caller", verdicts)
    show("Suggestion, one caller", suggestions)


async def stream_filter(client, texts):
    queue, delays, sent = asyncio.Queue(), [], 0
    pieces = client.filter_stream(from_queue(queue))
    for text in texts:
        started, sent, passed = time.perf_counter(), sent + len(text) + 1, True
        queue.put_nowait(text + "\n")
        while (piece := await anext(pieces)).end < sent - 1:
            passed &= piece.action == "pass"
        if passed and piece.action == "pass":
            delays.append(time.perf_counter() - started)
    await pieces.aclose()
    show("Filter, after a clean sentence", delays)


async def many_typists(client, texts):
    delays = []

    async def typist(own):
        sent = {}

        async def drafts():
            await asyncio.sleep(random.random() * PAUSE)
            halves = [part for text in own for part in (text[: len(text) // 2], text)]
            for number, text in enumerate(halves, start=1):
                sent[number] = time.perf_counter()
                yield text
                await asyncio.sleep(PAUSE)

        async for update in client.typing_session(drafts()):
            if update.number in sent:
                delays.append(time.perf_counter() - sent.pop(update.number))
        delays.extend([PAUSE] * len(sent))  # overtaken by the next draft

    await asyncio.gather(*(typist(texts[start::TYPISTS][: DRAFTS_EACH // 2]) for start in range(TYPISTS)))
    show(f"Verdict, {TYPISTS} typists", delays)


def peer(texts):
    from transformers import pipeline

    classify, seconds = pipeline("text-classification", "unitary/toxic-bert", device="cpu"), []
    for text in texts:
        started = time.perf_counter()
        classify(text, truncation=True)
        seconds.append(time.perf_counter() - started)
    show("toxic-bert in transformers, one text", seconds)


async def measure(address, texts):
    async with AsyncClient(address) as client:
        await one_typist(client, texts[: 2 * SAMPLES])
        await stream_filter(client, [text.strip() for text in texts[2 * SAMPLES : 4 * SAMPLES]])
        await many_typists(client, texts[4 * SAMPLES :])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=Path, nargs="*", help="Default: Tactful's own example sentences.")
    texts = load_texts(parser.parse_args().texts)
    with running() as server:
        asyncio.run(measure(server.address, texts))
    peer(texts[:SAMPLES])


if __name__ == "__main__":
    main()
