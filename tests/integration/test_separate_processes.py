"""Six processes: the same results as one, and no outage that reads as "clean"."""

import contextlib
import signal
import time
import urllib.request

import pytest
from support import DATA, free_port, needs_data, running, six_processes

from tactful import Client, UnavailableError
from tactful_gateway.cli.datasets import read_pairs

TEXTS = ["Send the fucking invoice by 5 pm, moron.", "Добрый вечер!", "", "Какого хрена ты удалил мои файлы?"]


@pytest.fixture(scope="module")
def metrics_port():
    return free_port()


@pytest.fixture(scope="module")
def servers(server, metrics_port):
    assert server.address  # the models are exported by now
    with six_processes("--metrics-port", metrics_port) as started:
        yield started


@pytest.fixture(scope="module")
def apart(servers):
    with Client(servers["gateway"].address) as opened:
        yield opened


@pytest.mark.parametrize("call", ["toxicity", "moderate", "rewrite", "embed", "detect"])
def test_results_equal_those_of_one_process(client, apart, call):
    assert getattr(apart, call)(TEXTS) == getattr(client, call)(TEXTS)


def test_info_and_scores_equal_those_of_one_process(client, apart):
    assert apart.info() == client.info()
    assert apart.score(TEXTS, TEXTS[::-1]) == client.score(TEXTS, TEXTS[::-1])


def test_calls_are_counted(apart, metrics_port):
    apart.toxicity(["hello"])
    page = urllib.request.urlopen(f"http://127.0.0.1:{metrics_port}/metrics").read().decode()
    assert 'tactful_calls_total{code="OK",method="Toxicity"}' in page


@needs_data
def test_russe_dev_goes_through_moderate_and_score(apart):
    sources = [source for source, _ in read_pairs(DATA / "detox/ru-russe.dev.tsv", "utf-8")]
    results = apart.moderate(sources)
    outputs = [result.suggestion or source for source, result in zip(sources, results, strict=True)]
    scores = apart.score(sources, outputs)
    assert len(scores) == 800
    assert all(item.sta > 0.55 for item, result in zip(scores, results, strict=True) if result.suggestion)
    assert scores.mean.j > 0.5


@contextlib.contextmanager
def outage(servers, apart, name):
    port = servers[name].address.rpartition(":")[2]
    servers[name].process.kill()
    servers[name].process.wait()
    with contextlib.ExitStack() as stack:

        def restart():
            assert stack.enter_context(running(name, port=port)).address
            deadline = time.monotonic() + 60
            while name in apart.info().unavailable and time.monotonic() < deadline:
                time.sleep(0.1)

        yield restart


@pytest.mark.parametrize("name", ["detox", "embedding", "fluency"])
def test_verdicts_go_on_beside_a_service_that_is_frozen(servers, name):
    servers[name].process.send_signal(signal.SIGSTOP)
    try:
        with Client(servers["gateway"].address, timeout=2) as hurried:
            (toxic,) = hurried.moderate([TEXTS[0]])
    finally:
        servers[name].process.send_signal(signal.SIGCONT)
    assert (toxic.verdict, toxic.suggestion, toxic.reason) == ("toxic", None, "unavailable")


@pytest.mark.parametrize("name", ["fluency", "embedding", "detox"])
def test_verdicts_go_on_beside_a_service_that_is_down(servers, apart, name):
    with outage(servers, apart, name):
        toxic, clean = apart.moderate(TEXTS[:2])
        assert (toxic.verdict, toxic.suggestion, toxic.reason) == ("toxic", None, "unavailable")
        assert clean.verdict == "clean"
        assert name in apart.info().unavailable


def test_toxicity_down_is_an_error_until_it_is_back(servers, apart):
    with outage(servers, apart, "toxicity") as restart:
        with pytest.raises(UnavailableError, match="the toxicity service"):
            apart.moderate(TEXTS)
        restart()
        assert apart.toxicity(TEXTS)[0].flagged
