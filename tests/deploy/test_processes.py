"""Tactful, started with the commands, environment and config in the rendered manifests."""

import json
import ssl
import sys

import grpc
import httpx
import promql_parser
import pytest
from deploy.manifests import EVERYTHING, named, needs, render
from deploy.pods import LocalPods
from prometheus_client.parser import text_string_to_metric_families

from tactful import Client
from tactful.connection import Tls, call_metadata, open_channel
from tactful.v1.model_pb2 import DescribeRequest
from tactful.v1.model_pb2_grpc import ModelServiceStub
from tactful_services.runtime.config import SERVICES

pytestmark = [
    needs("kustomize"),
    pytest.mark.skipif(sys.platform != "linux", reason="needs all of 127.0.0.0/8 on loopback"),
]
SERVERS = [*SERVICES, "gateway"]
RUDE = "Why the fuck is the printer jammed again?"


def refusal(pods, key, tls=None):
    """The status of a call straight to the toxicity service."""
    address = pods.address("tactful-toxicity", "grpc")
    with open_channel(grpc, address, tls) as channel, pytest.raises(grpc.RpcError) as error:
        ModelServiceStub(channel).Describe(DescribeRequest(), metadata=call_metadata(key))
    return error.value.code()


@pytest.fixture(scope="module")
def pods(tmp_path_factory):
    pods = LocalPods(render("overlays/cpu"), tmp_path_factory.mktemp("pods"))
    with pods.serving(*SERVERS):
        yield pods


@pytest.fixture
def users_client(pods):
    with Client(pods.address("tactful-gateway", "grpc"), api_key=pods.keys["users"]) as client:
        yield client


def test_the_six_moderate_a_sentence(pods, users_client):
    (result,) = users_client.moderate([RUDE])
    assert (result.verdict, result.suggestion) == ("toxic", "Why is the printer jammed again?")
    assert len(users_client.detect([RUDE])) == 1
    assert all(pods.passes(pod, probe) for pod in SERVERS for probe in ("readinessProbe", "livenessProbe"))


@pytest.mark.parametrize(("key", "status"), [("users", 200), ("gateway", 401)])
def test_http_takes_the_users_key_only(pods, key, status):
    url = f"http://{pods.address('tactful-http-gateway', 'http')}/v1/toxicity"
    headers = {"authorization": f"Bearer {pods.keys[key]}"}
    assert httpx.post(url, json={"texts": [RUDE]}, headers=headers).status_code == status


def test_a_service_refuses_the_users_key(pods):
    assert refusal(pods, pods.keys["users"]) == grpc.StatusCode.UNAUTHENTICATED


def test_the_init_container_ends_once_the_model_is_there(pods):
    waited = pods.run("toxicity", "initContainers")
    assert waited.returncode == 0, waited.stderr
    assert str(pods.claim("tactful-models")) in waited.stdout


def test_queries_name_metrics_and_labels_that_exist(pods, users_client):
    users_client.moderate([RUDE])
    users_client.toxicity([RUDE])
    objects = render(*EVERYTHING)
    (endpoint,) = named(objects, "ServiceMonitor")["tactful"]["spec"]["endpoints"]
    added = {"instance", *(step["targetLabel"] for step in endpoint["relabelings"])}
    labels = {"up": added}
    for server in SERVERS:
        scraped = httpx.get(f"http://{pods.address(f'tactful-{server}', endpoint['port'])}/metrics").text
        for family in text_string_to_metric_families(scraped):
            labels |= {sample.name: added | sample.labels.keys() for sample in family.samples}

    (group,) = named(objects, "PrometheusRule")["tactful"]["spec"]["groups"]
    labels |= {
        rule["record"]: {"component", rule["record"].partition(":")[0]}
        for rule in group["rules"]
        if "record" in rule
    }
    dashboard = json.loads(named(objects, "ConfigMap")["tactful-dashboard"]["data"]["tactful.json"])
    queries = [
        *(rule["expr"] for rule in group["rules"]),
        *(target["expr"] for panel in dashboard["panels"] for target in panel["targets"]),
        *(
            item["spec"]["triggers"][0]["metadata"]["query"]
            for item in named(objects, "ScaledObject").values()
        ),
    ]
    for query in queries:
        nodes = []
        promql_parser.walk(promql_parser.parse(query.replace("$__rate_interval", "1m")), nodes.append)
        leaves = (getattr(node, "vector_selector", node) for node in nodes)
        selectors = [leaf for leaf in leaves if isinstance(leaf, promql_parser.VectorSelector)]
        assert selectors
        for selector in selectors:
            assert selector.name in labels, query
            assert {matcher.name for matcher in selector.matchers.matchers} <= labels[selector.name], query
        for node in nodes:
            if isinstance(node, promql_parser.AggregateExpr) and node.modifier:
                assert set(node.modifier.labels) <= set().union(*(labels[s.name] for s in selectors)), query


def test_with_mutual_tls_calls_and_probes_work_and_a_service_wants_a_certificate(tmp_path):
    pods = LocalPods(render("overlays/cpu", "mutual-tls"), tmp_path)
    pods.authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    with pods.serving("toxicity", "gateway"):
        with Client(
            pods.address("tactful-gateway", "grpc"), api_key=pods.keys["users"], tls=Tls(ca)
        ) as client:
            assert client.toxicity([RUDE])[0].verdict == "toxic"
        playground = f"https://{pods.address('tactful-http-gateway', 'http')}/"
        assert httpx.get(playground, verify=ssl.create_default_context(cafile=ca)).is_success
        assert pods.passes("toxicity", "livenessProbe") and pods.passes("gateway", "readinessProbe")
        assert refusal(pods, pods.keys["gateway"], Tls(ca)) == grpc.StatusCode.UNAVAILABLE


def test_a_batch_pod_does_its_own_shard(tmp_path):
    objects = render("overlays/cpu", "batch")
    shards = named(objects, "Job")["tactful-batch"]["spec"]["completions"]
    pods = LocalPods(objects, tmp_path)
    texts = [f"Send invoice {number}, moron." for number in range(shards * 3)]
    (pods.claim("tactful-batch") / "input.csv").write_text("text\n" + "".join(f'"{t}"\n' for t in texts))
    done = pods.run("batch", JOB_COMPLETION_INDEX=str(shards - 1))
    assert done.returncode == 0, done.stderr
    lines = (pods.claim("tactful-batch") / f"part-{shards - 1}.jsonl").read_text().splitlines()
    assert [(row["text"], row["verdict"]) for row in map(json.loads, lines)] == [
        (t, "toxic") for t in texts[-3:]
    ]
