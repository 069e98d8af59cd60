"""Serves the judge: the chances of a good style, meaning and fluency, multiplied."""

from collections.abc import Sequence, Sized

import numpy as np

from tactful.errors import SetupError
from tactful.v1.fluency_pb2 import Assessment, Evidence
from tactful.v1.model_pb2 import ModelInfo
from tactful_services.export.spec import Source, local_revision
from tactful_services.fluency.quality.features import features
from tactful_services.fluency.quality.habits import Habits
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Plan
from tactful_services.text.words import has_content

ARCHITECTURE = "quality"
CRITERIA = ["style", "content", "fluency"]


def variant_of(evidence: Evidence) -> str:
    return "with_reference" if evidence.reference else "alone"


def acceptance(rows: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """`heads` has a row for each criterion: a weight for each feature, and then the bias."""
    logits = np.einsum("ij,kj->ik", rows, heads[:, :-1]) + heads[:, -1]
    return np.prod(0.5 + 0.5 * np.tanh(0.5 * logits), axis=1)


class QualityJudge:
    def __init__(self, config: Config) -> None:
        path = config.fluency.quality_model
        source = Source.named("fluency", str(path)) if path else Source.shipped("fluency", "quality")
        self._weights = source.trained_weights()
        if self._weights.architecture != ARCHITECTURE:
            raise SetupError(f"{source.name} was not written by `tactful train quality`")
        self._habits = Habits(self._weights.tensors["drops"], self._weights.tensors["seen"])
        sample = features(Evidence(reference="-"), self._habits)
        if list(sample) != self._weights.settings["features"]:
            raise SetupError(f"{source.name} is from another version of Tactful; train it again")
        self.info = ModelInfo(name=source.name, revision=local_revision(source.location))

    def plan(self, evidence: Evidence) -> Plan:
        """There is no graph to run. The one piece only tells the scheduler what the item cost."""
        row = np.array([list(features(evidence, self._habits).values())], float)
        quality = acceptance(row, self._weights.tensors[variant_of(evidence)])[0]
        # No rated rewrite was empty, so the weights cannot know what people make of one.
        is_lost = has_content(evidence.source) and not has_content(evidence.output)
        return Plan([evidence.source.split()], lambda _: Assessment(quality=0 if is_lost else quality))

    def run(self, pieces: Sequence[Sized]) -> list[None]:
        return [None] * len(pieces)
