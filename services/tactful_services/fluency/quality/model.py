"""Serves the judge: the chances of a good style, meaning and fluency, multiplied."""

import logging
from collections.abc import Sequence, Sized

import numpy as np

from tactful.errors import SetupError
from tactful.v1.fluency_pb2 import Assessment, Evidence
from tactful.v1.model_pb2 import ModelInfo
from tactful_services.export.spec import Source, local_revision
from tactful_services.fluency.quality.features import features
from tactful_services.fluency.quality.habits import Habits
from tactful_services.runtime.config import Config
from tactful_services.runtime.logistic import sigmoid
from tactful_services.runtime.model import Plan
from tactful_services.text.words import has_content

ARCHITECTURE = "quality"
CRITERIA = ["style", "content", "fluency"]
ALONE, WITH_REFERENCE = "alone", "with_reference"

logger = logging.getLogger(__name__)


def vector_of(evidence: Evidence) -> np.ndarray:
    return np.frombuffer(evidence.vector, "<f4")


def acceptance(rows: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """A row is the features and then the vector. Each criterion's head has their weights, and then a bias."""
    logits = np.einsum("ij,kj->ik", rows, heads[:, :-1]) + heads[:, -1]
    return np.prod(sigmoid(logits), axis=1)


class QualityJudge:
    def __init__(self, config: Config) -> None:
        path = config.fluency.quality_model
        source = Source.named("fluency", str(path)) if path else Source.shipped("fluency", "quality")
        if source.kind != "trained" or (weights := source.trained_weights()).architecture != ARCHITECTURE:
            raise SetupError(f"{source.name} was not written by `tactful train quality`")
        self._tensors, self._vector_model = weights.tensors, weights.settings["vector_model"]
        self._habits = Habits(self._tensors["drops"], self._tensors["seen"])
        self._is_stale = (
            list(features(Evidence(reference="да"), self._habits)) != weights.settings["features"]
        )
        self._has_warned = False
        self.info = ModelInfo(name=source.name, revision=local_revision(source.location))

    def check(self) -> None:
        """Not done on loading, since training a judge again starts this service too."""
        if self._is_stale:
            raise SetupError(f"{self.info.name} is from another version of Tactful; train it again")

    def plan(self, evidence: Evidence) -> Plan:
        """There is no graph to run. The one piece only tells the scheduler what the item cost."""
        self.check()
        row = np.concatenate([list(features(evidence, self._habits).values()), self._vector(evidence)])
        quality = acceptance(row[None], self._tensors[WITH_REFERENCE if evidence.reference else ALONE])[0]
        # No rated rewrite was empty, so the weights cannot know what people make of one.
        is_lost = has_content(evidence.source) and not has_content(evidence.output)
        return Plan([evidence.source.split()], lambda _: Assessment(quality=0 if is_lost else quality))

    def run(self, pieces: Sequence[Sized]) -> list[None]:
        return [None] * len(pieces)

    def _vector(self, evidence: Evidence) -> np.ndarray:
        if evidence.vector_model == self._vector_model:
            return vector_of(evidence)
        if not self._has_warned:
            self._has_warned = True
            logger.warning(
                "`quality` was trained on the vectors of %s, and does without another model's.",
                self._vector_model,
            )
        return self._tensors["mean_vector"]
