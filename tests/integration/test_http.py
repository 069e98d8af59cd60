"""HTTP/JSON and the drop-in routes, with the real models and the real clients of each API."""

import json
import signal

import httpx
import openai
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError
from support import running, tactful

from tactful.limits import MAX_MESSAGE_BYTES
from tactful.results import as_plain

TEXTS = ["😀 Send the fucking invoice by 5 pm, moron.", "Добрый вечер!", ""]
GERMAN = "Das Gerät startet danach ganz automatisch wieder neu."


@pytest.fixture(scope="module")
def http(server):
    with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as opened:
        yield opened


@pytest.mark.parametrize("call", ["toxicity", "moderate", "rewrite", "embed", "detect"])
def test_json_holds_what_the_client_returns(http, client, call):
    results = http.post(f"/v1/{call}", json={"texts": TEXTS}).json()["results"]
    for result, expected in zip(results, getattr(client, call)(TEXTS), strict=True):
        assert as_plain(expected).items() <= result.items()


def test_score_info_and_health(http, client):
    reply = http.post("/v1/score", json={"sources": TEXTS, "outputs": TEXTS[::-1]}).json()
    scores = client.score(TEXTS, TEXTS[::-1])
    assert reply["results"] == list(map(as_plain, scores))
    assert reply["mean"]["j"] == pytest.approx(scores.mean.j)
    assert http.get("/v1/info").json() == as_plain(client.info())
    assert http.get("/health").status_code == http.get("/ready").status_code == 200


def test_a_body_need_not_say_that_it_is_json(http):
    as_curl_sends = {"content-type": "application/x-www-form-urlencoded"}
    reply = http.post("/v1/toxicity", content='{"texts": ["you idiot"]}', headers=as_curl_sends)
    assert reply.json()["results"][0]["flagged"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"swordfish", "not valid JSON"),
        (b"", "the body: Field required"),
        (b'{"texts": ["\xff swordfish"]}', "not JSON in UTF-8"),
        (b"[" * 100_000, "not JSON"),
        (b'{"texts": ["swordfish \\ud83d"]}', "texts[0]: not valid Unicode"),
        ({"text": "swordfish"}, "texts: Field required"),
        ({"texts": "swordfish"}, "texts: Input should be a valid list"),
        ({"texts": ["a", {"swordfish": 1}]}, "texts[1]: Input should be a valid string"),
        ({"texts": [], "swordfish": 1}, "unknown field"),
        ({"texts": [], "alternatives": -1}, "alternatives: "),
        ({"texts": [], "policy": "swordfish"}, "no such policy"),
        ({"texts": ["x" * 100_001]}, "the limit is 100,000"),
        ({"texts": ["x"] * 1001}, "the limit is 1,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_with_its_cause_and_not_quoted(http, server, body, cause):
    reply = http.post("/v1/moderate?swordfish", content=body if isinstance(body, bytes) else json.dumps(body))
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, "INVALID_ARGUMENT")
    assert cause in reply.json()["error"]["message"]
    assert "swordfish" not in reply.text + server.log


def test_a_body_past_the_limit_is_refused_whether_or_not_its_size_is_declared(http):
    body = b" " * (MAX_MESSAGE_BYTES + 1)
    for content in (body, iter([body])):
        reply = http.post("/v1/moderate", content=content)
        assert reply.status_code == 413 and "16,777,216" in reply.text


def test_openapi_describes_every_route_and_field(http):
    document = http.get("/openapi.json").json()
    calls = ["toxicity", "moderate", "rewrite", "embed", "score", "detect", "info", "filter", "typing"]
    assert {f"/v1/{call}" for call in calls} <= document["paths"].keys()
    schemas = document["components"]["schemas"]
    (result,) = http.post("/v1/moderate", json={"texts": ["hello"]}).json()["results"]
    assert schemas["Moderation"]["properties"].keys() == result.keys()
    for name in ("Moderation", "Detection", "FilterResponse", "TypingRequest"):
        assert all(field["description"] for field in schemas[name]["properties"].values())
    assert http.get("/docs").json()["error"]["code"] == "NOT_FOUND"


@pytest.fixture(scope="module")
def analyze(server):
    service = discovery.build(
        "commentanalyzer",
        "v1alpha1",
        developerKey="any",
        discoveryServiceUrl=f"{server.url}/$discovery/rest?version=v1alpha1",
        static_discovery=False,
    )

    def call(text, attributes=("TOXICITY",), threshold=None, **fields):
        requested = {name: {"scoreThreshold": threshold} for name in attributes}
        body = {"comment": {"text": text}, "requestedAttributes": requested, **fields}
        return service.comments().analyze(body=body).execute()

    with service:
        yield call


