"""Two ways to compare texts by their tokens."""

from collections.abc import Sequence

import numpy as np

from tactful.v1.embedding_pb2 import Similarity
from tactful.v1.model_pb2 import ModelInfo
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Plan
from tactful_services.runtime.network import Network
from tactful_services.runtime.tokens import Tokens, Window

Pair = tuple[str, str]
_TOKENS_AT_ONCE = 512


class MeanVectors:
    """The cosine of the means of the token vectors that the sentence model starts from."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self.info = ModelInfo()  # no weights of its own

    def plan(self, pair: Pair) -> Plan:
        return Plan(
            [self._tokens.encode(text).ids for text in pair],
            lambda means: Similarity(similarity=float(np.sum(means[0] * means[1]))),
        )

    def run(self, pieces: Sequence[list[int]]) -> list[np.ndarray]:
        sums = (self._tokens.vectors(np.array(ids, int)).sum(axis=0) for ids in pieces)
        return [vector / (np.linalg.norm(vector) or 1) for vector in sums]


class BertScore:
    """Zhang et al. 2020, with neither idf weights nor a rescaled baseline, as is the default there."""

    def __init__(self, source: Source, config: Config) -> None:
        self._network = Network(source, config)
        self.info = self._network.info
        self.info.name += f", layer {source.layers}"

    def run(self, pieces: Sequence[list[int]]) -> list[np.ndarray]:
        return self._network.run(pieces, self._network.tokens.feeds, output=1)

    def plan(self, pair: Pair) -> Plan:
        first, second = (self._network.windows(text.strip()) for text in pair)
        if not first[0].fresh or not second[0].fresh:
            return Plan([], lambda _: Similarity(similarity=0))

        def finish(outputs: list[np.ndarray]) -> Similarity:
            own, whole = self._vectors(first, outputs[: len(first)])
            other, other_whole = self._vectors(second, outputs[len(first) :])
            recall, precision = _mean_best_match(own, other_whole), _mean_best_match(other, whole)
            return Similarity(similarity=2 * precision * recall / ((precision + recall) or 1))

        return Plan([window.ids for window in first + second], finish)

    def _vectors(self, windows: list[Window], outputs: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Of the text's own tokens, and of all. A special token can be matched, but seeks no match."""
        whole = [output[: len(window.ids)] for window, output in zip(windows, outputs, strict=True)]
        last = len(self._network.tokens.suffix)
        own = [rows[: len(rows) - last][-window.fresh :] for window, rows in zip(windows, whole, strict=True)]
        return np.concatenate(own), np.concatenate(whole)


def _mean_best_match(vectors: np.ndarray, others: np.ndarray) -> float:
    parts = (vectors[start : start + _TOKENS_AT_ONCE] for start in range(0, len(vectors), _TOKENS_AT_ONCE))
    return float(np.concatenate([(part @ others.T).max(axis=1) for part in parts]).mean())
