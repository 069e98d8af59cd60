"""What the clients return. The fields are those of the messages in v1/*.proto, which describe them."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Literal, TypeVar, get_args, get_origin

from google.protobuf.message import Message

Label = Literal["insult", "obscenity", "threat", "identity_attack", "severe_toxicity"]
LABELS: tuple[Label, ...] = get_args(Label)
Action = Literal["allow", "suggest", "mask", "block"]
HUMAN = "human"
MACHINE = "machine"  # by a generator that has no name
Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int
    utf16_start: int
    utf16_end: int
    score: float


@dataclass(frozen=True, slots=True)
class Verdict:
    verdict: Literal["clean", "toxic", "unsupported"]
    toxicity: float
    flagged: bool
    labels: dict[str, float]
    not_assessed: list[str]
    spans: list[Span]
    sentences: list[Span]
    language: str | None
    action: Action
    masked: str | None
    machine_probability: float | None
    authorship: Literal["human", "machine", "undecided"] | None


@dataclass(frozen=True, slots=True)
class Edit:
    start: int
    end: int
    utf16_start: int
    utf16_end: int
    replacement: str


@dataclass(frozen=True, slots=True)
class Moderation(Verdict):
    suggestion: str | None
    reason: str | None
    edits: list[Edit]
    alternatives: list[str]


@dataclass(frozen=True, slots=True)
class Rewriting:
    rewrite: str


@dataclass(frozen=True, slots=True)
class Embedding:
    embedding: list[float]


@dataclass(frozen=True, slots=True)
class Scores:
    sta: float
    sim: float
    fl: float
    j: float
    quality: float
    raw_sta: float | None = None
    raw_sim: float | None = None
    raw_fl: float | None = None
    raw_j: float | None = None


class ScoreList(list[Scores]):
    @property
    def mean(self) -> Scores | None:
        """The mean of each score, or None where there are no pairs."""
        columns: Any = zip(*(as_plain(item).values() for item in self), strict=True)
        means: list[Any] = [None if None in column else fmean(column) for column in columns]
        return Scores(*means) if self else None


@dataclass(frozen=True, slots=True)
class Detection:
    machine_probability: float
    verdict: Literal["human", "machine", "undecided"]
    generator: str | None
    generators: dict[str, float]
    reason: Literal["too_short", "unfamiliar", "uncertain"] | None
    passages: list[Span]


@dataclass(frozen=True, slots=True)
class ModelInfo:
    service: str
    name: str
    revision: str
    precision: str
    device: str
    lacks_russian: bool


@dataclass(frozen=True, slots=True)
class Info:
    version: str
    models: list[ModelInfo]
    unavailable: list[str]
    other_models: list[ModelInfo]
    formula: str


def as_plain(result: Any) -> dict[str, Any]:
    """A result as JSON holds it. `dataclasses.asdict` would copy a vector number by number."""
    plain = {name: getattr(result, name) for name in result.__dataclass_fields__}
    for name, value in plain.items():
        if isinstance(value, list) and value and dataclasses.is_dataclass(value[0]):
            plain[name] = [as_plain(item) for item in value]
        elif dataclasses.is_dataclass(value):
            plain[name] = as_plain(value)
    return plain


def from_message(kind: type[Result], message: Message) -> Result:
    return kind(*[read(message) for read in _readers(kind)])  # type: ignore[arg-type]


@functools.cache
def _readers(kind: Any) -> Sequence[Callable[[Any], Any]]:
    return [_reader(field.name, field.type) for field in dataclasses.fields(kind)]


def _reader(name: str, annotation: Any) -> Callable[[Any], Any]:
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is list and isinstance(item := inner[0], type) and dataclasses.is_dataclass(item):
        return lambda message: [from_message(item, part) for part in getattr(message, name)]
    if isinstance(annotation, type) and dataclasses.is_dataclass(annotation):
        return lambda message: from_message(annotation, getattr(message, name))
    if origin is list:
        return lambda message: getattr(message, name)[:]
    if origin is dict:
        return lambda message: dict(sorted(getattr(message, name).items()))
    if type(None) in inner:
        return lambda message: getattr(message, name) if message.HasField(name) else None
    return lambda message: getattr(message, name)
