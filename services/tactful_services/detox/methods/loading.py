"""A method's `model` setting, as graphs and as what training stored beside them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from tactful.errors import SetupError
from tactful_services.detox.methods import tags
from tactful_services.detox.methods.words import read_trained
from tactful_services.export.spec import LanguageGraph, Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.method_config import PINNED_REVISIONS, Lewis, Neural
from tactful_services.runtime.network import Network

# For each kind of method: its model's architecture, the recipe that tunes it, and its graphs.
_KINDS: dict[str, tuple[str, str, list[LanguageGraph]]] = {
    "condbert": ("masked", "condbert", ["masked"]),
    "lewis": ("masked", "lewis-filler", ["masked"]),
    "seq2seq": ("seq2seq", "seq2seq", ["encoder", "decoder"]),
    "detoxgpt": ("causal", "detoxgpt", ["causal"]),
}


class LanguageModel:
    def __init__(self, settings: Neural) -> None:
        architecture, recipe, graphs = _KINDS[settings.kind]
        revision = settings.revision or PINNED_REVISIONS.get(settings.model)
        source = Source.named("detox", settings.model, revision)
        self.trained_with: dict[str, Any] = {}
        self.vectors = np.zeros((0, 0), np.float32)
        if source.kind == "trained":
            trained = read_trained(Path(source.location), architecture, f"method {recipe}")
            self.trained_with, self.vectors = trained.settings, trained.tensors["vectors"].astype(np.float32)
            if trained.settings["tuning"] == "none":  # A tuned prompt runs on its base model's own graph.
                source = replace(source, location=trained.base, revision=trained.base_revision)
        self.sources = [replace(source, kind=kind) for kind in graphs]

    def load(self, config: Config) -> list[Network]:
        return [Network(source, config) for source in self.sources]


def tagger_source(settings: Lewis) -> Source:
    if read_trained(settings.tagger, "adapted", "method lewis-tagger").labels != tags.LABELS:
        raise SetupError(f"{settings.tagger} was not written by `tactful train method lewis-tagger`")
    return Source.named("detox", str(settings.tagger))


def configured_sources(config: Config) -> list[Source]:
    """Every graph that the configured methods run."""
    neural = [settings for settings in config.methods.values() if isinstance(settings, Neural)]
    taggers = [tagger_source(settings) for settings in neural if isinstance(settings, Lewis)]
    return [source for settings in neural for source in LanguageModel(settings).sources] + taggers
