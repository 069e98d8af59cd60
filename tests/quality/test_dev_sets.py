"""Floors a little under the model cards' figures, so that a change cannot lose quality unnoticed."""

import json
import random
from itertools import zip_longest

import numpy as np
import pytest
from sacrebleu.metrics import CHRF
from support import DATA, needs_data, tactful

from tactful_gateway.cli.datasets import read_fluent_texts, read_pairs
from tactful_gateway.evaluation.binary import auc
from tactful_services.fluency.corruption import MIN_WORDS, corrupt
from tactful_services.fluency.model import FluencyJudge
from tactful_services.runtime.config import load_config

pytestmark = needs_data


def evaluated(server, what, *names):
    files = [next(DATA.glob(f"*/{name}.dev.*")) for name in names]
    result = tactful("evaluate", what, *files, "--server", server.address)
    assert result.returncode == 0, result.stderr
    reports = map(json.loads, result.stdout.splitlines())
    return [
        {name: x["value"] for name, x in r.items() if isinstance(x, dict) and "value" in x} for r in reports
    ]


def test_toxicity(server):
    okru, chan, olid, *identities = evaluated(
        server, "toxicity", "ru-okru", "ru-2ch", "en-olid", "ru-identity", "en-identity"
    )
    assert okru["f1"] >= 0.89 and okru["clean_flagged"] <= 0.02
    assert chan["auc"] >= 0.92 and olid["auc"] >= 0.84
    assert all(item["clean_flagged"] <= 0.02 and item["auc"] >= 0.95 for item in identities)


def test_detection(server):
    (russian,) = evaluated(server, "detector", "ru-llm")
    assert russian["accuracy"] >= 0.87 and russian["people_accused"] <= 0.03


@pytest.mark.parametrize(("name", "floor"), [("ru-russe", 71.5), ("en-paradetox", 77.5)])
def test_rewrites(client, name, floor):
    sources, references = zip(*read_pairs(DATA / f"detox/{name}.dev.tsv", "utf-8"), strict=True)
    rewrites = [item.rewrite for item in client.rewrite(sources)]
    assert CHRF().corpus_score(rewrites, list(zip_longest(*references))).score >= floor


@pytest.mark.parametrize(("name", "floor"), [("ru-russe", 0.85), ("en-paradetox", 0.9)])
def test_fluency(server, name, floor):
    assert server.address  # the model is exported by now
    texts = read_fluent_texts(DATA / f"detox/{name}.dev.tsv", "utf-8")
    real, rng = [text for text in texts if len(text.split()) >= MIN_WORDS], random.Random(0)
    words = [word for text in real for word in text.split() if word.isalpha()]
    judge = FluencyJudge(load_config())
    plans = map(judge.plan, [*real, *(corrupt(text, words, rng) for text in real)])
    scores = np.array([plan.finish(judge.run(plan.pieces)).fluency for plan in plans])
    assert auc(np.arange(len(scores)) < len(real), scores) >= floor
