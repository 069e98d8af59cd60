"""The default rewriter: a tagger and a memory of phrases propose edits, and a ranker weighs them."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tactful.errors import SetupError
from tactful.v1 import span_pb2
from tactful.v1.detox_pb2 import Original, Proposal
from tactful_services.detox.decoding import revisions
from tactful_services.detox.editing import apply_edits
from tactful_services.detox.glossary import wordings
from tactful_services.detox.options import Opinion, Sentence
from tactful_services.detox.phrases import Phrases
from tactful_services.detox.ranker import Ranker
from tactful_services.detox.tagger import WordTagger
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Plan
from tactful_services.runtime.network import Network
from tactful_services.runtime.weights import unpack_json
from tactful_services.text.alignment import fold
from tactful_services.text.spans import Span
from tactful_services.text.words import is_literal


class DefaultRewriter:
    def __init__(self, config: Config) -> None:
        source = Source.configured("detox", config)
        tensors = source.trained_weights().tensors if source.kind == "trained" else {}
        if "phrases" not in tensors:
            raise SetupError("detox.model must be a .safetensors file from `tactful train detox`")
        network = Network(source, config)
        self._tagger = WordTagger(network)
        self._phrases = Phrases(unpack_json(tensors["phrases"]))
        self._ranker = Ranker.stored_in(tensors)
        self.info, self.run = network.info, self._tagger.run
        for word in ("дураков", "fools"):  # loads the word forms and the glossary
            wordings(word)

    def plan(self, item: tuple[Original, int]) -> Plan:
        original, count = item
        tagging = self._tagger.plan(original.text)

        def finish(outputs: list[Any]) -> Proposal:
            words, opinions = tagging.finish(outputs)
            sentence = as_sentence(original, words, opinions, self._phrases)
            options = list(sentence.options())
            gains = self._ranker.gains([option.features for option in options]).tolist()
            found: dict[str, float] = {}
            for edits, score in revisions(sentence, options, gains, count):
                found.setdefault(apply_edits(original.text, words, edits) if edits else original.text, score)
                if len(found) == count:
                    break
            return Proposal(candidates=found, scores=found.values())

        return Plan(tagging.pieces, finish)


def as_sentence(
    original: Original, words: Sequence[Span], opinions: Sequence[Opinion], phrases: Phrases
) -> Sentence:
    text = original.text
    kept, toxic = _coverage(text, original.keep), _coverage(text, original.toxic)
    informed = [
        Opinion(frozen=True)
        if kept[word.start] >= 0 or is_literal(word.of(text))
        else opinion._replace(toxic=max(0.0, toxic[word.start]))
        for word, opinion in zip(words, opinions, strict=True)
    ]
    return Sentence([fold(word.of(text)) for word in words], informed, phrases)


def _coverage(text: str, spans: Iterable[span_pb2.Span]) -> list[float]:
    """For each character, the score of the span that covers it, or -1."""
    scores = np.full(len(text), -1.0)
    for span in spans:
        scores[span.start : span.end] = span.score
    return scores.tolist()
