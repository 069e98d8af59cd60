"""Turns a client's arguments into requests that fit the limits. Both clients share it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tactful.errors import InvalidInputError
from tactful.limits import check_lengths, check_paired, split_calls
from tactful.v1.gateway_pb2 import ScoreRequest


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


def pair_requests(request: Any, lists: Mapping[str, Iterable[str]], **fields: Any) -> Iterator[Any]:
    """`lists` holds `sources`, and the lists that run beside it."""
    checked = {field: _checked(texts, field) for field, texts in lists.items()}
    for field, texts in checked.items():
        check_paired(checked["sources"], texts, field)
    lengths = [sum(map(len, texts)) for texts in zip(*checked.values(), strict=True)]
    return (
        request(**{field: texts[part] for field, texts in checked.items()}, **fields)
        for part in split_calls(lengths)
    )


def score_requests(
    sources: Iterable[str], outputs: Iterable[str], references: Iterable[str] | None = None, raw: bool = False
) -> Iterator[ScoreRequest]:
    given = {} if references is None else {"references": references}
    return pair_requests(ScoreRequest, {"sources": sources, "outputs": outputs, **given}, raw=raw)
