"""The one-process server, through real clients."""

import asyncio
import json
import shutil
import subprocess
from pathlib import Path

import grpc
import numpy as np
import psutil
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from hypothesis import given, settings
from hypothesis import strategies as st
from support import tactful

from tactful import AsyncClient, InvalidInputError
from tactful.v1 import gateway_pb2, gateway_pb2_grpc
from tactful_services.runtime.config import LABSE, LABSE_REVISION, SERVICES

TEXTS = [
    "Спасибо, всё получилось.",
    "Send the fucking invoice by 5 pm, moron.",
    "",
    "Какого хрена ты опять удалил мои файлы?",
    "ok",
    "The committee will meet again in March to review the budget. " * 12,
    " \n",
]


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.address) as opened:
        yield opened


def test_info_names_each_model(client):
    models = {model.service: model for model in client.info().models}
    assert tuple(models) == SERVICES
    assert (models["embedding"].name, models["embedding"].revision) == (LABSE, LABSE_REVISION)
    assert all(
        item.revision and item.device == "cpu" and "int8" in item.precision for item in models.values()
    )


def test_health(channel):
    for service in ("", "tactful.v1.GatewayService"):
        reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=service))
        assert reply.status == reply.SERVING


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="grpcurl is not installed")
def test_grpcurl_calls_the_gateway_by_reflection(server):
    request = json.dumps({"texts": ["you are an idiot"]})
    command = ["grpcurl", "-plaintext", "-d", request, server.address, "tactful.v1.GatewayService/Moderate"]
    assert json.loads(subprocess.check_output(command))["results"][0]["verdict"] == "toxic"


def test_serving_loads_neither_torch_nor_transformers(server, client):
    client.moderate(TEXTS)
    libraries = {Path(region.path).name for region in psutil.Process(server.process.pid).memory_maps()}
    assert any("onnxruntime" in name for name in libraries)
    assert not any("torch" in name for name in libraries)


def test_translations_are_closer_than_strangers(client):
    texts = ["The cat sleeps on the sofa.", "Кошка спит на диване.", "Interest rates rose again."]
    english, russian, other = (np.array(item.embedding) for item in client.embed(texts))
    assert english.shape == (768,)
    assert np.linalg.norm(english) == pytest.approx(1, abs=1e-5)
    assert english @ russian > 0.85 > 0.4 > english @ other


def test_each_score_notices_its_own_fault(client):
    source = "Why the fuck did you delete all of my files yesterday?"
    outputs = [
        "Why did you delete all of my files yesterday?",
        source,
        "The weather is lovely in the mountains.",
        "Why files you of did my all delete yesterday the?",
    ]
    good, copied, unrelated, scrambled = scores = client.score([source] * 4, outputs)
    assert good.j > 0.7
    assert copied.sta < 0.3 and (copied.sim, copied.fl) == (1, 1)
    assert unrelated.sim < 0.2
    assert scrambled.fl < 0.3
    assert scores.mean.j == pytest.approx(sum(item.sta * item.sim * item.fl for item in scores) / 4)


def numbers(client, texts):
    columns = [
        [[item.toxicity, *item.labels.values()] for item in client.toxicity(texts)],
        [item.embedding for item in client.embed(texts)],
        [[item.machine_probability] for item in client.detect(texts)],
        [[item.sta, item.sim, item.fl] for item in client.score(["It works well."] * len(texts), texts)],
    ]
    return [np.concatenate(row) for row in zip(*columns, strict=True)]


def test_a_text_scores_the_same_alone_and_in_a_batch(client):
    for text, in_batch, rewriting in zip(TEXTS, numbers(client, TEXTS), client.rewrite(TEXTS), strict=True):
        assert np.abs(numbers(client, [text])[0] - in_batch).max() <= 1e-4
        assert client.rewrite([text]) == [rewriting]


async def test_concurrent_callers_each_get_their_own_answer(server, client):
    async with AsyncClient(server.address) as shared:
        answers = await asyncio.gather(*(shared.moderate([text]) for text in TEXTS * 5))
    expected = [(item.verdict, item.suggestion, item.reason) for item in client.moderate(TEXTS)]
    assert [(item.verdict, item.suggestion, item.reason) for (item,) in answers] == expected * 5


def test_blank_texts_get_a_normal_result_in_their_place(client):
    texts = ["", "you are an idiot", " \n"]
    assert [item.verdict for item in client.moderate(texts)] == ["clean", "toxic", "clean"]
    assert [item.rewrite for item in client.rewrite(texts)][::2] == texts[::2]
    assert [item.verdict for item in client.detect(texts)] == ["undecided"] * 3
    assert client.moderate([]) == []


def test_the_end_of_a_long_text_counts_in_every_model(client):
    head = "The parcel arrived on Tuesday and is waiting at the post office. " * 60
    plain, ending = (
        head + "Please collect it.",
        head + "Collect the fucking parcel, moron. " + "of of the by " * 60,
    )
    (first, second), (scores,) = client.detect([plain, ending]), client.score([plain], [ending])
    assert first.machine_probability != pytest.approx(second.machine_probability, abs=1e-3)
    assert scores.sta < 0.5 and scores.sim < 0.999 and scores.fl < 0.99
    rewrite = client.rewrite([ending])[0].rewrite
    assert rewrite.startswith(head) and "fucking" not in rewrite


def test_the_client_splits_a_large_list(client):
    verdicts = client.toxicity(["hello"] * 2100 + ["you are an idiot"])
    assert [item.flagged for item in verdicts] == [False] * 2100 + [True]


@pytest.mark.parametrize(
    ("texts", "code", "limit"),
    [
        (["x" * 100_001], "INVALID_ARGUMENT", "100,000"),
        (["x"] * 1001, "INVALID_ARGUMENT", "1,000"),
        (["x" * 100_000] * 170, "RESOURCE_EXHAUSTED", str(16 * 1024 * 1024)),
    ],
    ids=["characters", "texts", "bytes"],
)
def test_a_call_past_a_limit_is_refused_with_the_limit(channel, texts, code, limit):
    with pytest.raises(grpc.RpcError) as refusal:
        gateway_pb2_grpc.GatewayServiceStub(channel).Moderate(gateway_pb2.ModerateRequest(texts=texts))
    assert refusal.value.code().name == code
    assert limit in refusal.value.details()


def test_an_unknown_policy_is_refused(client):
    with pytest.raises(InvalidInputError, match="this server has default, strict"):
        client.moderate(["hello"], policy="stricter")


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.text() | st.sampled_from([" idiot ", "блять", ". ", "\n", "🖕", "[SEP]"]), max_size=6).map(
        "".join
    )
)
def test_any_unicode_gets_an_answer(client, text):
    (result,) = client.moderate([text])
    assert all(0 <= span.start < span.end <= len(text) for span in result.spans + result.sentences)
    assert result.flagged == bool(result.spans)
    assert result.verdict == "clean" or (result.suggestion is None) != (result.reason is None)
    assert np.isfinite(numbers(client, [text])[0]).all()
    assert len(client.rewrite([text])) == 1


def test_users_text_stays_out_of_the_log(server, client):
    client.moderate(["swordfish is my fucking password"])
    assert "swordfish" not in server.log


def test_a_taken_port_is_refused(server):
    result = tactful("serve", "gateway", "--port", server.address.rpartition(":")[2], timeout=60)
    assert result.returncode == 1
    assert "the port is taken" in result.stderr
