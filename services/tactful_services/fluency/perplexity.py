"""Perplexity under any causal language model."""

import math
from collections.abc import Sequence

import numpy as np

from tactful.v1.fluency_pb2 import Surprise
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Plan
from tactful_services.runtime.network import Network

# Each token of a window has a row as long as the vocabulary.
_MAX_WINDOW = 1024


class LanguageModel:
    def __init__(self, source: Source, config: Config) -> None:
        self._network = Network(source, config)
        self.info = self._network.info
        self._window = min(self._network.manifest.window, _MAX_WINDOW)

    def run(self, pieces: Sequence[list[int]]) -> list[np.ndarray]:
        return self._network.run(pieces, self._network.tokens.next_token_feeds, output=1)

    def plan(self, text: str) -> Plan:
        """A start token comes first, so that every token of the text is predicted, and each only once."""
        start = self._network.manifest.settings["start"]
        ids = start + self._network.tokens.encode(text.strip()).ids
        pieces: list[list[int]] = []
        counts, done = [], len(start)
        while done < len(ids):
            # A later window keeps half of its room for context.
            end = min(len(ids), done + self._window // 2 if pieces else self._window)
            pieces.append(ids[max(0, end - self._window) : end])
            counts.append(end - done)
            done = end

        def finish(outputs: list[np.ndarray]) -> Surprise:
            if not outputs:
                return Surprise()
            parts = zip(outputs, pieces, counts, strict=True)
            found = np.concatenate([output[: len(piece) - 1][-count:] for output, piece, count in parts])
            return Surprise(perplexity=math.exp(-found.mean(dtype=float)))

        return Plan(pieces, finish)
