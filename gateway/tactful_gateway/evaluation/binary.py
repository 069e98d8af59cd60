"""Figures for a probability against yes-or-no labels. Every `truth` is an array of booleans."""

from collections.abc import Callable

import numpy as np
from sklearn.metrics import roc_auc_score

_RESAMPLES = 200
_BINS = 10


def auc(truth: np.ndarray, scores: np.ndarray) -> float:
    """NaN without both classes."""
    return float(roc_auc_score(truth, scores)) if 0 < truth.sum() < len(truth) else np.nan


def f1(truth: np.ndarray, flagged: np.ndarray) -> float:
    return float(2 * (truth & flagged).sum() / (truth.sum() + flagged.sum())) if truth.any() else np.nan


def share(flags: np.ndarray) -> float:
    return float(flags.mean()) if len(flags) else np.nan


def with_interval(figure: Callable[..., float], *columns: np.ndarray) -> dict[str, float] | None:
    """The figure and its seeded 95% bootstrap interval over rows, or None where it is undefined."""
    if np.isnan(value := figure(*columns)):
        return None
    rng, size = np.random.default_rng(0), len(columns[0])
    resamples = (rng.integers(size, size=size) for _ in range(_RESAMPLES))
    low, high = np.nanpercentile(
        [figure(*(item[rows] for item in columns)) for rows in resamples], [2.5, 97.5]
    )
    return {"value": round(value, 4), "low": round(float(low), 4), "high": round(float(high), 4)}


def threshold_at(truth: np.ndarray, scores: np.ndarray, false_positive_rate: float) -> float:
    """The lowest threshold that at most this share of the negatives reaches. NaN without negatives."""
    negatives = np.sort(scores[~truth])[::-1]
    if not len(negatives):
        return np.nan
    allowed = int(false_positive_rate * len(negatives))
    return float(np.nextafter(negatives[allowed], np.inf)) if allowed < len(negatives) else 0.0


def recall_at(truth: np.ndarray, scores: np.ndarray, false_positive_rate: float) -> float:
    threshold = threshold_at(truth, scores, false_positive_rate)
    return np.nan if np.isnan(threshold) else share(scores[truth] >= threshold)


def reliability(truth: np.ndarray, scores: np.ndarray) -> list[dict[str, float]]:
    """For each tenth of the scale that holds texts: how many, their mean score, and how many are positive."""
    bins = np.minimum((scores * _BINS).astype(int), _BINS - 1)
    return [
        {
            "texts": int(inside.sum()),
            "mean_score": round(float(scores[inside].mean()), 4),
            "positive_share": round(share(truth[inside]), 4),
        }
        for inside in (bins == number for number in np.unique(bins))
    ]


def calibration_error(truth: np.ndarray, scores: np.ndarray) -> float:
    """The expected calibration error over ten equal bins."""
    gaps = (
        row["texts"] * abs(row["mean_score"] - row["positive_share"]) for row in reliability(truth, scores)
    )
    return sum(gaps) / len(truth) if len(truth) else np.nan
