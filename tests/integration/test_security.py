"""Keys, rates, TLS, size limits, and what reaches logs, metrics and traces."""

import asyncio
import contextlib
import gzip
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import grpc
import httpx
import pytest
import trustme
import websockets
from load import fresh
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from scripted import served
from support import eventually, free_port, running, tactful

from tactful import (
    AsyncClient,
    AuthenticationError,
    BatchClient,
    Client,
    OverloadedError,
    Tls,
    UnavailableError,
)
from tactful.errors import SetupError
from tactful.limits import MAX_MESSAGE_BYTES
from tactful.v1.gateway_pb2 import ToxicityRequest
from tactful.v1.gateway_pb2_grpc import GatewayServiceStub
from tactful.v1.live_pb2 import FilterRequest
from tactful.v1.live_pb2_grpc import LiveServiceStub

KEY, SLOW_KEY, INNER_KEY = "chat-0123456789+/abcdef=", "slow-0123456789abcdef", "inner-0123456789abcdef"
KEYS = {"chat": {"key": KEY}, "slow": {"key": SLOW_KEY, "texts_per_second": 1}}
ROUTES = {
    "/v1/toxicity": {"texts": ["hi"]},
    "/v1/moderations": {"input": "hi"},
    "/api/v1/text/contents": {"contents": ["hi"]},
    "/v1alpha1/comments:analyze": {"comment": {"text": "hi"}, "requestedAttributes": {"TOXICITY": {}}},
}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@pytest.fixture
async def guarded():
    async with (
        served(api_keys=KEYS, openai_moderations=True, max_streams=1) as parts,
        httpx.AsyncClient(base_url=parts.url, headers={"detector-id": "any"}) as parts.http,
    ):
        yield parts


@pytest.mark.parametrize("key", [None, KEY[:-1], KEY + "x"])
async def test_grpc_needs_a_key_on_calls_and_streams(guarded, key):
    async with (
        AsyncClient(guarded.address, api_key=key) as client,
        BatchClient(guarded.address, api_key=key) as batch,
    ):
        for call in (
            lambda: client.toxicity(["hi"]),
            client.info,
            lambda: anext(client.filter_stream(["Hi."])),
            lambda: anext(client.typing_session(["Hi"])),
            lambda: batch.toxicity(["hi"]),
        ):
            with pytest.raises(AuthenticationError):
                await call()
    assert guarded.toxicity.seen == []


async def test_every_http_route_needs_a_key_but_the_probes_and_the_page(guarded):
    paths = (await guarded.http.get("/openapi.json")).json()["paths"]
    for path, methods in paths.items():
        if path not in ("/health", "/ready", "/v1/filter", "/v1/typing"):
            for headers in ({}, bearer("x" * 20), {"Authorization": KEY}):
                reply = await guarded.http.request(next(iter(methods)), path, headers=headers)
                assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer"), path
    assert [(await guarded.http.get(path)).status_code for path in ("/", "/health")] == [200, 200]


@pytest.mark.parametrize("path", ROUTES)
async def test_a_key_is_held_to_its_own_rate(guarded, path):
    async def post(**options):
        return await guarded.http.post(path, json=ROUTES[path], **options)

    replies = [await post(headers=bearer(SLOW_KEY)) for _ in range(30)]
    assert replies[0].status_code == 200
    assert next(reply for reply in replies if reply.status_code == 429).headers["retry-after"] == "1"
    assert (await post(params={"key": KEY})).status_code == 200


async def test_grpc_and_http_share_a_rate_and_a_large_call_passes_once(guarded):
    async with AsyncClient(guarded.address, api_key=f"{SLOW_KEY}\n") as client:
        assert len(await client.toxicity(["hi"] * 500)) == 500
        for call in (lambda: client.toxicity(["hi"]), lambda: anext(client.filter_stream(["Hi."]))):
            with pytest.raises(OverloadedError, match="over its rate"):
                await call()
    reply = await guarded.http.post("/v1/toxicity", json={"texts": []}, headers=bearer(SLOW_KEY))
    assert reply.status_code == 429


async def test_a_stream_over_its_rate_waits(guarded):
    async with AsyncClient(guarded.address, api_key=SLOW_KEY) as client:
        pieces = client.filter_stream(["Good. " + "Fine" * 10_000, " more. Next"])
        assert (await anext(pieces)).text == "Good."
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(1):
                async for _ in pieces:
                    pass