def test_perspective_gives_scores_and_spans(analyze, client):
    text = "Good morning 😀. You are a fucking idiot."
    reply = analyze(text, ["TOXICITY", "INSULT", "PROFANITY", "THREAT"], clientToken="t", doNotStore=True)
    score = {"value": client.toxicity([text])[0].toxicity, "type": "PROBABILITY"}
    whole = {"summaryScore": score, "spanScores": [{"begin": 0, "end": len(text) + 1, "score": score}]}
    assert reply["attributeScores"]["TOXICITY"] == whole
    assert reply["attributeScores"]["THREAT"]["summaryScore"]["value"] < 0.5
    assert (reply["languages"], reply["detectedLanguages"], reply["clientToken"]) == (["en"], ["en"], "t")

    (span,) = analyze(text, ["INSULT"], 0.5, spanAnnotations=True)["attributeScores"]["INSULT"]["spanScores"]
    assert (span["begin"], span["end"]) == (text.index("You") + 1, len(text) + 1)
    assert analyze("Good morning.", threshold=0.5)["attributeScores"] == {}
    kept = analyze(text, ["TOXICITY", "FLIRTATION"], dropUnsupportedAttributes=True)
    assert list(kept["attributeScores"]) == ["TOXICITY"]


@pytest.mark.parametrize(
    ("arguments", "error_type"),
    [
        ({"text": ""}, "COMMENT_EMPTY"),
        ({"text": "x" * 100_001}, "COMMENT_TOO_LONG"),
        ({"text": "hello", "attributes": []}, "NO_REQUESTED_ATTRIBUTES"),
        ({"text": GERMAN}, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        ({"text": "hello", "languages": ["de"]}, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE"),
        ({"text": "hello", "attributes": ["FLIRTATION"]}, "INVALID_REQUEST"),
        ({"text": 5}, "INVALID_REQUEST"),
    ],
)
def test_perspective_errors(analyze, arguments, error_type):
    with pytest.raises(HttpError) as refusal:
        analyze(**arguments)
    assert refusal.value.status_code == 400
    assert refusal.value.error_details[0]["errorType"] == error_type


def openai_client(server):
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key="any", _strict_response_validation=True)


def test_openai_moderations_is_off_by_default(server):
    with pytest.raises(openai.NotFoundError, match="--openai-moderations"):
        openai_client(server).moderations.create(input="hello")


def test_openai_moderations(server, config_file):
    assert server.address  # the model is exported by now
    with running("toxicity") as toxicity:
        address = {"TACTFUL_TOXICITY__ADDRESS": toxicity.address}
        with running("gateway", "--openai-moderations", "--config", config_file, env=address) as gateway:
            create = openai_client(gateway).moderations.create
            clean, threat, foreign = create(input=["Hello!", "I will find you and kill you.", GERMAN]).results
            assert (clean.flagged, threat.flagged, foreign.flagged) == (False, True, True)
            assert threat.categories.harassment_threatening and not threat.categories.hate
            applied = threat.category_applied_input_types
            assert (applied.harassment, applied.sexual_minors, applied.self_harm) == (["text"], [], [])
            assert not any(foreign.category_applied_input_types.model_dump().values())

            parts = [{"type": "text", "text": text} for text in ("Hello.", "you idiot")]
            assert [item.flagged for item in create(input=parts, model="omni-moderation-latest").results] == [
                True
            ]
            assert create(input="a turnip head", model="tactful/family").results[0].flagged
            with pytest.raises(openai.BadRequestError, match="images are not assessed"):
                create(input=[{"type": "image_url", "image_url": {"url": "data:,"}}])

            gateway.process.send_signal(signal.SIGTERM)
            assert gateway.process.wait(15) == 0
            assert "Traceback" not in gateway.log


def test_fms_detector(http):
    def post(contents, headers=(("detector-id", "hap"),), **parameters):
        body = {"contents": contents, "detector_params": parameters}
        return http.post("/api/v1/text/contents", json=body, headers=headers)

    toxic, clean, blank, foreign = post([*TEXTS, GERMAN]).json()
    assert "fucking" in [item["text"] for item in toxic] and clean == blank == []
    assert all(
        TEXTS[0][item["start"] : item["end"]] == item["text"] and item["score"] > 0.5 for item in toxic
    )
    assert foreign[0]["detection"] == "unsupported_language"
    assert post([GERMAN], policy="pirates").json() == [[]]
    for reply, status in ((post(["a"], ()), 422), (post("a"), 422), (post(["a"], policy="nope"), 404)):
        assert reply.status_code == reply.json()["code"] == status and reply.json()["message"]


def test_http_flags_that_cannot_work_are_refused(server):
    taken = tactful("serve", "gateway", "--port", 0, "--http-port", server.url.rpartition(":")[2], timeout=60)
    assert taken.returncode == 1 and "for HTTP: the port is taken" in taken.stderr
    assert "only the gateway serves HTTP" in tactful("serve", "detox", "--http-port", 0, timeout=60).stderr
