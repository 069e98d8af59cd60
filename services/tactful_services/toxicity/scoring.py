"""What the toxicity service asks of a model, shipped or from the hub."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tactful.results import LABELS
from tactful_services.text.disguises import Word
from tactful_services.text.spans import Span

OUTPUTS = ("toxicity", *LABELS)
# The student's graph divides its logits by this, which brings them to the range that parity checks expect.
LOGIT_SCALE = 8


class Reading(NamedTuple):
    """A text made ready for a model, with the allowed words taken out."""

    text: str
    words: Sequence[Word]
    sentences: Sequence[Span]
    language: str


class Assessment(NamedTuple):
    scores: np.ndarray  # one for each of OUTPUTS; NaN where the model cannot tell
    sentences: Sequence[float]
    words: Sequence[tuple[Word, float]] = ()
