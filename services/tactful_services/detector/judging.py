"""From evidence to probabilities, and the limits within which they may become a verdict."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from tactful_services.runtime.logistic import sigmoid

FEWEST_WORDS = 25
# Evidence grows surer with length, but not without end: an author's quirks do not average out.
_USUAL_WORDS, _MOST_WORDS = 100, 400
_WORD = re.compile(r"[^\W\d_]+")


class Calibration(NamedTuple):
    slopes: list[float]  # for `machine_features`
    intercept: float
    generator_slopes: list[float]  # one for each part
    threshold: float = 1.0  # the probability that 1% of people's texts reach
    least_generator_probability: float = 0.0
    least_familiarity: float = 0.0

    def machine_probability(self, evidence: np.ndarray, words: int) -> float:
        logit = float(machine_features(evidence, words) @ self.slopes) + self.intercept
        return float(sigmoid(logit))

    def generator_probabilities(self, evidence: np.ndarray) -> np.ndarray:
        logits = self.generator_slopes @ evidence[:, 1:]
        shares = np.exp(logits - logits.max())
        return shares / shares.sum()


def machine_features(evidence: np.ndarray, words: int) -> np.ndarray:
    """Length only scales the evidence. It is no evidence itself."""
    length = np.log(min(max(words, 5), _MOST_WORDS) / _USUAL_WORDS)
    return np.concatenate([evidence[:, 0], evidence[:, 0] * length])


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def familiarity(text: str, known: Collection[str]) -> float:
    """The share of the characters that are in common words of the training texts."""
    return sum(len(word) for word in words_of(text) if word in known) / max(1, len(text) - text.count(" "))
