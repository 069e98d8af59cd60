"""Faults in a model, as a caller of a real gRPC server sees them."""

import asyncio
import threading

import grpc
import pytest

from tactful.v1.fluency_pb2 import Judgement, JudgeRequest
from tactful.v1.fluency_pb2_grpc import FluencyServiceStub
from tactful.v1.model_pb2 import ModelInfo
from tactful_services.fluency import service
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Plan
from tactful_services.runtime.server import serving


class FaultyModel:
    info = ModelInfo(service="fluency")

    def __init__(self):
        self.seen = []
        self.stuck, self.released = threading.Event(), threading.Event()

    def plan(self, text):
        return Plan([text], lambda _: Judgement(fluency=1))

    def run(self, pieces):
        self.seen += pieces
        if "hang" in pieces:
            self.stuck.set()
            self.released.wait(30)
        if any("secret" in piece for piece in pieces):
            raise ValueError(f"cannot read {pieces}")
        return pieces


@pytest.fixture
async def faulty(monkeypatch):
    model, config = FaultyModel(), Config(max_queued_texts=3)
    monkeypatch.setattr(service, "FluencyJudge", lambda _: model)
    servicer = service.Servicer(config)
    async with (
        serving({"fluency": servicer}, config, 0) as port,
        grpc.aio.insecure_channel(f"127.0.0.1:{port}") as channel,
    ):
        stub = FluencyServiceStub(channel)
        yield model, lambda *texts, timeout=30: stub.Judge(JudgeRequest(texts=texts), timeout=timeout)
        model.released.set()
    servicer.close()


async def test_a_crash_is_internal_and_quotes_no_text(faulty, caplog):
    _, judge = faulty
    call = judge("my secret")
    assert await call.code() == grpc.StatusCode.INTERNAL
    assert "ValueError" in caplog.text
    assert "my secret" not in caplog.text + await call.details()
    assert await judge("fine").code() == grpc.StatusCode.OK


async def test_a_full_queue_is_resource_exhausted(faulty):
    model, judge = faulty
    stuck = judge("hang", "more", "still more")
    await asyncio.to_thread(model.stuck.wait)
    assert await judge("refused").code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    model.released.set()
    assert await stuck.code() == grpc.StatusCode.OK


async def test_work_past_its_deadline_is_dropped(faulty):
    model, judge = faulty
    stuck = judge("hang")
    await asyncio.to_thread(model.stuck.wait)
    assert await judge("late", timeout=0.2).code() == grpc.StatusCode.DEADLINE_EXCEEDED
    await asyncio.sleep(0.5)  # for the cancellation to reach the server
    model.released.set()
    await stuck
    await judge("next")
    assert model.seen == ["hang", "next"]
