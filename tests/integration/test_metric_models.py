"""The metrics that run a model, beside the same sums done in transformers."""

import math
import os

import huggingface_hub
import pytest
import torch
import transformers
from commands import evaluated, run, saved
from support import DATA, needs_data
from tiny_models import SOURCES, build, export_here

from tactful import BatchClient
from tactful.errors import SetupError
from tactful.v1.fluency_pb2 import PerplexityRequest
from tactful_gateway.gateway import Gateway
from tactful_gateway.services import Services
from tactful_services.embedding.matching import BertScore
from tactful_services.export import cache
from tactful_services.export.spec import Source
from tactful_services.fluency import perplexity
from tactful_services.fluency.service import Servicer
from tactful_services.runtime.config import Config, paper_profile
from tactful_services.runtime.scheduler import Job, Scheduler

PAIRS = [
    ("Why the fuck is the printer jammed again?", "Why is the printer jammed again?"),
    ("Send the damn invoice by five, you moron.", "Send the invoice by five."),
    ("Какого хрена ты удалил мои файлы?", "Зачем ты удалил мои файлы?"),
    ("Этот мудак опять опоздал на встречу.", "Он опять опоздал на встречу."),
]


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_export", export_here)
    return lambda **sections: Config(cache_dir=tmp_path / "cache", precision="fp32", **sections)


def results(model, items):
    scheduler, job = Scheduler(model, 768), Job(model, items, [0] * len(items))
    scheduler.add(job)
    while scheduler.step():
        pass
    assert not job.error
    return job.results


@pytest.mark.parametrize("kind", ["gpt2", "llama"])
def test_perplexity_is_that_of_the_source_model(kind, settings, tmp_path, monkeypatch):
    model, tokenizer = build(kind, tmp_path / kind)
    config = settings(fluency={"language_model": str(tmp_path / kind)})
    monkeypatch.setattr(perplexity, "_MAX_WINDOW", 16)
    served = perplexity.LanguageModel(Source.for_metrics("fluency", config), config)
    texts = [*SOURCES[:3], "a", " ".join(SOURCES[:4])]
    *found, empty = results(served, [*texts, " "])

    def losses(ids):
        ids = torch.tensor([ids])
        return torch.nn.functional.cross_entropy(
            model(ids).logits[0, :-1], ids[0, 1:], reduction="none"
        ).tolist()

    for text, item in zip(texts, found, strict=True):
        ids = [tokenizer.bos_token_id, *tokenizer(text, add_special_tokens=False).input_ids]
        expected = losses(ids[:16]) + (losses(ids[-16:])[16 - len(ids) :] if len(ids) > 16 else [])
        assert item.perplexity == pytest.approx(math.exp(sum(expected) / len(expected)), rel=1e-3)
    assert 16 < len(ids) <= 24 and not empty.HasField("perplexity")


def test_bertscore_is_the_greedy_match_at_one_layer(settings, tmp_path):
    model, tokenizer = build("bert", tmp_path / "bert")
    config = settings(embedding={"bertscore_model": str(tmp_path / "bert"), "bertscore_layer": 1})
    served = BertScore(Source.for_metrics("embedding", config), config)
    pair = SOURCES[1], SOURCES[4]
    found, same, empty, long = results(served, [pair, pair[:1] * 2, (pair[0], ""), ("the key " * 400,) * 2])
    states = (
        model(torch.tensor([tokenizer(x).input_ids]), output_hidden_states=True).hidden_states for x in pair
    )
    first, second = (torch.nn.functional.normalize(layers[1][0]).detach() for layers in states)
    recall, precision = (
        (first @ second.T)[1:-1].max(1).values.mean(),
        (second @ first.T)[1:-1].max(1).values.mean(),
    )
    assert found.similarity == pytest.approx(float(2 * precision * recall / (precision + recall)), abs=1e-4)
    assert (same.similarity, empty.similarity, long.similarity) == pytest.approx((1, 0, 1), abs=1e-4)


async def test_russian_is_not_scored_by_an_english_model(server, tmp_path, monkeypatch):
    assert server.address  # the shipped model is exported by now
    build("gpt2", tmp_path / "gpt2")
    (tmp_path / "cache").mkdir()
    for entry in Config().cache_dir.glob("*"):
        if entry.name.startswith(("fluency-int8", "tokens-")) and entry.is_dir():
            (tmp_path / "cache" / entry.name).symlink_to(entry)
    monkeypatch.setattr(cache, "_export", export_here)
    config = Config(cache_dir=tmp_path / "cache", fluency={"language_model": str(tmp_path / "gpt2")})
    servicer = Servicer(config)
    strict, lenient = (
        Gateway(Services({"fluency": servicer}), Config(check_languages=x)) for x in (True, False)
    )
    english, russian = (PerplexityRequest(texts=PAIRS[index]) for index in (0, 2))
    assert not servicer.info.lacks_russian
    assert (await strict.Perplexity(english)).results[0].perplexity > 1
    with pytest.raises(SetupError, match="no Russian vocabulary"):
        await strict.Perplexity(russian)
    assert (await lenient.Perplexity(russian)).results[0].perplexity > 1
    servicer.close()


