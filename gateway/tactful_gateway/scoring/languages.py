"""Keeps a model from scoring a language that it does not know, which would give plausible nonsense."""

from collections.abc import Iterable

import regex

from tactful.errors import SetupError
from tactful.results import ModelInfo as ModelResult
from tactful.v1.model_pb2 import ModelInfo
from tactful.v1.toxicity_pb2 import Classification

_CYRILLIC = regex.compile(r"\p{Cyrillic}")
_LATIN = regex.compile(r"\p{Latin}")
_WAY_OUT = "choose another model, or set check_languages = false"


def is_cyrillic(text: str) -> bool:
    return len(_CYRILLIC.findall(text)) > len(_LATIN.findall(text))


def check_vocabularies(models: Iterable[ModelInfo | ModelResult], texts: Iterable[str]) -> None:
    if (model := next((item for item in models if item.lacks_russian), None)) and any(
        map(is_cyrillic, texts)
    ):
        raise SetupError(f"{model.name} has no Russian vocabulary, but the text is Russian: {_WAY_OUT}")


def check_toxicity_languages(found: Iterable[Classification]) -> None:
    for item in found:
        if item.unsupported and item.language in ("ru", "en"):
            raise SetupError(f'the text is in "{item.language}", which toxicity.languages lacks: {_WAY_OUT}')
