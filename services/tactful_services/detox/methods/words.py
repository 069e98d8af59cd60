"""How toxic each word is, by its lemma: from learned weights or from a list."""

import functools
from collections.abc import Mapping
from pathlib import Path

import simplemma

from tactful.errors import SetupError
from tactful_services.detox import morphology
from tactful_services.runtime.method_config import ToxicWords
from tactful_services.runtime.weights import TaskWeights
from tactful_services.text.alignment import fold
from tactful_services.text.spans import Span
from tactful_services.text.words import has_content, is_literal, split_words

SHIPPED = Path(__file__).with_name("words.safetensors")


@functools.lru_cache(50_000)
def lemma(word: str) -> str:
    word = fold(word)
    return fold(simplemma.lemmatize(word, "en")) if word.isascii() else morphology.lemma(word)


def editable_words(text: str) -> list[Span]:
    """Neither punctuation nor links, mentions and numbers."""
    return [
        span for span in split_words(text) if has_content(span.of(text)) and not is_literal(span.of(text))
    ]


def listed_weights(words: list[str]) -> dict[str, float]:
    """A word also stands for itself, in case its lemma was guessed wrongly."""
    return {form: 1.0 for word in map(str.strip, words) if word for form in (lemma(word), fold(word))}


def read_trained(path: Path, architecture: str, command: str) -> TaskWeights:
    trained = TaskWeights.load(path.expanduser())
    if trained.architecture != architecture:
        raise SetupError(f"{path} was not written by `tactful train {command}`")
    return trained


class WordWeights:
    def __init__(self, settings: ToxicWords) -> None:
        self._weights: Mapping[str, float]
        self._min_weight = settings.min_weight
        if isinstance(settings.words, list):
            self._weights = listed_weights(settings.words)
        else:
            trained = read_trained(settings.words or SHIPPED, "words", "words")
            self._weights = dict(zip(trained.labels, trained.tensors["weights"].tolist(), strict=True))

    def of(self, word: str) -> float:
        """From 0, for a harmless or unknown word, to 1."""
        return self._weights.get(fold(word)) or self._weights.get(lemma(word), 0)

    def toxic_in(self, text: str) -> list[Span]:
        return [span for span in editable_words(text) if self.of(span.of(text)) >= self._min_weight]
