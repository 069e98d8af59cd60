"""The scheduler and the batcher, on a model that records its batches and fails on request."""

import asyncio
import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tactful.errors import OverloadedError
from tactful.v1.model_pb2 import ModelInfo
from tactful_services.runtime import priority
from tactful_services.runtime.batcher import Batcher
from tactful_services.runtime.config import Config
from tactful_services.runtime.grouping import group_by_length
from tactful_services.runtime.model import Plan
from tactful_services.runtime.scheduler import Job, Scheduler
from tactful_services.runtime.session import Session
from tactful_services.runtime.workers import running_worker


class Shouter:
    """Each word is a piece."""

    info = ModelInfo(service="test")

    def __init__(self):
        self.batches = []
        self.running, self.gate = threading.Event(), threading.Event()
        self.gate.set()

    def plan(self, text):
        if text == "unplannable":
            raise ValueError(text)
        return Plan(text.split(), " ".join)

    def run(self, pieces):
        self.running.set()
        self.gate.wait(30)
        self.batches.append(pieces)
        if "poison" in pieces:
            raise ValueError("poison")
        return [piece.upper() for piece in pieces]


def scheduled(model, budget, *calls):
    scheduler, jobs = Scheduler(model, budget), [Job(model, texts, list(map(len, texts))) for texts in calls]
    for job in jobs:
        scheduler.add(job)
    return scheduler, jobs


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text("ab ", max_size=20), max_size=5), max_size=5), st.integers(1, 30))
def test_every_call_gets_its_own_results_in_order(calls, budget):
    scheduler, jobs = scheduled(Shouter(), budget, *calls)
    while scheduler.step():
        pass
    assert all(job.ended for job in jobs)
    assert [job.results for job in jobs] == [
        [" ".join(text.upper().split()) for text in call] for call in calls
    ]


def test_a_long_text_does_not_hold_up_a_short_one():
    scheduler, (long, short) = scheduled(Shouter(), 10, ["word " * 1000], ["hi"])
    scheduler.step()
    assert short.results == ["HI"]
    assert not long.ended


@pytest.mark.parametrize("bad", ["some poison", "unplannable"])
def test_a_bad_text_fails_its_own_call_only(bad):
    scheduler, (failing, other) = scheduled(Shouter(), 100, [bad], ["all fine"])
    scheduler.step()
    assert isinstance(failing.error, ValueError)
    assert (other.error, other.results) == (None, ["ALL FINE"])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 300)), st.integers(1, 1000))
def test_groups_hold_every_row_once_within_the_budget(lengths, budget):
    groups = list(group_by_length(lengths, budget))
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    assert all(len(group) == 1 or sum(lengths[index] for index in group) <= budget for group in groups)


@pytest.fixture
async def busy():
    """A batcher whose model is stuck in its first batch until the gate opens."""
    model = Shouter()
    model.gate.clear()
    batcher = Batcher(model, Config(max_queued_texts=4))

    async def submit(text):
        task = asyncio.create_task(batcher.submit([text], [len(text)]))
        await asyncio.sleep(0)
        return task

    first = await submit("first")
    await asyncio.to_thread(model.running.wait)
    yield model, submit
    model.gate.set()
    await first
    batcher.close()


async def test_calls_that_queued_meanwhile_share_a_batch(busy):
    model, submit = busy
    calls = [await submit(text) for text in "abc"]
    model.gate.set()
    assert await asyncio.gather(*calls) == [["A"], ["B"], ["C"]]
    assert model.batches == [["first"], ["a", "b", "c"]]


async def test_a_full_queue_refuses_and_then_recovers(busy):
    model, submit = busy
    calls = [await submit(text) for text in "abc"]
    with pytest.raises(OverloadedError, match="queue is full"):
        await (await submit("refused"))
    model.gate.set()
    await asyncio.gather(*calls)
    assert await (await submit("again")) == ["AGAIN"]


