"""The edit tagger: one pass says, for each word, keep, delete or replace."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tactful.errors import SetupError
from tactful.v1 import span_pb2
from tactful.v1.detox_pb2 import Original, Proposal
from tactful_services.detox import decoding
from tactful_services.detox.tags import DELETE, FIXED_LABELS, KEEP, Tokenized, tokenize
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Plan
from tactful_services.runtime.network import Network
from tactful_services.runtime.tokens import Window
from tactful_services.text.words import is_literal

_OVERLAP = 24


class _Doubts(NamedTuple):
    """A window's tokens that may need an edit. The others are dropped: each has hundreds of tags."""

    places: np.ndarray
    tags: np.ndarray


class Tagger:
    def __init__(self, config: Config) -> None:
        source = Source.configured("detox", config)
        if source.kind != "trained":
            raise SetupError("detox.model must be a .safetensors file from `tactful train detox`")
        self._network = Network(source, config)
        self.info = self._network.info

    def plan(self, item: tuple[Original, int]) -> Plan:
        original, count = item
        tokens = self._network.tokens
        tokenized = tokenize(original.text, tokens)
        windows = (
            tokens.windows(tokenized.ids, self._network.manifest.window, _OVERLAP) if tokenized.ids else []
        )

        def finish(outputs: list[_Doubts]) -> Proposal:
            choices = self._choices(original, tokenized, self._word_tags(tokenized, windows, outputs))
            return Proposal(candidates=decoding.candidates(original.text, tokenized.words, choices, count))

        return Plan([window.ids for window in windows], finish)

    def run(self, pieces: Sequence[list[int]]) -> list[_Doubts]:
        tokens = self._network.tokens
        doubts = []
        for ids, output in zip(pieces, self._network.run_ids(pieces), strict=True):
            tags = output[len(tokens.prefix) : len(ids) - len(tokens.suffix)]
            places = np.flatnonzero(tags[:, KEEP] < 1 - decoding.MIN_EDIT / 3)
            doubts.append(_Doubts(places, tags[places]))
        return doubts

    @staticmethod
    def _word_tags(
        tokenized: Tokenized, windows: list[Window], outputs: list[_Doubts]
    ) -> dict[int, np.ndarray]:
        """The mean tag probabilities of each doubted word's tokens, leaving out the share of KEEP."""
        by_token: dict[int, np.ndarray] = {}
        for window, (places, tags) in zip(windows, outputs, strict=True):
            by_token.update(zip((places + window.start).tolist(), tags, strict=True))
        pieces = np.bincount(tokenized.owners) if by_token else np.zeros(0)
        by_word: dict[int, np.ndarray] = {}
        for token, tags in by_token.items():
            word = tokenized.owners[token]
            by_word[word] = by_word.get(word, 0) + tags / pieces[word]
        return by_word

    def _choices(
        self, original: Original, tokenized: Tokenized, tags: dict[int, np.ndarray]
    ) -> dict[int, decoding.Choice]:
        text, labels, first = original.text, self._network.manifest.labels, len(FIXED_LABELS)
        kept, toxic = _coverage(text, original.keep), _coverage(text, original.toxic)
        choices = {}
        for index, word in enumerate(tokenized.words):
            if (
                (index not in tags and toxic[word.start] < 0)
                or kept[word.start] >= 0
                or is_literal(word.of(text))
            ):
                continue
            row = tags.get(index, np.zeros(len(labels)))
            best = first + np.argsort(-row[first:], kind="stable")[: decoding.REPLACEMENTS_NEEDED]
            edit = max(float(row[DELETE:].sum()), toxic[word.start])
            choices[index] = decoding.Choice(edit, row[DELETE], [(labels[tag], row[tag]) for tag in best])
        return choices


def _coverage(text: str, spans: Iterable[span_pb2.Span]) -> np.ndarray:
    """For each character, the score of the span that covers it, or -1."""
    scores = np.full(len(text), -1.0)
    for span in spans:
        scores[span.start : span.end] = span.score
    return scores
