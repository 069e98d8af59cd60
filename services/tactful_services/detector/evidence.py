"""What a trained detector's two parts, the n-grams and the encoder, say about a passage."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tactful.results import HUMAN
from tactful_services.detector.ngrams import bag_of, weighted
from tactful_services.runtime.network import Network
from tactful_services.runtime.tokens import mean_over

_LEAST_PROBABILITY = 1e-6


class Linear(NamedTuple):
    """Its outputs are the evidence for a machine, then for each generator."""

    scales: np.ndarray  # how much each bucket counts
    weights: np.ndarray  # int8, a row for each bucket
    steps: np.ndarray  # what one unit of each column is worth
    bias: np.ndarray

    def outputs(self, text: str) -> np.ndarray:
        bag = bag_of(text)
        sums = np.einsum("i,ij->j", weighted(bag, self.scales), self.weights[bag.buckets].astype(np.float32))
        return sums * self.steps + self.bias


class Witnesses:
    def __init__(self, linear: Linear | None, encoder: Network | None, generators: Sequence[str]) -> None:
        self._linear, self._encoder = linear, encoder
        labels = encoder.manifest.labels if encoder else [HUMAN, *generators]
        self._human, self._generators = labels.index(HUMAN), [labels.index(name) for name in generators]

    def evidence(self, passages: Sequence[str]) -> np.ndarray:
        """By passage, then by part, then for a machine and for each generator."""
        parts = []
        if self._linear:
            parts.append(np.array([self._linear.outputs(text) for text in passages]))
        if self._encoder:
            parts.append(self._encoded(self._encoder, passages))
        return np.stack(parts, axis=1)

    def _encoded(self, encoder: Network, passages: Sequence[str]) -> np.ndarray:
        windows = [encoder.windows(text) for text in passages]
        outputs = iter(encoder.run_ids([window.ids for own in windows for window in own]))
        shares = np.array([mean_over(own, [next(outputs) for _ in own]) for own in windows], float)
        logs = np.log(np.maximum(shares, _LEAST_PROBABILITY))
        machine = np.log(np.maximum(1 - shares[:, self._human], _LEAST_PROBABILITY)) - logs[:, self._human]
        return np.column_stack([machine, logs[:, self._generators]])
