"""Reads a text through its disguises, applies the word lists, and has a scorer assess it."""

import functools
import math
from typing import Any, NamedTuple

from tactful.v1.toxicity_pb2 import Classification
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Plan
from tactful_services.text.disguises import Reader, Word
from tactful_services.text.language import LanguageGuesser
from tactful_services.text.offsets import Offsets
from tactful_services.text.sentences import split_sentences
from tactful_services.toxicity.hub import HubScorer
from tactful_services.toxicity.scoring import OUTPUTS, Reading
from tactful_services.toxicity.stored import unpack_vocabulary
from tactful_services.toxicity.student import StudentScorer
from tactful_services.toxicity.word_lists import WordList

_CACHED_LISTS = 64


class Query(NamedTuple):
    text: str
    allow: tuple[str, ...]
    deny: tuple[str, ...]


class ToxicityModel:
    def __init__(self, config: Config) -> None:
        source = Source.configured("toxicity", config)
        trained = source.kind == "trained"
        # A hub classifier borrows a shipped vocabulary, for the word lists and the language only.
        weights = (source if trained else Source.shipped("toxicity", "commercial")).trained_weights()
        vocabulary = unpack_vocabulary(weights.tensors)
        scorer = (
            StudentScorer(source, weights, vocabulary.rude, config) if trained else HubScorer(source, config)
        )
        self._scorer: StudentScorer | HubScorer = scorer
        self.info, self.run = scorer.info, scorer.run
        self._reader = Reader(vocabulary)
        self._languages = LanguageGuesser(vocabulary)
        self._supported = {"", *config.toxicity.languages}
        self._word_list = functools.lru_cache(_CACHED_LISTS)(lambda entries: WordList(entries, self._reader))
        warm_up = "Das Paket ist heute leider nicht angekommen."  # loads the language model
        self._languages.guess(warm_up, self._reader.read(warm_up))

    def plan(self, query: Query) -> Plan:
        text = query.text
        words, sentences = self._reader.read(text), split_sentences(text)
        language = self._languages.guess(text, words)
        allowed = {word for phrase in self._word_list(query.allow).find(words) for word in phrase}
        shown = [word for word in words if word not in allowed] if allowed else words
        plan = self._scorer.plan(Reading(_blanked(text, allowed), shown, sentences, language))

        def finish(outputs: list[Any]) -> Classification:
            assessment, offsets = plan.finish(outputs), Offsets(text)
            toxicity, *labels = assessment.scores.tolist()
            denied = self._word_list(query.deny).find(shown)
            return Classification(
                toxicity=toxicity,
                labels={
                    name: score
                    for name, score in zip(OUTPUTS[1:], labels, strict=True)
                    if not math.isnan(score)
                },
                words=[offsets.span(word.start, word.end, score) for word, score in assessment.words],
                sentences=[
                    offsets.span(*span, score)
                    for span, score in zip(sentences, assessment.sentences, strict=True)
                ],
                denied=[offsets.span(phrase[0].start, phrase[-1].end, 1) for phrase in denied],
                language=language,
                unsupported=language not in self._supported,
            )

        return Plan(plan.pieces, finish)


def _blanked(text: str, words: set[Word]) -> str:
    if not words:
        return text
    characters = list(text)
    for start, end, _ in words:
        characters[start:end] = " " * (end - start)
    return "".join(characters)
