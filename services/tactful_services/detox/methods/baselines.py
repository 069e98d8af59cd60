"""Duplicate and Delete, which need no network."""

from collections.abc import Sequence

from tactful.v1.detox_pb2 import Proposal
from tactful.v1.model_pb2 import ModelInfo
from tactful_services.detox.methods.passages import Order
from tactful_services.detox.methods.template import Edit, Template
from tactful_services.detox.methods.words import WordWeights
from tactful_services.runtime import method_config
from tactful_services.runtime.config import Config
from tactful_services.runtime.model import Plan


class Duplicate:
    def __init__(self, settings: method_config.Method, config: Config) -> None:
        self.info = ModelInfo(name=settings.kind, device="cpu")

    def plan(self, order: Order) -> Plan:
        return Plan([order.text], lambda rewrites: Proposal(candidates=rewrites))

    def run(self, pieces: Sequence[str]) -> Sequence[str]:
        return pieces


class Delete(Duplicate):
    def __init__(self, settings: method_config.Delete, config: Config) -> None:
        super().__init__(settings, config)
        self._words = WordWeights(settings)

    def run(self, pieces: Sequence[str]) -> Sequence[str]:
        return [
            Template.of(text, [Edit(word, fill=False) for word in self._words.toxic_in(text)]).filled([])
            for text in pieces
        ]
