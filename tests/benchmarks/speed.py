"""Times Tactful over gRPC beside its peers, in turn, on the same texts and cores.

    python tests/benchmarks/speed.py [embed|toxicity|suggestion|detector|footprint]... [--texts FILE...]

Each figure is the median of three rounds, and no round sees a text twice.
"""

import argparse
import random
import statistics
import sys
import time
import timeit
from functools import partial
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))
from support import running

from tactful import Client
from tactful_gateway.cli.datasets import read_texts
from tactful_services.runtime.config import LABSE, LABSE_REVISION
from tactful_services.toxicity.written import written_examples

ROUNDS = 3
CALL_SIZE = 64
LONGEST_MESSAGE = 200
ROBERTA = "openai-community/roberta-base-openai-detector"


def rate(work, texts, per_round):
    """Texts a second."""
    assert len(texts) >= ROUNDS * per_round + 8, f"needs {ROUNDS * per_round + 8} distinct texts"
    work(texts[-8:])
    rates = []
    for start in range(0, ROUNDS * per_round, per_round):
        started = time.perf_counter()
        work(texts[start : start + per_round])
        rates.append(per_round / (time.perf_counter() - started))
    return statistics.median(rates)


def in_calls(call, size=CALL_SIZE):
    return lambda texts: [call(texts[start : start + size]) for start in range(0, len(texts), size)]


def show(work, ours, peers):
    print(f"{work}: Tactful {ours:,.1f} texts/s")
    for name, theirs in peers.items():
        print(f"  {name}: {theirs:,.2f} texts/s, {ours / theirs:.1f}x")


def embed(client, texts):
    import torch
    from sentence_transformers import SentenceTransformer

    peer = SentenceTransformer(LABSE, revision=LABSE_REVISION, device="cpu")
    peers = {"sentence-transformers, defaults": rate(peer.encode, texts, 256)}
    peers["sentence-transformers, bf16"] = rate(peer.to(torch.bfloat16).encode, texts, 256)
    show("Embed", rate(client.embed, texts, 256), peers)


def toxicity(client, texts):
    import torch
    from transformers import pipeline

    peer = pipeline("text-classification", "unitary/toxic-bert", device="cpu", dtype=torch.bfloat16)
    theirs = rate(lambda part: peer(part, batch_size=32, truncation=True), texts, 256)
    show("Toxicity", rate(in_calls(client.toxicity), texts, 256), {"toxic-bert, bf16, batches of 32": theirs})


def suggestion(client, texts):
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    offered = [text for text, item in zip(texts, client.toxicity(texts[:2000]), strict=False) if item.flagged]
    name = "google/flan-t5-base"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name)

    def generate(part):
        # An untuned T5 does not rewrite, so it is held to the length of the source, as a rewrite would be.
        inputs = tokenizer(part, return_tensors="pt")
        length = inputs.input_ids.shape[1]
        model.generate(**inputs, min_new_tokens=length, max_new_tokens=length, do_sample=False)

    theirs = rate(in_calls(generate, 1), offered, 8)
    show(
        "Moderate, one toxic text a call",
        rate(in_calls(client.moderate, 1), offered, 40),
        {"T5-base": theirs},
    )


def detector(client, texts):
    import torch
    from transformers import pipeline

    size = 12
    documents = [" ".join(texts[start : start + size]) for start in range(0, len(texts) - size, size)]
    peers = {}
    for name, dtype in {"defaults": torch.float32, "bf16": torch.bfloat16}.items():
        peer = pipeline("text-classification", ROBERTA, device="cpu", dtype=dtype)
        peers[f"RoBERTa, {name}"] = rate(partial(peer, truncation=True), documents, 12)
    words = statistics.mean(len(text.split()) for text in documents)
    show(f"Detect, documents of {words:.0f} words", rate(client.detect, documents, 32), peers)
    for length in (10_000, 100_000):
        long = [
            " ".join(random.Random(seed).choices(texts, k=length // 10))[:length] for seed in range(ROUNDS)
        ]
        seconds = [timeit.timeit(partial(client.detect, [text]), number=1) for text in long]
        print(f"  one text of {length:,} characters: {statistics.median(seconds):.2f} s")


def footprint(_, texts):
    started = time.perf_counter()
    with running() as server, Client(server.address) as client:
        client.moderate(["you are an idiot"])
        print(f"Warm start to the first answer: {time.perf_counter() - started:.1f} s")
        for call in (client.moderate, client.embed, client.detect):
            call(texts[:256])
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        peak = int(status.split("VmHWM:")[1].split()[0]) * 1024
        now = psutil.Process(server.process.pid).memory_info().rss
        print(f"Memory of the whole stack: {now / 1e9:.2f} GB, {peak / 1e9:.2f} GB at its peak")


def load_texts(files):
    """Distinct texts of chat length, shuffled."""
    texts = [text for file in files or [] for text in read_texts(file, "utf-8-sig")]
    texts = dict.fromkeys(texts or (item.text for item in written_examples()))
    chat = [text for text in texts if 0 < len(text.strip()) <= LONGEST_MESSAGE]
    return random.Random(0).sample(chat, len(chat))


def main():
    benchmarks = {work.__name__: work for work in (embed, toxicity, suggestion, detector, footprint)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(benchmarks))
    parser.add_argument("--texts", type=Path, nargs="*", help="Default: Tactful's own example sentences.")
    arguments = parser.parse_args()
    texts = load_texts(arguments.texts)
    with running() as server, Client(server.address) as client:
        for name in arguments.names:
            benchmarks[name](client, texts)


if __name__ == "__main__":
    main()
