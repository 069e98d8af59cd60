"""What an evaluation found, in the one form that the terminal, JSON and HTML all show."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

# A cell is a name, a number, None, or a number with its interval as `value`, `low` and `high`.
Table = list[dict[str, Any]]


@dataclass(frozen=True)
class Plot:
    kind: Literal["intervals", "histograms", "bars", "scatter", "matrix"]
    title: str
    series: dict[str, Any]
    labels: list[str] = field(default_factory=list)


@dataclass
class Findings:
    title: str
    summary: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)
    details: dict[str, Table] = field(default_factory=dict)  # too long for a terminal
    examples: Table = field(default_factory=list)  # each has a `source` and an `output`
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    run: dict[str, Any] = field(default_factory=dict)


def estimate(value: float, resampled: np.ndarray) -> dict[str, float] | None:
    """With its 95% percentile interval."""
    if math.isnan(value) or np.isnan(resampled).all():
        return None
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return {"value": value, "low": float(low), "high": float(high)}


def plain(content: Any) -> Any:
    """As JSON can hold it: Python's own numbers, and None for NaN and infinity."""
    if isinstance(content, dict):
        return {str(name): plain(value) for name, value in content.items()}
    if isinstance(content, list | tuple | np.ndarray):
        return [plain(item) for item in content]
    content = content.item() if isinstance(content, np.generic) else content
    return None if isinstance(content, float) and not math.isfinite(content) else content
