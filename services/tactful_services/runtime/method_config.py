"""The `[methods.NAME]` sections of the config: how each rewriting method is set up."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    model_validator,
)

from tactful.errors import InvalidInputError

DEFAULT = "default"
MAX_CANDIDATES = 32
Count = Annotated[int, Field(ge=1, le=MAX_CANDIDATES)]

MASKED_MODEL = "google-bert/bert-base-multilingual-cased"
CAUSAL_MODEL = "openai-community/gpt2"
SEQ2SEQ_MODEL = "google/flan-t5-small"
PINNED_REVISIONS = {
    MASKED_MODEL: "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
    CAUSAL_MODEL: "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    SEQ2SEQ_MODEL: "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
}


class _Method(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Duplicate(_Method):
    kind: Literal["duplicate"]


class ToxicWords(_Method):
    words: Path | list[str] | None = None  # None: the shipped weights
    min_weight: Annotated[float, Field(gt=0, le=1)] = 0.7


class Delete(ToxicWords):
    kind: Literal["delete"]


class Retrieve(_Method):
    kind: Literal["retrieve"]
    corpus: Path
    encoding: str = "utf-8-sig"


class Neural(_Method):
    kind: str
    model: str
    revision: str | None = None


class Filling(ToxicWords, Neural):
    model: str = MASKED_MODEL
    beams: Count = 4
    max_tokens: Annotated[int, Field(ge=1, le=8)] = 3
    toxicity_penalty: NonNegativeFloat = 10
    similarity_weight: NonNegativeFloat = 4


class CondBert(Filling):
    kind: Literal["condbert"]


class Lewis(Filling):
    kind: Literal["lewis"]
    tagger: Path


class Decoding(Neural):
    prefix: str | None = None  # None: as in training
    beams: Count = 1
    length_penalty: Annotated[float, Field(ge=-10, le=10)] = 1
    temperature: NonNegativeFloat = 0  # 0: no sampling
    top_k: NonNegativeInt = 0
    top_p: Annotated[float, Field(gt=0, le=1)] = 1
    seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _one_way_to_decode(self) -> Self:
        if self.temperature and self.beams > 1:
            raise ValueError("set either beams or a temperature")
        if not self.temperature and (self.top_k or self.top_p < 1):
            raise ValueError("top_k and top_p need a temperature")
        return self


class Seq2Seq(Decoding):
    kind: Literal["seq2seq"]


class DetoxGpt(Decoding):
    kind: Literal["detoxgpt"]
    model: str = CAUSAL_MODEL
    examples: list[tuple[str, str]] = []


class BestOf(_Method):
    kind: Literal["best"]
    of: Annotated[list[str], Field(min_length=1)]
    candidates: Count = 3  # from each method


Method = Duplicate | Delete | Retrieve | CondBert | Lewis | Seq2Seq | DetoxGpt | BestOf

_READY: dict[str, Method] = {
    "duplicate": Duplicate(kind="duplicate"),
    "delete": Delete(kind="delete"),
    "condbert": CondBert(kind="condbert"),
    "detoxgpt": DetoxGpt(kind="detoxgpt"),
}
_NEEDS = {"retrieve": "corpus", "lewis": "tagger", "seq2seq": "model", "best": "of"}


def _with_kinds(sections: Any) -> Any:
    """A section that is named for its kind need not state it."""
    if not isinstance(sections, dict):
        return sections
    if any(name in ("", DEFAULT) or "," in name for name in sections):
        raise ValueError(f'a method cannot be named "{DEFAULT}" or have a comma in its name')
    return {
        name: {"kind": name, **item} if isinstance(item, dict) else item for name, item in sections.items()
    }


Methods = Annotated[dict[str, Annotated[Method, Field(discriminator="kind")]], BeforeValidator(_with_kinds)]


def method_named(name: str, configured: Methods) -> Method:
    if found := configured.get(name) or _READY.get(name):
        return found
    if name in _NEEDS:
        raise InvalidInputError(
            f"the method {name} needs `{_NEEDS[name]}` under [methods.{name}] in the config"
        )
    known = dict.fromkeys([DEFAULT, *configured, *_READY, *_NEEDS])
    raise InvalidInputError(f"there is no such method; choose from {', '.join(known)}")