@pytest.mark.parametrize(
    ("options", "answer"),
    [
        ({"additional_headers": bearer(KEY)}, "pass"),
        ({"subprotocols": ["tactful", "key.chat-0123456789%2B%2Fabcdef%3D"]}, "pass"),
        ({"subprotocols": ["tactful", "key.wrong"]}, "UNAUTHENTICATED"),
        ({}, "UNAUTHENTICATED"),
    ],
)
async def test_a_websocket_needs_a_key(guarded, options, answer):
    async with websockets.connect(f"{guarded.socket_url}/v1/filter", **options) as socket:
        with contextlib.suppress(websockets.ConnectionClosed):
            await socket.send('{"text": "Hi.", "end": true}')
        frame = json.loads(await socket.recv())
    assert (frame.get("action") or frame["error"]["code"]) == answer


async def test_open_streams_are_limited(guarded):
    async def endless():
        yield "Hi. There"
        await asyncio.Event().wait()

    async with (
        AsyncClient(guarded.address, api_key=KEY) as client,
        contextlib.aclosing(client.filter_stream(endless())) as first,
    ):
        await anext(first)
        with pytest.raises(OverloadedError, match="streams are open"):
            await anext(client.typing_session(["Hi"]))


async def test_size_limits_hold_for_compressed_messages_and_streams(guarded):
    large, metadata = "a" * (MAX_MESSAGE_BYTES + 1), [("authorization", f"Bearer {KEY}")]
    async with grpc.aio.insecure_channel(guarded.address, compression=grpc.Compression.Gzip) as channel:
        unary = GatewayServiceStub(channel).Toxicity(ToxicityRequest(texts=[large]), metadata=metadata)
        stream = LiveServiceStub(channel).Filter(iter([FilterRequest(text=large)]), metadata=metadata)
        assert await unary.code() == await stream.code() == grpc.StatusCode.RESOURCE_EXHAUSTED

    async def chunked():
        yield large.encode()

    for path in ROUTES:
        assert (await guarded.http.post(path, content=chunked(), headers=bearer(KEY))).status_code == 413
        headers = bearer(KEY) | {"Content-Encoding": "gzip"}
        assert (
            "compressed"
            in (await guarded.http.post(path, content=gzip.compress(b"{}"), headers=headers)).text
        )
    async with websockets.connect(
        f"{guarded.socket_url}/v1/typing", additional_headers=bearer(KEY)
    ) as socket:
        with pytest.raises(websockets.ConnectionClosedError):
            await socket.send(json.dumps({"text": large}))
            await socket.recv()
    assert guarded.toxicity.seen == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"HOST": "0.0.0.0"}, "set api_keys or tls.client_ca"),
        ({"HOST": ""}, "set api_keys or tls.client_ca"),
        ({"API_KEYS__CHAT__KEY": "hunter2"}, "16 or more"),
        ({"API_KEYS": "hunter2"}, "api_keys"),
        ({"TLS__CERT": __file__, "TLS__KEY": __file__}, "not a PEM certificate"),
        ({"TLS__CERT": "/no/such.pem", "TLS__KEY": __file__}, "cannot read the TLS file /no/such.pem"),
    ],
)
def test_an_unsafe_or_bad_setup_does_not_start(settings, cause):
    env = {f"TACTFUL_{name}": value for name, value in settings.items()}
    ended = tactful("serve", "gateway", "--port", 0, env=env, timeout=60)
    assert ended.returncode == 1
    assert cause in ended.stderr
    assert "hunter2" not in ended.stderr and "Traceback" not in ended.stderr


def test_a_key_that_no_header_can_carry_is_not_quoted():
    with pytest.raises(SetupError) as refusal:
        Client(api_key="секрет")
    assert "секрет" not in str(refusal.value)


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers["content-length"])))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


def issue(folder):
    """A new authority and a certificate from it, in the same three files each time."""
    authority, tls = trustme.CA(), Tls(*(folder / name for name in ("ca.pem", "cert.pem", "key.pem")))
    issued = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tls.ca)
    issued.cert_chain_pems[0].write_to_path(tls.cert)
    issued.private_key_pem.write_to_path(tls.key)
    return tls


@pytest.fixture(scope="module")
def secured(server, tmp_path_factory):
    """A gateway with TLS and keys, before a service with mutual TLS; both write JSON logs and traces."""
    assert server.address  # the models are exported by now
    tls, metrics_port = issue(tmp_path_factory.mktemp("tls")), free_port()
    collector = ThreadingHTTPServer(("127.0.0.1", 0), Collector)
    collector.bodies = []
    threading.Thread(target=collector.serve_forever, daemon=True).start()

    def env(**settings):
        settings |= {"tls__cert": tls.cert, "tls__key": tls.key, "log_format": "json", "log_calls": True}
        settings |= {"otlp_endpoint": f"http://127.0.0.1:{collector.server_port}"}
        return {f"TACTFUL_{name.upper()}": str(value) for name, value in settings.items()} | {
            "OTEL_BSP_SCHEDULE_DELAY": "50"
        }

    with running("toxicity", env=env(tls__client_ca=tls.ca, api_keys__gateway__key=INNER_KEY)) as service:
        credentials = {f"client__{name}": value for name, value in vars(tls).items()}
        settings = env(
            api_keys__chat__key=KEY,
            toxicity__address=service.address,
            client__api_key=INNER_KEY,
            **credentials,
        )
        with running("gateway", "--metrics-port", metrics_port, env=settings) as gateway:
            yield SimpleNamespace(
                gateway=gateway, service=service, tls=tls, traces=collector.bodies, metrics_port=metrics_port
            )
    collector.shutdown()


