"""From logits to probabilities. Serving has no SciPy."""

from typing import Any

import numpy as np


def sigmoid(logits: Any) -> Any:
    """Through tanh, which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * logits)
