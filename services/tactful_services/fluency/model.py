"""The probability that a text is fluent, from the shipped model or any hub classifier."""

import numpy as np

from tactful.v1.fluency_pb2 import Judgement
from tactful_services.export.spec import Source
from tactful_services.fluency.reading import read
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Plan
from tactful_services.runtime.network import Network
from tactful_services.runtime.tokens import mean_over
from tactful_services.text.sentences import split_sentences


class FluencyJudge:
    def __init__(self, config: Config) -> None:
        source = Source.configured("fluency", config)
        self._network = Network(source, config)
        self._by_sentence = source.kind == "trained"
        self._fluent = self._network.label_index(config.fluency.label, ["fluent", "acceptable"])
        self.info = self._network.info
        self.run = self._network.run_ids

    def plan(self, text: str) -> Plan:
        parts = [read(span.of(text)) for span in split_sentences(text)] if self._by_sentence else [text]
        windows = [window for part in parts or [""] for window in self._network.windows(part)]

        def finish(outputs: list[np.ndarray]) -> Judgement:
            return Judgement(fluency=mean_over(windows, outputs)[self._fluent])

        return Plan([window.ids for window in windows], finish)
