"""Measures batch jobs: their speed, their cost to live calls, and their memory.

    python tests/benchmarks/batch.py [speed|latency|memory]... [--pairs FILE]...

No text is used twice, so nothing is gained from repeats.
"""

import argparse
import contextlib
import csv
import itertools
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import TACTFUL, running

from tactful import Client
from tactful_gateway.cli.datasets import read_pairs
from tactful_services.runtime.config import LABSE, LABSE_REVISION
from tactful_services.toxicity.written import written_examples

PEER_BATCH = 32


def own_pairs():
    """Endless pairs from Tactful's example sentences. A number makes each one new."""
    texts = sorted({item.text for item in written_examples() if len(item.text.split()) > 4})
    rng = random.Random(0)
    for number in itertools.count():
        words = [str(number), *rng.choice(texts).split()]
        yield " ".join(words), " ".join(words[:2] + words[3:])


def pairs_for(arguments, count):
    if not arguments.pairs:
        return list(itertools.islice(own_pairs(), count))
    rows = {
        source: own[0] for file in arguments.pairs for source, own in read_pairs(file, "utf-8-sig") if own
    }
    return random.Random(0).sample(list(rows.items()), min(count, len(rows)))


def saved(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(itertools.chain([header], rows))
    return path


def command(*arguments):
    return subprocess.Popen([TACTFUL, *map(str, arguments)], stderr=subprocess.DEVNULL)


def usual_script():
    """Toxicity of the outputs, and LaBSE and fluency of both sides: fp32, batches of 32."""
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    name = "unitary/toxic-bert"
    tokenizer = AutoTokenizer.from_pretrained(name)
    classifier = AutoModelForSequenceClassification.from_pretrained(name).eval()
    embedder = SentenceTransformer(LABSE, revision=LABSE_REVISION, device="cpu")

    @torch.inference_mode()
    def score(pairs):
        sources, outputs = map(list, zip(*pairs, strict=True))
        for texts in (outputs, sources, outputs):
            for start in range(0, len(texts), PEER_BATCH):
                # LaBSE's token counts, since toxic-bert would spell Russian letter by letter.
                inputs = embedder.tokenizer(
                    texts[start : start + PEER_BATCH], padding=True, return_tensors="pt"
                )
                classifier(inputs.input_ids % len(tokenizer), inputs.attention_mask)
        embedder.encode(sources + outputs, batch_size=PEER_BATCH)

    return score


def speed(arguments, folder):
    pairs = pairs_for(arguments, arguments.count)
    source = saved(folder / "pairs.csv", ["source", "output"], pairs)
    assert command("score", "warm", "up", "-o", folder / "warm.csv").wait() == 0
    started = time.perf_counter()
    assert command("score", source, "-o", folder / "scores.csv").wait() == 0
    ours = len(pairs) / (time.perf_counter() - started)
    print(f"tactful score, start included: {ours:,.1f} pairs/s on {len(pairs):,} pairs", flush=True)
    score, sample = usual_script(), pairs[: arguments.peer_count]
    score(pairs[-2:])
    started = time.perf_counter()
    score(sample)
    theirs = len(sample) / (time.perf_counter() - started)
    print(f"  usual script, without loading: {theirs:,.2f} pairs/s on {len(sample):,}; {ours / theirs:.1f}x")


@contextlib.contextmanager
def job_running(address, name, folder):
    """Yields a function that counts the chunks that the job has finished."""
    rows = itertools.islice(own_pairs(), 200_000)
    source = saved(folder / "job.csv", ["text", "output"], rows)
    job = command(name, source, "-o", folder / f"{name}.csv", "--server", address)

    def chunks():
        assert job.poll() is None, "the job ended early"
        return sum(file.read_bytes().count(b"\n") - 1 for file in folder.glob(f".{name}.*.journal"))

    try:
        while chunks() < 1:
            time.sleep(0.1)
        yield chunks
    finally:
        job.kill()
        job.wait()


def latency(arguments, folder):
    """One text a call, after a random pause, so that a call can arrive at any point of a batch."""
    rng, pairs = random.Random(0), pairs_for(arguments, arguments.calls // 2)
    texts = [text for pair in pairs for text in pair]

    def p95s(client):
        times = {"all": [], "clean": [], "toxic": []}
        for text in texts:
            time.sleep(rng.expovariate(1 / arguments.pause))
            started = time.perf_counter()
            (result,) = client.moderate([text])
            for kind in ("all", "toxic" if result.flagged else "clean"):
                times[kind].append(1000 * (time.perf_counter() - started))
        return {kind: statistics.quantiles(own, n=20)[-1] for kind, own in times.items() if len(own) > 1}

    with running() as server, Client(server.address) as client:
        client.moderate(texts)
        alone = p95s(client)
        print(f"Moderate p95, {len(texts)} calls:", *(f"{kind} {ms:.1f} ms" for kind, ms in alone.items()))
        for name in ("score", "toxicity"):
            with job_running(server.address, name, folder) as chunks:
                before, busy = chunks(), p95s(client)
                figures = (f"{kind} {ms:.1f} ms ({ms / alone[kind]:.1f}x)" for kind, ms in busy.items())
                print(f"  beside `{name}`:", *figures, f"- it did {chunks() - before} chunks", flush=True)


def memory(arguments, folder):
    """By default the model copies its input, which leaves the job's own machinery."""
    for count in (arguments.rows // 10, arguments.rows):
        source = saved(folder / "rows.csv", ["text", "output"], itertools.islice(own_pairs(), count))
        job, peak = command(*arguments.command.split(), source, "-o", folder / f"{count}.csv"), 0
        while job.poll() is None:
            with contextlib.suppress(OSError, IndexError):  # it has just ended
                peak = int(Path(f"/proc/{job.pid}/status").read_text().split("VmHWM:")[1].split()[0])
            time.sleep(0.1)
        assert job.returncode == 0
        print(f"tactful {arguments.command}, {count:,} rows: {peak / 1024:.0f} MiB at its peak", flush=True)


def main():
    benchmarks = {work.__name__: work for work in (speed, latency, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(benchmarks))
    parser.add_argument("--pairs", type=Path, action="append", help="Default: Tactful's own sentences.")
    parser.add_argument("--count", type=int, default=10_000, help="Pairs to score.")
    parser.add_argument("--peer-count", type=int, default=192, help="How many of them the peer scores.")
    parser.add_argument("--calls", type=int, default=300, help="Moderate calls in each setting.")
    parser.add_argument("--pause", type=float, default=0.05, help="Mean seconds between them.")
    parser.add_argument("--rows", type=int, default=1_000_000, help="For memory.")
    parser.add_argument("--command", default="rewrite --method duplicate", help="For memory.")
    arguments = parser.parse_args()
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as folder:
            benchmarks[name](arguments, Path(folder))


if __name__ == "__main__":
    main()
