"""Turns a client's arguments into requests that fit the limits. Both clients share it."""

from collections.abc import Iterable, Iterator
from typing import Any

from tactful.errors import InvalidInputError
from tactful.limits import check_lengths, check_paired, split_calls
from tactful.v1.gateway_pb2 import ScoreRequest

CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.max_reconnect_backoff_ms", 2_000),
]


def check_text(text: object, name: str) -> None:
    if not isinstance(text, str):
        raise InvalidInputError(f"{name} is {type(text).__name__}, not str")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InvalidInputError(f"{name} is not valid Unicode: it holds a lone surrogate") from None


def _checked(texts: Iterable[str], field: str) -> list[str]:
    if isinstance(texts, str | bytes):
        raise InvalidInputError(f"{field} must be a list of strings; put a single text in a list")
    listed = list(texts)
    for index, text in enumerate(listed):
        check_text(text, f"{field}[{index}]")
    check_lengths(listed, field)
    return listed


def text_requests(request: Any, texts: Iterable[str], **fields: Any) -> Iterator[Any]:
    listed = _checked(texts, "texts")
    return (request(texts=listed[part], **fields) for part in split_calls([len(text) for text in listed]))


def score_requests(sources: Iterable[str], outputs: Iterable[str]) -> Iterator[ScoreRequest]:
    before, after = _checked(sources, "sources"), _checked(outputs, "outputs")
    check_paired(before, after)
    lengths = [len(source) + len(output) for source, output in zip(before, after, strict=True)]
    return (ScoreRequest(sources=before[part], outputs=after[part]) for part in split_calls(lengths))
