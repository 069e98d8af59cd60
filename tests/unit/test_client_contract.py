import dataclasses

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import free_port

import tactful
from tactful import limits
from tactful.v1 import detector_pb2, embedding_pb2, gateway_pb2, model_pb2, span_pb2


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (tactful.Moderation, gateway_pb2.Moderation),
        (tactful.Rewriting, gateway_pb2.Rewriting),
        (tactful.Scores, gateway_pb2.Scores),
        (tactful.Info, gateway_pb2.InfoResponse),
        (tactful.Embedding, embedding_pb2.Embedding),
        (tactful.Detection, detector_pb2.Detection),
        (tactful.Span, span_pb2.Span),
        (tactful.results.ModelInfo, model_pb2.ModelInfo),
    ],
)
def test_results_have_the_fields_of_their_messages(result, message):
    assert {field.name for field in dataclasses.fields(result)} == set(message.DESCRIPTOR.fields_by_name)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([0, 1, 5000, 200_000]), st.integers(1, 1500)), max_size=4))
def test_lists_are_split_into_legal_calls(runs):
    lengths = [length for length, count in runs for _ in range(count)]
    parts = [lengths[part] for part in limits.split_calls(lengths)]
    assert [length for part in parts for length in part] == lengths
    assert all(
        0 < len(part) <= limits.MAX_TEXTS and 4 * sum(part) < limits.MAX_MESSAGE_BYTES for part in parts
    )


@pytest.fixture
def unconnected():
    with tactful.Client(f"127.0.0.1:{free_port()}") as client:
        yield client


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ("one text", "put a single text in a list"),
        (["a", None], r"texts\[1\] is NoneType"),
        (["\ud83d"], "lone surrogate"),
        (["a"] * 1500 + ["x" * 100_001], r"texts\[1500\] has 100,001 characters; the limit is 100,000"),
    ],
)
def test_bad_input_is_refused_before_anything_is_sent(unconnected, texts, cause):
    with pytest.raises(tactful.InvalidInputError, match=cause):
        unconnected.moderate(texts)


def test_unequal_lists_are_refused_with_both_counts(unconnected):
    with pytest.raises(tactful.InvalidInputError, match="2 sources but 1 outputs"):
        unconnected.score(["a", "b"], ["a"])


def test_no_server_is_an_error(unconnected):
    with pytest.raises(tactful.UnavailableError):
        unconnected.toxicity(["hello"])
