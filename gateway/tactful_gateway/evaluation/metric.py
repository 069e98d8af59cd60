"""A metric as sums over rows, so that one form serves sentences, systems and resamples alike."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Metric:
    statistics: np.ndarray  # a row for each text; all zeros where the metric is undefined
    from_sums: Callable[[np.ndarray], float]

    @classmethod
    def mean_of(cls, values: Iterable[float | None]) -> Self:
        rows = [(0, 0) if value is None or math.isnan(value) else (value, 1) for value in values]
        return cls(np.array(rows, float), lambda sums: sums[0] / sums[1])

    def value(self, weights: np.ndarray | None = None) -> float:
        """Of all rows, or with each counted `weights` times."""
        return self._of(self.statistics.sum(axis=0) if weights is None else weights @ self.statistics)

    def by_row(self) -> np.ndarray:
        return np.array([self._of(row) for row in self.statistics])

    def _of(self, sums: np.ndarray) -> float:
        return float(self.from_sums(sums)) if sums.any() else math.nan


def geometric_mean(sta: Metric, cs: Metric, perplexity: Metric) -> Metric:
    """GM of Dementieva et al., from three corpus means."""

    def from_sums(sums: np.ndarray) -> float:
        if not sums[1::2].all():
            return math.nan
        style, content, surprise = np.maximum(sums[::2] / sums[1::2], 0)
        return float(np.cbrt(style * content / surprise))

    return Metric(np.hstack([sta.statistics, cs.statistics, perplexity.statistics]), from_sums)