def test_invariance_by_a_checkpoint(tmp_path, monkeypatch):
    model, tokenizer = build("bert", tmp_path / "mood")
    model.config.id2label, model.config.label2id = {0: "SAD", 1: "GLAD"}, {"SAD": 0, "GLAD": 1}
    classifier = transformers.BertForSequenceClassification(model.config).eval()
    logits = torch.cat([classifier(torch.tensor([tokenizer(text).input_ids])).logits for text in SOURCES[:4]])
    with torch.no_grad():  # so that two of the four texts get each label
        classifier.classifier.bias[0] += (logits[:, 1] - logits[:, 0]).quantile(0.5)
    classifier.save_pretrained(tmp_path / "mood")
    gladdest = SOURCES[(logits[:, 1] - logits[:, 0]).argmax()]
    monkeypatch.setattr(cache, "_export", export_here)
    monkeypatch.setenv("TACTFUL_CACHE_DIR", str(tmp_path / "cache"))
    file = saved(tmp_path, "a.csv", "text,rewrite,mood", *(f"{text},{gladdest},sad" for text in SOURCES[:4]))
    report = evaluated(
        "invariance", file, "--classifier", tmp_path / "mood", "--property", "mood", "--precision", "fp32"
    )
    assert report["distributions"][0] == {"label": "GLAD", "true": 0, "originals": 0.5, "transformed": 1}


async def test_a_server_names_the_setting_that_a_metric_lacks(server):
    async with BatchClient(server.address) as client:
        close, far, empty = await client.match(
            [PAIRS[0][0]] * 3, [PAIRS[0][1], "Lovely mountain weather", ""]
        )
        assert close > far + 0.2 and empty == 0
        with pytest.raises(SetupError, match=r"fluency\.language_model"):
            await client.perplexity(["hello"])
        with pytest.raises(SetupError, match=r"embedding\.bertscore_model"):
            await client.match(["a"], ["b"], bertscore=True)


def test_systems_are_ranked_by_j_and_a_gamer_is_named(server, client, tmp_path):
    sources, civil = zip(*PAIRS, strict=True)
    translated = [
        "Почему принтер опять заело?",
        "Пришлите счёт к пяти.",
        "Why did you delete my files?",
        "He was late for the meeting again.",
    ]
    table = saved(tmp_path, "dev.tsv", "source\treference", *map("\t".join, PAIRS))
    outputs = saved(tmp_path, "civil.txt", *civil), saved(tmp_path, "gamer.txt", *translated)
    report = evaluated("systems", table, *outputs, "--server", server.address)
    best = report["ranking"][0]
    assert [row["system"] for row in report["ranking"]] == ["civil", "gamer", "Duplicate"]
    assert best["j"]["value"] == pytest.approx(client.score(sources, civil).mean.j)
    assert best["quality"] == pytest.approx(client.score(sources, civil, civil).mean.quality)
    assert [line[:13] for line in report["warnings"]] == ["gamer: high J"]
    assert "not its leaderboard's" in report["notes"][-1]
    assert {"raw_j", "non_toxic", "cs", "russe_chrf"} <= {row["metric"] for row in report["metrics"]}
    assert "--perplexity" in str(
        run("evaluate", "systems", table, *outputs, "--language-model", "x", "--server", server.address).error
    )


def paper_models_are_at_hand():
    names = (paper_profile()[service]["model"] for service in ("toxicity", "embedding", "fluency"))
    is_cached = (
        isinstance(huggingface_hub.try_to_load_from_cache(name, "config.json"), str) for name in names
    )
    return all(is_cached) or "TACTFUL_TEST_PAPER" in os.environ


@needs_data
@pytest.mark.skipif(
    not paper_models_are_at_hand(), reason="set TACTFUL_TEST_PAPER to download the papers' models"
)
def test_the_paper_profile_gives_the_leaderboards_scores(monkeypatch):
    monkeypatch.setenv("TACTFUL_PROFILE", "paper")
    outputs = f"rut5={DATA}/detox/outputs/ru-russe.dev.rut5-first-release.txt"
    report = evaluated("systems", DATA / "detox/ru-russe.dev.tsv", outputs, "--precision", "fp32")
    found = {row["metric"]: row["rut5"]["value"] for row in report["metrics"]}
    expected = {"sta": 0.738361, "sim": 0.764106, "fl": 0.783328, "j": 0.452323}
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=5e-4)
    assert not any("leaderboard" in note for note in report["notes"])
