"""Human or machine, passage by passage, from a trained file or any hub classifier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tactful.v1.detector_pb2 import Detection
from tactful.v1.model_pb2 import ModelInfo
from tactful_services.detector.evidence import Linear, Witnesses
from tactful_services.detector.judging import FEWEST_WORDS, Calibration, familiarity, words_of
from tactful_services.detector.reading import read_passages
from tactful_services.export.spec import Source, local_revision
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Model, Plan
from tactful_services.runtime.network import Network
from tactful_services.runtime.tokens import mean_over
from tactful_services.runtime.weights import unpack_json
from tactful_services.text.offsets import Offsets

_CHARACTERS_PER_TOKEN = 4
_HUB_THRESHOLD = 0.99
_HUB_PASSAGE_CHARACTERS = 1500


def load_detector(config: Config) -> Model:
    source = Source.configured("detector", config)
    return TrainedDetector(source, config) if source.kind == "trained" else HubDetector(source, config)


@dataclass(frozen=True)
class _Piece:
    text: str

    def __len__(self) -> int:
        return len(self.text) // _CHARACTERS_PER_TOKEN


class TrainedDetector:
    def __init__(self, source: Source, config: Config) -> None:
        weights = source.trained_weights()
        encoder = Network(source, config) if weights.base else None
        revision = local_revision(source.location)
        self.info = (
            encoder.info
            if encoder
            else ModelInfo(
                service="detector", name=source.name, revision=revision, precision="int8", device="cpu"
            )
        )
        self._generators: list[str] = weights.settings["generators"]
        self._witnesses = Witnesses(Linear.stored_in(weights.tensors), encoder, self._generators)
        self._calibration = Calibration(**weights.settings["calibration"])
        self._threshold = config.detector.threshold or self._calibration.threshold
        self._known = frozenset(unpack_json(weights.tensors["vocabulary"]))

    def run(self, pieces: Sequence[_Piece]) -> list[np.ndarray]:
        return list(self._witnesses.evidence([piece.text for piece in pieces]))

    def plan(self, text: str) -> Plan:
        passages, calibration = read_passages(text), self._calibration
        sizes = [len(passage.plain.split()) for passage in passages]

        def finish(outputs: list[np.ndarray]) -> Detection:
            if not passages:
                return _detection(0.5, self._threshold, text, "")
            whole, offsets = np.average(outputs, axis=0, weights=sizes), Offsets(text)
            plain = " ".join(passage.plain for passage in passages)
            is_familiar = familiarity(plain, self._known) >= calibration.least_familiarity
            probability = calibration.machine_probability(whole, sum(sizes))
            result = _detection(probability, self._threshold, plain, "" if is_familiar else "unfamiliar")
            result.passages.extend(
                offsets.span(*passage.span, calibration.machine_probability(evidence, size))
                for passage, evidence, size in zip(passages, outputs, sizes, strict=True)
            )
            if probability > 0.5 and self._generators:
                shares = calibration.generator_probabilities(whole)
                result.generators.update(zip(self._generators, shares.tolist(), strict=True))
                fits = is_familiar and shares.max() >= calibration.least_generator_probability
                result.generator = self._generators[shares.argmax()] if fits else "unknown"
            return result

        return Plan([_Piece(passage.plain) for passage in passages], finish)


class HubDetector:
    """It sees the text as written, which is how such models were trained."""

    def __init__(self, source: Source, config: Config) -> None:
        self._network = Network(source, config)
        self._machine = self._network.label_index(
            config.detector.label, ["machine", "fake", "ai", "generated"]
        )
        self._threshold = config.detector.threshold or _HUB_THRESHOLD
        self.info, self.run = self._network.info, self._network.run_ids

    def plan(self, text: str) -> Plan:
        passages = read_passages(text, _HUB_PASSAGE_CHARACTERS)
        windows = [self._network.windows(passage.span.of(text)) for passage in passages]

        def finish(outputs: list[np.ndarray]) -> Detection:
            remaining, offsets = iter(outputs), Offsets(text)
            scores = [float(mean_over(own, [next(remaining) for _ in own])[self._machine]) for own in windows]
            sizes = [len(passage.plain) for passage in passages]
            probability = float(np.average(scores, weights=sizes)) if scores else 0.5
            result = _detection(probability, self._threshold, " ".join(item.plain for item in passages), "")
            result.passages.extend(
                offsets.span(*x.span, score) for x, score in zip(passages, scores, strict=True)
            )
            return result

        return Plan([window.ids for own in windows for window in own], finish)


def _detection(probability: float, threshold: float, plain: str, doubt: str) -> Detection:
    if len(words_of(plain)) < FEWEST_WORDS:
        doubt = "too_short"
    elif not doubt and 0.5 < probability < threshold:
        doubt = "uncertain"
    verdict = "undecided" if doubt else "machine" if probability > 0.5 else "human"
    return Detection(machine_probability=probability, verdict=verdict, reason=doubt or None)
