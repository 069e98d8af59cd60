"""Tactful over gRPC and each peer, in turn, on the same texts and cores."""

import asyncio
import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench import UNCACHED, gigabytes, in_calls, seconds, serving, show

from tactful import AsyncClient

LABSE_PEERS = [
    "sentence-transformers, defaults",
    "sentence-transformers, bf16",
    "sentence-transformers, ONNX",
]
LABSE_PEERS += ["Infinity, defaults", "Infinity, bf16"]
FASTEST_LABSE_PEERS = ["OpenVINO bf16", "OpenVINO bf16, throughput mode", "OpenVINO int8"]
T5_PEERS = ["transformers, fp32", "transformers, bf16"]
_T5 = {"kind": "seq2seq", "model": "google/flan-t5-base", "prefix": "Translate English to German", "beams": 1}


class Race(NamedTuple):
    work: str
    peers: list[str]
    draw: Callable  # the texts of one round
    call_size: int
    ours: Callable  # takes the texts


def races(server, client, texts):
    def race(work, peers, draw, size, call):
        return Race(work, peers, draw, size, lambda drawn: in_calls(call, drawn, size))

    async def one_each(drawn):
        async with AsyncClient(server.address) as many:

            async def caller(own):
                for text in own:
                    await many.embed([text])

            await asyncio.gather(*(caller(drawn[start::64]) for start in range(64)))

    def documents():
        return [texts.prose(1000, "en") for _ in range(12)]

    chat, rewrite = partial(texts.chat, 256), partial(client.rewrite, method="t5")
    return [
        race("Embed", LABSE_PEERS + FASTEST_LABSE_PEERS, chat, 256, client.embed),
        Race("Embed, 64 callers", FASTEST_LABSE_PEERS, chat, 256, lambda drawn: asyncio.run(one_each(drawn))),
        race(
            "Toxicity",
            ["toxic-bert, defaults", "toxic-bert, bf16"],
            partial(texts.chat, 256, "en"),
            64,
            client.toxicity,
        ),
        race(
            "Moderate",
            ["toxic-bert and T5-base, bf16"],
            partial(texts.mixed, client, 256, 0.1, "en"),
            64,
            client.moderate,
        ),
        race(
            "Detect", ["RoBERTa detector, defaults", "RoBERTa detector, bf16"], documents, 12, client.detect
        ),
        race("T5, one text a call", T5_PEERS, partial(texts.chat, 10, "en"), 1, rewrite),
        race("T5, 32 texts a call", T5_PEERS, partial(texts.chat, 32, "en"), 32, rewrite),
    ]


@contextlib.contextmanager
def peer_process(name, pythons):
    """Yields the first of the environments that can run it, or None."""
    for python in pythons:
        command = [python, Path(__file__).with_name("peers.py"), name]
        started, pipe = time.perf_counter(), subprocess.PIPE
        with (
            tempfile.TemporaryFile("w+") as log,
            subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, text=True) as process,
        ):
            if process.stdout.readline():
                process.start_seconds = time.perf_counter() - started
                yield process
                return
            log.seek(0)
            cause = log.read().strip().rpartition("\n")[2]
    print(f"{name} did not run: {cause}", file=sys.stderr)
    yield None


def run_race(race, peer, rounds):
    def theirs(drawn):
        print(json.dumps([drawn, race.call_size]), file=peer.stdin, flush=True)
        return float(peer.stdout.readline())

    rates = []
    for index in range(-1, rounds):
        drawn = race.draw()
        drawn = drawn if index >= 0 else drawn[: max(1, len(drawn) // 4)]  # a warm-up
        rates.append([len(drawn) / seconds(race.ours, drawn), len(drawn) / theirs(drawn)])
        time.sleep(0.3)  # until the peer's threads stop spinning
    ours, others = zip(*rates[1:], strict=True)
    ratios = [our / other for our, other in rates[1:]]
    return {
        "Tactful, texts/s": statistics.median(ours),
        "Peer, texts/s": statistics.median(others),
        "Ratio": statistics.median(ratios),
        "Range": f"{min(ratios):.3g}–{max(ratios):.3g}",
        "Peer's start, s": peer.start_seconds,
        "Peer's GB": gigabytes(peer.pid),
    }


def ratios(texts, options):
    rows = []
    env = UNCACHED | ({"TACTFUL_METHODS": json.dumps({"t5": _T5})} if options.wants("T5") else {})
    with serving(env=env) as (server, client):
        every = [race for race in races(server, client, texts) if options.wants(race.work)]
        for name in filter(options.wants_peer, dict.fromkeys(name for race in every for name in race.peers)):
            with peer_process(name, options.pythons) as peer:
                for race in (race for race in every if peer and name in race.peers):
                    rows.append({"Work": race.work, "Peer": name} | run_race(race, peer, options.rounds))
    rows.sort(key=lambda row: [race.work for race in every].index(row["Work"]))
    show("Beside peers", rows)
    if options.chart:
        draw_chart(rows, options.chart)


def draw_chart(rows, path):
    """Each kind of work against its fastest peer."""
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "tactful"}
    closest = {row["Work"]: row for row in sorted(rows, key=lambda row: -row["Ratio"])}
    shown = sorted(closest.values(), key=lambda row: row["Ratio"])
    axes = Figure((7.5, 3.8), layout="constrained").subplots()
    labels = [f"{row['Work']}\n{row['Peer']}" for row in shown]
    bars = axes.barh(labels, [row["Ratio"] for row in shown], color="#0f766e")
    axes.bar_label(bars, [f"{row['Ratio']:.3g}×" for row in shown], padding=4)
    axes.axvline(1, color="#b42318", linewidth=1)
    axes.set_xlabel("Tactful's throughput over that of the fastest peer (red: level)")
    axes.tick_params(axis="y", labelsize=8, length=0)
    axes.spines[["top", "right"]].set_visible(False)
    axes.figure.savefig(path, metadata={"Date": None})
