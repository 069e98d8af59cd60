"""Models that hang, throw or are swamped, in real processes."""

import asyncio
import contextlib
import sys
from collections import Counter
from types import SimpleNamespace

import grpc
import httpx
import pytest
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from load import fresh
from support import ROOT, eventually, free_port, metric, running

from tactful import AsyncClient, Client, DeadlineError, OverloadedError, TactfulError, UnavailableError


@pytest.fixture(scope="module")
def faulty(server, config_file, tmp_path_factory):
    assert server.address  # the models are exported by now
    folder, probes = tmp_path_factory.mktemp("faults"), f"127.0.0.1:{free_port()}"
    program = sys.executable, ROOT / "tests/faulty.py", folder
    arguments = "--config", config_file, "--metrics-port", probes.rpartition(":")[2]
    with (
        running(*arguments, program=program, env={"TACTFUL_HANG_SECONDS": "3"}) as started,
        Client(started.address) as client,
        grpc.insecure_channel(started.address) as channel,
    ):

        def health():
            status = HealthCheckResponse.ServingStatus.Name(
                HealthStub(channel).Check(HealthCheckRequest()).status
            )
            return status, *(httpx.get(f"http://{probes}/{path}").status_code for path in ("readyz", "livez"))

        @contextlib.contextmanager
        def fault(name):
            (folder / name).touch()
            try:
                yield
            finally:
                (folder / name).unlink()
            eventually(lambda: health() == ("SERVING", 200, 200) and not client.info().unavailable)
            assert client.toxicity([fresh("you idiot")])[0].flagged

        yield SimpleNamespace(server=started, client=client, health=health, fault=fault, probes=probes)


def test_a_model_that_hangs(faulty):
    with faulty.fault("hang"), Client(faulty.server.address, timeout=0.3) as hurried:
        with pytest.raises(DeadlineError):
            hurried.toxicity([fresh("hello")])
        # HTTP has no deadline, and is answered once the hang is noticed.
        reply = httpx.post(f"{faulty.server.url}/v1/toxicity", json={"texts": [fresh("hello")]}, timeout=60)
        assert (reply.status_code, reply.json()["error"]["message"]) == (503, "the toxicity model has hung")
        eventually(lambda: faulty.health() == ("NOT_SERVING", 503, 503))


def test_a_model_that_throws(faulty):
    with faulty.fault("throw"):
        with pytest.raises(TactfulError, match="toxicity model failed with RuntimeError"):
            faulty.client.moderate([fresh("hello")])
        eventually(lambda: faulty.health() == ("NOT_SERVING", 503, 200))
        with pytest.raises(UnavailableError, match="the toxicity model fails"):
            faulty.client.moderate([fresh("hello")])
        assert faulty.client.info().unavailable == ["toxicity"]
        assert metric(faulty.probes, 'tactful_model_up{service="toxicity"}') == 0


def test_a_repeated_text_is_remembered_for_each_policy_apart(faulty):
    text, hits = fresh("you moron"), 'tactful_cache_hits_total{service="toxicity"}'
    before = metric(faulty.probes, hits)
    first, twin = faulty.client.toxicity([text, text])
    assert [first] == [twin] == faulty.client.toxicity([text])
    assert metric(faulty.probes, hits) == before + 2
    assert first.flagged and not faulty.client.toxicity([text], "pirates")[0].flagged


async def test_one_bad_text_fails_its_own_call_only(faulty):
    texts = [fresh("a poison secret" if index % 10 == 3 else "you idiot") for index in range(60)]
    async with AsyncClient(faulty.server.address) as client:
        results = await asyncio.gather(*(client.toxicity([text]) for text in texts), return_exceptions=True)
    for text, result in zip(texts, results, strict=True):
        assert type(result) is TactfulError if "poison" in text else result[0].flagged
    await asyncio.sleep(0.5)  # for the model to be tried on its sample
    assert faulty.health() == ("SERVING", 200, 200)
    assert "ValueError" in faulty.server.log
    assert "secret" not in faulty.server.log + repr(results[3])


async def test_a_swamped_model_refuses_what_it_cannot_finish_and_answers_the_rest(server):
    def texts():
        return [fresh("The parcel reached the depot on Monday, and left it the next day") for _ in range(16)]

    async with AsyncClient(server.address, timeout=5) as client:
        for _ in range(3):
            await client.embed(texts())
        results = await asyncio.gather(*(client.embed(texts()) for _ in range(400)), return_exceptions=True)
        kinds = Counter(map(type, results))
        assert kinds[list] and kinds[OverloadedError] > kinds[DeadlineError]
        assert len(await client.embed(texts())) == 16
