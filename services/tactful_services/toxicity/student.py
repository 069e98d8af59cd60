"""Serves the student: whole texts, their sentences and their words, as calibrated probabilities."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.logistic import sigmoid
from tactful_services.runtime.model import Plan
from tactful_services.runtime.network import Network
from tactful_services.runtime.weights import TaskWeights
from tactful_services.text.lexicon import is_russian
from tactful_services.toxicity.features import WordVectors, evidence, language_of
from tactful_services.toxicity.linear import Linear
from tactful_services.toxicity.scoring import LOGIT_SCALE, OUTPUTS, Assessment, Reading
from tactful_services.toxicity.stored import unpack_ngrams

Piece = tuple[str, ...]

# A text is read in long windows, for context. Its sentences are read in short ones, which dilute less.
_WINDOW, _SENTENCE_WINDOW, _OVERLAP = 96, 32, 8
_RUN_ON_WORDS, _WORDS_BEFORE_A_RUDE_ONE = 64, 2
# Among many parts, one will look toxic by chance. The discount has a cap, so that a plain insult survives it.
_DISCOUNT, _MOST_DISCOUNT = 1.5, 1.5
_ARTICLES = ("a", "an", "the")  # rewrites drop them with the rude word, so training marks them too


class _Scored(NamedTuple):
    logits: np.ndarray  # calibrated, for each of OUTPUTS
    marks: dict[int, float]  # by place, the logits of the words that are likelier toxic than not
    language: str


class StudentScorer:
    def __init__(self, source: Source, weights: TaskWeights, rude: frozenset[str], config: Config) -> None:
        self._rude = rude
        # On one thread it need not wait for its turn behind the large models.
        self._network = Network(source, config, threads=1)
        self.info = self._network.info
        tensors = weights.tensors
        self._vectors = WordVectors(self._network.tokens, unpack_ngrams(tensors), Linear.stored_in(tensors))
        # For each language, a row of slopes and a row of intercepts. NaN marks a label with no support.
        self._calibration = {
            language: np.array(rows, float) for language, rows in weights.settings["calibration"].items()
        }

    def run(self, pieces: Sequence[Piece]) -> list[_Scored]:
        scored: dict[int, _Scored] = {}
        for group in self._network.groups(pieces):
            rows = [pieces[index] for index in group]
            feeds, linear = self._vectors.read(rows)
            raw = LOGIT_SCALE * self._network.run_feeds(feeds)[0].astype(float)
            raw[:, 0] += linear
            languages = [language_of(row) for row in rows]
            lines = np.array([self._calibration[language] for language in languages])
            logits = lines[:, 0] * raw[:, : len(OUTPUTS)] + lines[:, 1]
            words = raw[:, len(OUTPUTS) + 1 :]  # a padded place has exactly 0
            marks: list[dict[int, float]] = [{} for _ in rows]
            for row, place in np.argwhere(words > 0).tolist():
                marks[row][place] = words[row, place]
            scored.update(zip(group, map(_Scored, logits, marks, languages), strict=True))
        return [scored[index] for index in range(len(pieces))]

    def plan(self, reading: Reading) -> Plan:
        words = evidence(reading.words)
        plain = tuple(word.plain for word in words)
        starts = [word.start for word in words]
        edges = [bisect_left(starts, sentence.start) for sentence in reading.sentences[1:]]
        by_sentence = [self._parts(plain, first, last) for first, last in pairwise([0, *edges, len(words)])]
        whole, parts = (
            _windows(0, len(words), _WINDOW),
            [window for windows in by_sentence for window in windows],
        )
        pieces = {window: plain[window[0] : window[1]] for window in whole + parts}
        distinct = list(dict.fromkeys(pieces.values()))

        def finish(outputs: list[_Scored]) -> Assessment:
            if not words:
                return Assessment(0 * self._calibration["en"][0], [0.0] * len(reading.sentences))
            by_piece = dict(zip(distinct, outputs, strict=True))
            scored = {window: by_piece[piece] for window, piece in pieces.items()}

            def worst(windows: list[tuple[int, int]]) -> np.ndarray:
                if len(windows) == 1:
                    return scored[windows[0]].logits
                discount = min(_MOST_DISCOUNT, _DISCOUNT * math.log(len(windows)))
                return np.fmax.reduce([scored[window].logits for window in windows]) - discount

            scores = sigmoid(np.fmax(worst(whole), worst(parts)))
            # A text is toxic if it is so in any way, and what one sentence supports is not the text's.
            language = scored[whole[0]].language if len(whole) == 1 else language_of(plain)
            scores = np.minimum(scores, scores[0]) + 0 * self._calibration[language][0]
            marks: dict[int, float] = {}
            for (first, _), item in scored.items():
                for place, mark in item.marks.items():
                    marks[first + place] = max(mark, marks.get(first + place, 0))
            marked = [index for index in sorted(marks) if plain[index] not in _ARTICLES]
            by_part = [worst(item)[0] if item else -np.inf for item in by_sentence]
            found = sigmoid(np.array(by_part + [marks[index] for index in marked])).tolist()
            return Assessment(
                scores,
                found[: len(by_part)],
                [(words[i], x) for i, x in zip(marked, found[len(by_part) :], strict=True)],
            )

        return Plan(distinct, finish)

    def _parts(self, words: Piece, first: int, last: int) -> list[tuple[int, int]]:
        """A sentence or, where it runs on, its windows and the few words up to each rude one."""
        windows = _windows(first, last, _SENTENCE_WINDOW)
        if last - first > _RUN_ON_WORDS:
            rude = (index for index in range(first, last) if words[index] in self._rude)
            for index in rude:
                start = max(first, index - _WORDS_BEFORE_A_RUDE_ONE)
                # Words of the other language are no context: they would only dilute it.
                is_alone = start < index and is_russian(words[index]) != is_russian(words[index - 1])
                windows.append((index if is_alone else start, index + 1))
        return windows


def _windows(first: int, last: int, size: int) -> list[tuple[int, int]]:
    """Overlapping stretches that cover the words from `first` up to `last`."""
    if last - first <= size:
        return [(first, last)] if last > first else []
    starts = [*range(first, last - size, size - _OVERLAP), last - size]
    return [(start, start + size) for start in starts]
