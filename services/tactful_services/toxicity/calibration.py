"""Platt scaling for each language and label, on examples that the student has not seen."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from tactful_services.toxicity.encoding import Encoded
from tactful_services.toxicity.examples import WRITTEN
from tactful_services.toxicity.scoring import OUTPUTS

# With fewer training examples of a kind in a language, it is reported as not assessed there.
_LEAST_SUPPORT = 400
_LEAST_OF_EACH_CLASS = 15


def calibrate(
    trained_on: Sequence[Encoded],
    held_out: Sequence[Encoded],
    logits: np.ndarray,
    shares: Mapping[str, float],
) -> dict[str, list[list[float | None]]]:
    """For each language, the slopes and intercepts of OUTPUTS. `shares` says how much real text is toxic."""
    table = {}
    for language in ("ru", "en"):
        seen = _targets([item for item in trained_on if item.language == language])
        supported = np.nansum(seen, axis=0) >= _LEAST_SUPPORT
        supported[0] = True
        # Written examples share their templates with the training set, and would make it overconfident.
        rows = [i for i, item in enumerate(held_out) if item.language == language and item.origin != WRITTEN]
        targets = _targets([held_out[row] for row in rows])
        lines: list[tuple[Any, Any]] = [
            _platt(logits[rows, column], targets[:, column]) if supported[column] else (None, None)
            for column in range(len(OUTPUTS))
        ]
        if language in shares and 0 < (share := (targets[:, 0] >= 0.5).sum() / max(1, len(rows))) < 1:
            slope, intercept = lines[0]
            lines[0] = slope, float(intercept + logit(shares[language]) - logit(share))
        table[language] = [list(values) for values in zip(*lines, strict=True)]
    return table


def _targets(examples: Sequence[Encoded]) -> np.ndarray:
    return np.array([example.targets for example in examples]).reshape(-1, len(OUTPUTS))


def _platt(logits: np.ndarray, targets: np.ndarray) -> tuple[float, float]:
    known = ~np.isnan(targets)
    positive = targets[known] >= 0.5
    if min(positive.sum(), (~positive).sum()) < _LEAST_OF_EACH_CLASS:
        return 1.0, 0.0
    line = LogisticRegression().fit(logits[known, None], positive)
    return float(line.coef_[0, 0]), float(line.intercept_[0])