async def test_a_cancelled_call_is_never_run(busy):
    model, submit = busy
    gone, kept = await submit("gone"), await submit("kept")
    gone.cancel()
    await asyncio.sleep(0)
    model.gate.set()
    await kept
    assert model.batches == [["first"], ["kept"]]


async def in_batch(batcher, texts):
    with priority.setting(priority.is_batch, True):
        return await batcher.submit(texts, list(map(len, texts)))


async def test_batch_work_waits_for_live_calls_anywhere_in_the_process(monkeypatch):
    monkeypatch.setattr(priority, "PATIENCE_SECONDS", 1000)
    model = Shouter()
    batcher = Batcher(model, Config(batch_tokens=12, max_queued_texts=4))
    with priority.traffic.call():  # as if in another service
        job = asyncio.create_task(in_batch(batcher, ["aa", "bb", "cc", "dd"]))
        await asyncio.sleep(0)
        assert await batcher.submit(["live"], [4]) == ["LIVE"]  # not refused, though the other lane is full
        assert model.batches == [["live"]]
    assert await job == ["AA", "BB", "CC", "DD"]
    assert model.batches[1:] == [["aa"], ["bb"], ["cc"], ["dd"]]  # small, since a live call was recent
    batcher.close()


async def test_batch_work_never_starves(monkeypatch):
    monkeypatch.setattr(priority, "PATIENCE_SECONDS", 0.01)
    batcher = Batcher(Shouter(), Config())
    with priority.traffic.call():
        assert await asyncio.wait_for(in_batch(batcher, ["slow"]), 30) == ["SLOW"]
    batcher.close()


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.text("ab ", max_size=20), max_size=5), st.lists(st.tuples(st.booleans(), st.integers(1, 9)))
)
def test_interrupted_batches_are_run_again(texts, steps):
    def interruption():
        raise priority.Interrupted

    scheduler, (job,) = scheduled(Shouter(), 10, texts)
    for is_interrupted, budget in steps:
        scheduler.step(budget, interruption if is_interrupted else contextlib.nullcontext)
    while scheduler.has_work:
        scheduler.step()
    assert job.results == [" ".join(text.upper().split()) for text in texts]


def test_a_live_call_stops_a_running_graph(tmp_path):
    """The graph loops for as long as it is told to."""
    graph = """<ir_version: 8, opset_import: ["" : 18]> spin (int64 turns) => (int64 last) {
        last = Loop (turns, , turns) <body = turn (int64 i, bool go, int64 x) => (bool on, int64 y) {
            on = Identity (go) y = Identity (i) }> }"""
    onnx.save(onnx.parser.parse_model(graph), tmp_path / "spin.onnx")
    session = Session(tmp_path / "spin.onnx", threads=1)

    def spin(turns):
        with priority.setting(priority.is_interruptible, True):
            return session.run({"turns": np.array(turns)})

    assert spin(3) == 2
    with ThreadPoolExecutor(1) as pool:
        endless = pool.submit(spin, 10**9)
        while not wait([endless], timeout=0.05).done:
            with priority.traffic.call():
                pass
    assert isinstance(endless.exception(), priority.Interrupted)


class Overlapping(Shouter):
    """Steps aside as a graph does. Its first batch ends only after another worker's has."""

    info = ModelInfo(service="test", device="cpu")

    def run(self, pieces):
        is_first, _ = not self.batches, self.batches.append(pieces)
        with running_worker.get().aside():
            if is_first:
                assert self.running.wait(30)
        self.running.set()
        return [piece.upper() for piece in pieces]


async def test_workers_share_a_long_text_and_its_pieces_keep_their_order():
    model, text = Overlapping(), " ".join(f"word{number}" for number in range(300))
    batcher = Batcher(model, Config(threads=3, batch_tokens=200))
    assert await batcher.submit([text], [len(text)]) == [text.upper()]
    assert len(model.batches) > 3
    batcher.close()
