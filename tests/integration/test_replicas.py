"""Two gateways and two toxicity services, each pair behind one name, as in Kubernetes."""

import contextlib
import json
import queue
import time

import pytest
from dnslib import QTYPE, RR, A
from dnslib.server import DNSLogger, DNSServer
from load import fresh, under_load
from support import eventually, free_port, metric, running
from websockets.sync.client import connect

from tactful import Client

HOSTS = ("127.0.0.2", "127.0.0.3")


class Cluster:
    """Answers DNS for `PART.test` with the hosts of that part's replicas."""

    def __init__(self, stack):
        self._stack = stack
        self.replicas = {"gateway": {}, "toxicity": {}}
        self._ports = {part: (free_port(), free_port()) for part in self.replicas}
        self._dns = DNSServer(self, "127.0.0.1", 0, logger=DNSLogger(logf=lambda _: None))
        self._dns.start_thread()
        stack.callback(self._dns.stop)

    def resolve(self, request, _):
        reply = request.reply()
        if request.q.qtype == QTYPE.A:
            for host in list(self.replicas.get(str(request.q.qname).removesuffix(".test."), ())):
                reply.add_answer(RR(request.q.qname, rdata=A(host)))
        return reply

    def address(self, part):
        return f"dns://127.0.0.1:{self._dns.server.server_address[1]}/{part}.test.:{self._ports[part][0]}"

    def start(self, part, host):
        port, metrics_port = self._ports[part]
        env = {"TACTFUL_TOXICITY__ADDRESS": self.address("toxicity"), "TACTFUL_MAX_CONNECTION_SECONDS": "1"}
        arguments = part, "--host", host, "--metrics-port", metrics_port
        server = self._stack.enter_context(running(*arguments, port=port, env=env))
        assert server.address
        self.replicas[part][host] = server

    def calls(self, part, host):
        return metric(f"{host}:{self._ports[part][1]}", 'tactful_calls_total{code="OK"')

    def start_and_await_its_share(self, part, host, load):
        self.start(part, host)

        def is_even():
            before = [self.calls(part, each) for each in HOSTS]
            load.go_on(100)
            first, second = (
                self.calls(part, each) - calls for each, calls in zip(HOSTS, before, strict=True)
            )
            return 0.4 < first / (first + second) < 0.6

        eventually(is_even)


@pytest.fixture(scope="module")
def cluster(server):
    assert server.address  # the models are exported by now
    with contextlib.ExitStack() as stack:
        cluster = Cluster(stack)
        for part in ("toxicity", "gateway"):
            cluster.start(part, HOSTS[0])
        yield cluster


@pytest.fixture
def load(cluster):
    with (
        Client(cluster.address("gateway")) as client,
        under_load(lambda: client.toxicity([fresh("you are an idiot")])[0].verdict) as running_load,
    ):
        yield running_load
    assert set(running_load.outcomes) == {"toxic"}


@pytest.mark.parametrize("part", ["toxicity", "gateway"])
def test_an_added_replica_takes_its_share(cluster, load, part):
    cluster.start_and_await_its_share(part, HOSTS[1], load)
    assert cluster.calls(part, HOSTS[1]) > 40


@pytest.mark.parametrize("part", ["toxicity", "gateway"])
def test_no_call_fails_in_a_rolling_restart_or_when_a_replica_is_killed(cluster, load, part):
    if len(cluster.replicas[part]) < 2:
        cluster.start_and_await_its_share(part, HOSTS[1], load)
    for host, how, status in zip(HOSTS, ("terminate", "kill"), (0, -9), strict=True):
        # It stays in DNS, as a pod does for a moment.
        process = cluster.replicas[part][host].process
        getattr(process, how)()
        assert process.wait(30) == status
        load.go_on()
        cluster.start_and_await_its_share(part, host, load)
    assert set(load.outcomes) == {"toxic"}


def test_open_streams_drain(cluster):
    gateway, chunks = cluster.replicas["gateway"].pop(HOSTS[0]), queue.Queue()
    with (
        Client(gateway.address) as client,
        connect(f"{gateway.url.replace('http', 'ws')}/v1/filter") as socket,
    ):
        pieces = client.filter_stream(iter(chunks.get, None))
        chunks.put("Good morning. The")
        socket.send(json.dumps({"text": "Good morning. The"}))
        assert next(pieces).text == json.loads(socket.recv())["text"] == "Good morning."

        gateway.process.terminate()
        time.sleep(1.5)  # past the connection's age, and into the shutdown
        assert gateway.process.poll() is None

        chunks.put(" shop is open.")
        chunks.put(None)
        socket.send(json.dumps({"text": " shop is open.", "end": True}))
        assert [piece.text for piece in pieces] == [json.loads(frame)["text"] for frame in socket]
        assert socket.close_code == 1000
    assert gateway.process.wait(30) == 0
