"""Any sequence classifier from the hub or a folder, as a toxicity model."""

from collections.abc import Sequence

import numpy as np

from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Plan
from tactful_services.runtime.network import Network
from tactful_services.toxicity.scoring import OUTPUTS, Assessment, Reading

_TOXIC_NAMES = ["toxic", "toxicity", "offensive", "hate"]
_JIGSAW_NAMES = {
    "obscene": "obscenity",
    "identity_hate": "identity_attack",
    "severe_toxic": "severe_toxicity",
}
# In more tokens than these, one insult is diluted, so a longer text is also judged by its parts.
_SHORT_TEXT = 96
_OVERLAP = 16


class HubScorer:
    def __init__(self, source: Source, config: Config) -> None:
        self._network = Network(source, config)
        self.info = self._network.info
        names = [_JIGSAW_NAMES.get(label.lower(), label.lower()) for label in self._network.manifest.labels]
        toxic = self._network.label_index(config.toxicity.label, _TOXIC_NAMES)
        self._columns = [toxic, *(names.index(name) if name in names else -1 for name in OUTPUTS[1:])]

    def run(self, pieces: Sequence[list[int]]) -> list[np.ndarray]:
        return [np.append(output, np.nan)[self._columns] for output in self._network.run_ids(pieces)]

    def score_texts(self, texts: Sequence[str]) -> np.ndarray:
        """Each text's first window only, for teaching."""
        return np.array(self.run([self._network.windows(text)[0].ids for text in texts]))

    def plan(self, reading: Reading) -> Plan:
        tokens, size = self._network.tokens, min(_SHORT_TEXT, self._network.manifest.window)
        whole = [tuple(window.ids) for window in self._network.windows(reading.text, _OVERLAP)]
        parts = [
            [
                tuple(window.ids)
                for window in tokens.windows(tokens.encode(span.of(reading.text)).ids, size, _OVERLAP)
            ]
            for span in reading.sentences
        ]
        pieces = list(dict.fromkeys([*whole, *(piece for part in parts for piece in part)]))

        def finish(outputs: list[np.ndarray]) -> Assessment:
            scores = dict(zip(pieces, outputs, strict=True))
            judged = pieces if len(whole) > 1 or len(whole[0]) > size else whole
            return Assessment(
                np.max([scores[piece] for piece in judged], axis=0),
                [max(scores[piece][0] for piece in part) for part in parts],
            )

        return Plan(pieces, finish)
