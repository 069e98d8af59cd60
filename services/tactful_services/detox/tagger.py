"""The edit tagger: one pass gives, for each word, the odds of keeping, deleting and replacing it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tactful_services.detox.options import Opinion
from tactful_services.detox.tags import DELETE, FIXED_LABELS, KEEP, tokenize
from tactful_services.runtime.model import Plan
from tactful_services.runtime.network import Network

_OVERLAP = 24
_LEAST_EDIT = 0.02
_REPLACEMENTS = 4


class _Doubts(NamedTuple):
    """A window's tokens that may need an edit. The others are dropped: each has hundreds of tags."""

    places: np.ndarray
    tags: np.ndarray


class WordTagger:
    def __init__(self, network: Network) -> None:
        self._network = network

    def plan(self, text: str) -> Plan:
        """Its result is the text's words and an opinion of each."""
        tokens = self._network.tokens
        words, ids, owners = tokenize(text, tokens)
        windows = tokens.windows(ids, self._network.manifest.window, _OVERLAP) if ids else []

        def finish(outputs: list[_Doubts]) -> object:
            by_token: dict[int, np.ndarray] = {}
            for window, (places, tags) in zip(windows, outputs, strict=True):
                by_token.update(zip((places + window.start).tolist(), tags, strict=True))
            pieces = np.bincount(owners) if by_token else np.zeros(0)
            by_word: dict[int, np.ndarray] = {}
            for token, tags in by_token.items():
                by_word[owners[token]] = by_word.get(owners[token], 0) + tags / pieces[owners[token]]
            return words, [
                self._opinion(by_word[i]) if i in by_word else Opinion() for i in range(len(words))
            ]

        return Plan([window.ids for window in windows], finish)

    def run(self, pieces: Sequence[list[int]]) -> list[_Doubts]:
        tokens = self._network.tokens
        doubts = []
        for ids, output in zip(pieces, self._network.run_ids(pieces), strict=True):
            tags = output[len(tokens.prefix) : len(ids) - len(tokens.suffix)]
            places = np.flatnonzero(tags[:, KEEP] < 1 - _LEAST_EDIT)
            doubts.append(_Doubts(places, tags[places]))
        return doubts

    def _opinion(self, tags: np.ndarray) -> Opinion:
        labels, first = self._network.manifest.labels, len(FIXED_LABELS)
        best = first + np.argsort(-tags[first:], kind="stable")[:_REPLACEMENTS]
        replacements = {labels[tag]: float(tags[tag]) for tag in best}
        return Opinion(float(tags[DELETE:].sum()), float(tags[DELETE]), replacements)
