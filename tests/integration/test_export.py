"""Exported graphs against the models that they came from."""

import numpy as np
import pytest
from support import running, tactful

from tactful import Client
from tactful_services.runtime.config import LABSE, LABSE_REVISION, Config

TOXIC_BERT = "unitary/toxic-bert"
SHORT = [
    "Встретимся у входа в семь.",
    "ну и погодка сегодня)))",
    "Квартальный отчёт нужно сдать до пятницы, иначе бухгалтерия не успеет его проверить.",
    "lol no",
    "Could you send me the slides from Tuesday's meeting?",
    "The bridge was closed after inspectors found cracks in two of its supports.",
]
LONG = [" ".join(SHORT[:3] * 5), " ".join(SHORT[3:] * 6)]


def test_labse_vectors_match_sentence_transformers(client):
    from sentence_transformers import SentenceTransformer

    expected = SentenceTransformer(LABSE, revision=LABSE_REVISION, device="cpu").encode(SHORT + LONG)
    cosines = (expected * np.array([item.embedding for item in client.embed(SHORT + LONG)])).sum(axis=1)
    assert cosines.mean() >= 0.998 and cosines.min() >= 0.99


def test_a_hub_classifier_plugs_in_as_the_toxicity_model():
    from transformers import pipeline

    texts = ["Shut up, you stupid idiot.", "I will kill you.", *SHORT[3:]]
    expected = pipeline("text-classification", TOXIC_BERT, device="cpu", top_k=None)(texts)
    with (
        running("toxicity", "--model", TOXIC_BERT) as service,
        running("gateway", env={"TACTFUL_TOXICITY__ADDRESS": service.address}) as gateway,
        Client(gateway.address) as client,
    ):
        verdicts = client.toxicity(texts)
        buried = client.toxicity([f"{SHORT[5]} " * 80 + texts[0]])[0]
    for verdict, scores in zip(verdicts, expected, strict=True):
        by_name = {item["label"]: item["score"] for item in scores}
        assert verdict.toxicity == pytest.approx(by_name["toxic"], abs=0.02)
        assert verdict.labels["threat"] == pytest.approx(by_name["threat"], abs=0.03)
    assert buried.flagged


@pytest.mark.parametrize("precision", ["fp16", "fp32"])
def test_other_precisions_agree_with_int8(client, precision):
    texts = [*SHORT, "Закрой рот, тупица."]
    with (
        running("toxicity", "--precision", precision) as service,
        running("gateway", env={"TACTFUL_TOXICITY__ADDRESS": service.address}) as gateway,
        Client(gateway.address) as other,
    ):
        assert other.info().models[0].precision == precision
        scores = [item.toxicity for item in other.toxicity(texts)]
    assert scores == pytest.approx([item.toxicity for item in client.toxicity(texts)], abs=0.02)


@pytest.mark.parametrize("service", ["embedding", "fluency"])
def test_the_fp16_graphs_that_a_gpu_runs_pass_the_check_on_a_cpu(service):
    checked = tactful("check", service, "--precision", "fp16", "--seconds", 0.1)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    name, device, precision, difference, limit, _, rate = checked.stdout.splitlines()[1].split()
    assert (name, device, precision) == (service, "cpu", "fp16")
    assert 0 < float(difference) <= float(limit) and int(rate.replace(",", "")) > 0


def test_onnx_runtime_keeps_no_telemetry(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    env = {
        "HOME": str(tmp_path),
        "XDG_CACHE_HOME": str(tmp_path),
        "TACTFUL_CACHE_DIR": str(Config().cache_dir),
    }
    assert tactful("toxicity", "hello", env=env).returncode == 0
    assert not list(tmp_path.rglob(".onnxruntime"))
