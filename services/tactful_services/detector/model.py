"""Human or machine, passage by passage, from a trained file or any hub classifier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tactful.v1.detector_pb2 import Detection
from tactful.v1.model_pb2 import ModelInfo
from tactful_services.detector.branch import SCRIPTS, Branch, script_of
from tactful_services.detector.evidence import Witnesses
from tactful_services.detector.judging import FEWEST_WORDS, familiarity, words_of
from tactful_services.detector.reading import read_passages
from tactful_services.export.spec import Source, local_revision
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Model, Plan
from tactful_services.runtime.network import Network
from tactful_services.runtime.tokens import mean_over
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
    script: str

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
        self._threshold = config.detector.threshold
        self._branches = {
            script: Branch.stored_in(weights.tensors, script)
            for script in SCRIPTS
            if script in weights.tensors
        }
        self._witnesses = {
            script: Witnesses(branch.linear, encoder, branch.generators)
            for script, branch in self._branches.items()
        }

    def run(self, pieces: Sequence[_Piece]) -> list[np.ndarray]:
        by_script = {
            script: iter(witnesses.evidence(texts))
            for script, witnesses in self._witnesses.items()
            if (texts := [piece.text for piece in pieces if piece.script == script])
        }
        return [next(by_script[piece.script]) for piece in pieces]

    def plan(self, text: str) -> Plan:
        passages = read_passages(text)
        plain = " ".join(passage.plain for passage in passages)
        sizes = [len(passage.plain.split()) for passage in passages]
        # A script that it was not trained on has no known words, and so gets no verdict.
        script = own if (own := script_of(plain)) in self._branches else next(iter(self._branches))
        _, generators, calibration, known_words = self._branches[script]
        threshold = self._threshold or calibration.threshold

        def finish(outputs: list[np.ndarray]) -> Detection:
            if not passages:
                return _detection(0.5, threshold, plain, "")
            whole, offsets = np.average(outputs, axis=0, weights=sizes), Offsets(text)
            is_familiar = familiarity(plain, known_words) >= calibration.least_familiarity
            probability = calibration.machine_probability(whole, sum(sizes))
            result = _detection(probability, threshold, plain, "" if is_familiar else "unfamiliar")
            result.passages.extend(
                offsets.span(*passage.span, calibration.machine_probability(evidence, size))
                for passage, evidence, size in zip(passages, outputs, sizes, strict=True)
            )
            if probability > 0.5 and generators:
                shares = calibration.generator_probabilities(whole)
                result.generators.update(zip(generators, shares.tolist(), strict=True))
                fits = is_familiar and shares.max() >= calibration.least_generator_probability
                result.generator = generators[shares.argmax()] if fits else "unknown"
            return result

        return Plan([_Piece(passage.plain, script) for passage in passages], finish)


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
