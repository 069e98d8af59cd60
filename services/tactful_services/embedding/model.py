"""Sentence vectors from any sentence-transformers model."""

import numpy as np

from tactful.v1.embedding_pb2 import Embedding
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Plan
from tactful_services.runtime.network import Network
from tactful_services.runtime.tokens import mean_over


class Embedder:
    def __init__(self, config: Config) -> None:
        self._network = Network(Source.configured("embedding", config), config)
        self.info, self.tokens = self._network.info, self._network.tokens
        self.run = self._network.run_ids

    def plan(self, text: str) -> Plan:
        windows = self._network.windows(text.strip())

        def finish(outputs: list[np.ndarray]) -> Embedding:
            vector = mean_over(windows, outputs)
            return Embedding(embedding=(vector / np.sqrt(vector @ vector)).tolist())

        return Plan([window.ids for window in windows], finish)
