"""A small network that estimates how much closer an edit brings a text to people's rewrites."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

_PREFIX = "ranker."
_HIDDEN = 24
_MEMBERS = 5


class Ranker(NamedTuple):
    inner: np.ndarray
    inner_bias: np.ndarray
    outer: np.ndarray
    outer_bias: np.ndarray

    def gains(self, features: Sequence[Sequence[float]]) -> np.ndarray:
        """In characters of the text, roughly."""
        rows = np.array(features, np.float32).reshape(-1, len(self.inner))
        # einsum stays on this thread, where a BLAS product would start threads outside the budget.
        hidden = np.maximum(np.einsum("ij,jk->ik", rows, self.inner) + self.inner_bias, 0)
        return (hidden * self.outer).sum(axis=1) + self.outer_bias

    def tensors(self) -> dict[str, np.ndarray]:
        return {_PREFIX + name: np.ascontiguousarray(value) for name, value in self._asdict().items()}

    @classmethod
    def stored_in(cls, tensors: Mapping[str, np.ndarray]) -> "Ranker":
        return cls(*(tensors[_PREFIX + name] for name in cls._fields))


def fit_ranker(features: Sequence[Sequence[float]], gains: Sequence[float], seed: int) -> Ranker:
    """The mean of several networks, laid side by side as one."""
    from sklearn.neural_network import MLPRegressor

    rows = np.array(features, np.float32)
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 0.05
    untrained = partial(
        MLPRegressor, hidden_layer_sizes=_HIDDEN, alpha=1.0, learning_rate_init=2e-3, max_iter=25
    )
    members = [untrained(random_state=seed + n).fit((rows - mean) / spread, gains) for n in range(_MEMBERS)]
    inner = np.hstack([member.coefs_[0] for member in members]) / spread[:, None]
    return Ranker(
        inner,
        np.hstack([member.intercepts_[0] for member in members]) - mean @ inner,
        np.hstack([member.coefs_[1][:, 0] for member in members]) / _MEMBERS,
        np.mean([member.intercepts_[1] for member in members], axis=0),
    )