def post_securely(secured, body, **headers):
    trust = ssl.create_default_context(cafile=secured.tls.ca)
    return httpx.post(
        f"{secured.gateway.url}/v1/toxicity", json=body, headers=bearer(KEY) | headers, verify=trust
    )


def test_tls_carries_grpc_http_and_commands(secured):
    with Client(secured.gateway.address, api_key=KEY, tls=Tls(secured.tls.ca)) as client:
        assert client.toxicity(["you idiot"])[0].flagged
    assert post_securely(secured, {"texts": ["you idiot"]}).json()["results"][0]["flagged"]
    env = {"TACTFUL_CLIENT__API_KEY": KEY, "TACTFUL_CLIENT__CA": str(secured.tls.ca)}
    assert json.loads(tactful("toxicity", "you idiot", "--server", secured.gateway.address, env=env).stdout)[
        "flagged"
    ]
    assert httpx.get(f"http://127.0.0.1:{secured.metrics_port}/readyz").status_code == 200


def test_callers_without_the_right_certificates_are_turned_away(secured, tmp_path):
    stranger = issue(tmp_path)
    for address, tls in [
        (secured.gateway.address, None),
        (secured.gateway.address, Tls(stranger.ca)),
        (secured.service.address, Tls(secured.tls.ca)),
        (secured.service.address, Tls(secured.tls.ca, stranger.cert, stranger.key)),
    ]:
        with Client(address, api_key=INNER_KEY, tls=tls) as client, pytest.raises(UnavailableError):
            client.info()


def test_one_request_id_and_one_trace_cross_the_hops_and_no_text_or_key_does(secured):
    trace = "4bf92f3577b34da6a3ce929d0e0e4736"
    headers = {"x-request-id": "order-17", "traceparent": f"00-{trace}-00f067aa0ba902b7-01"}
    assert (
        post_securely(secured, {"texts": ["zanzibar idiot"]}, **headers).headers["x-request-id"] == "order-17"
    )
    errors = [
        post_securely(
            secured, {"texts": ["zanzibar"], "policy": "zanzibar"}, **{"x-request-id": "zanzibar says"}
        ),
        post_securely(secured, {"zanzibar": "zanzibar"}),
        post_securely(secured, {"texts": ["zanzibar"]}, Authorization="Bearer zanzibar"),
    ]
    assert [reply.status_code for reply in errors] == [400, 400, 401]

    for process, method, key in [
        (secured.gateway, "Toxicity", "chat"),
        (secured.service, "Classify", "gateway"),
    ]:
        (entry,) = (x for x in map(json.loads, process.log.splitlines()) if x.get("request_id") == "order-17")
        assert (entry["method"], entry["code"], entry["key_name"]) == (method, "OK", key)

    def spans():
        exported = (ExportTraceServiceRequest.FromString(body) for body in secured.traces[:])
        every = (x for item in exported for part in item.resource_spans for x in part.scope_spans[0].spans)
        found = {span.name: span for span in every if span.trace_id.hex() == trace}
        return len(found) == 2 and found

    found = eventually(spans)
    assert found["Classify"].parent_span_id == found["Toxicity"].span_id

    metrics = httpx.get(f"http://127.0.0.1:{secured.metrics_port}/metrics").text
    written = [
        secured.gateway.log,
        secured.service.log,
        metrics,
        repr(secured.traces),
        *(x.text for x in errors),
    ]
    assert not [word for word in ("zanzibar", KEY, INNER_KEY) if word in "".join(written)]


def test_renewed_certificates_are_used_without_a_restart(secured):
    issue(secured.tls.ca.parent)

    def answers():
        with (
            contextlib.suppress(UnavailableError, httpx.ConnectError),
            Client(secured.gateway.address, api_key=KEY, tls=Tls(secured.tls.ca)) as client,
        ):
            return client.toxicity([fresh("hi")]) and post_securely(secured, {"texts": ["hi"]}).is_success

    eventually(answers)
