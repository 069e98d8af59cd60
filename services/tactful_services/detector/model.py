"""Human or machine, from the shipped model or any hub classifier."""

import numpy as np

from tactful.v1.detector_pb2 import Detection
from tactful_services.detector.reading import HUMAN, read_passages
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Plan
from tactful_services.runtime.network import Network
from tactful_services.runtime.tokens import mean_over

# A false accusation is the costly error, so "machine" takes much more than even odds.
_MACHINE_FROM = 0.9
_HUMAN_BELOW = 0.5
_MIN_WORDS = 25


class Detector:
    def __init__(self, config: Config) -> None:
        source = Source.configured("detector", config)
        self._network = Network(source, config)
        self._trained = source.kind == "trained"
        if self._trained:
            self._machines = [i for i, label in enumerate(self._network.manifest.labels) if label != HUMAN]
        else:
            self._machines = [
                self._network.label_index(config.detector.label, ["machine", "fake", "ai", "generated"])
            ]
        self.info = self._network.info
        self.run = self._network.run_ids

    def plan(self, text: str) -> Plan:
        parts = read_passages(text) if self._trained else [text]
        words = sum(len(part.split()) for part in parts)
        if not words:
            return Plan([], lambda _: Detection(machine_probability=0.5, verdict="undecided"))
        windows = [window for part in parts for window in self._network.windows(part)]
        return Plan(
            [window.ids for window in windows],
            lambda outputs: self._verdict(mean_over(windows, outputs), words),
        )

    def _verdict(self, probabilities: np.ndarray, words: int) -> Detection:
        machine = min(1.0, float(probabilities[self._machines].sum()))
        if words < _MIN_WORDS or _HUMAN_BELOW <= machine < _MACHINE_FROM:
            return Detection(machine_probability=machine, verdict="undecided")
        if machine < _HUMAN_BELOW:
            return Detection(machine_probability=machine, verdict="human")
        likeliest = self._network.manifest.labels[max(self._machines, key=lambda index: probabilities[index])]
        return Detection(
            machine_probability=machine, verdict="machine", generator=likeliest if self._trained else None
        )
