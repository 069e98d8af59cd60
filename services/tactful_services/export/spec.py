"""What to export, and what an export says about itself."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from tactful.errors import SetupError
from tactful_services.runtime import weights
from tactful_services.runtime.config import LABSE, LABSE_REVISION, Config, Precision, ServiceName
from tactful_services.runtime.method_config import PINNED_REVISIONS

GRAPH_FILE = "model.onnx"
ROWS_FILE = "rows.onnx"
MANIFEST_FILE = "manifest.json"
_PINNED = PINNED_REVISIONS | {LABSE: LABSE_REVISION}

# These kinds are graphs of language models, of which one checkpoint may give several.
LanguageGraph = Literal["masked", "causal", "encoder", "decoder", "likelihood", "contextual"]
Kind = Literal["embedder", "classifier", "trained"] | LanguageGraph


@dataclass(frozen=True)
class Source:
    service: ServiceName
    kind: Kind
    name: str  # as Info shows it
    location: str  # a hub name, a folder, or a file from `tactful train`
    revision: str | None = None
    layers: int | None = None  # of a contextual graph

    @classmethod
    def named(cls, service: ServiceName, model: str, revision: str | None = None) -> "Source":
        """The source that a user's setting stands for."""
        path = Path(model).expanduser()
        if path.suffix == weights.SUFFIX:
            return cls(service, "trained", path.name, str(path.resolve()))
        if not path.is_dir() and (path.is_absolute() or model.startswith(".")):
            raise SetupError(f"{service}.model: there is no folder {path}")
        kind: Kind = "embedder" if service == "embedding" else "classifier"
        return cls(service, kind, model, str(path.resolve()) if path.is_dir() else model, revision)

    @classmethod
    def for_metrics(cls, service: ServiceName, config: Config) -> "Source | None":
        """The model for BERTScore or for perplexity, where the service is set to have one."""
        embedding, fluency = config.embedding, config.fluency
        if service == "embedding" and (model := embedding.bertscore_model):
            source = cls.named(service, model, embedding.bertscore_revision or _PINNED.get(model))
            return replace(source, kind="contextual", layers=embedding.bertscore_layer)
        if service == "fluency" and (model := fluency.language_model):
            source = cls.named(service, model, fluency.language_model_revision or _PINNED.get(model))
            return replace(source, kind="likelihood")
        return None

    @classmethod
    def shipped(cls, service: ServiceName, variant: str = "default") -> "Source":
        path = Path(__file__).parents[1] / service / f"{variant}{weights.SUFFIX}"
        return cls(service, "trained", f"tactful/{service}-{variant}", str(path))

    @classmethod
    def configured(cls, service: ServiceName, config: Config) -> "Source":
        settings = config.service(service)
        if settings.model in (None, LABSE) and service == "embedding":
            return cls.named(service, LABSE, settings.revision or LABSE_REVISION)
        shipped = cls.shipped(service, settings.model or "default")
        if not settings.model or (settings.model.isalpha() and Path(shipped.location).exists()):
            return shipped
        return cls.named(service, settings.model, settings.revision)

    def precision(self, config: Config) -> Precision:
        """Perplexity is an exponential, so int8 moves it by several percent."""
        return "fp32" if self.kind == "likelihood" and not config.precision else config.wanted_precision

    def trained_weights(self) -> weights.TaskWeights:
        trained = weights.TaskWeights.load(Path(self.location))
        if trained.service != self.service:
            raise SetupError(f"{self.name} is a {trained.service} model, not a {self.service} model")
        return trained


def local_revision(location: str) -> str | None:
    """A digest that changes with a local model's files. None for a hub name."""
    path = Path(location)
    if path.suffix == weights.SUFFIX:
        try:
            return digest(path.read_bytes())
        except OSError as error:
            raise SetupError(f"cannot read the model file {path}: {error.strerror}") from error
    if path.is_dir():
        files = [(file, file.stat()) for file in sorted(path.rglob("*")) if file.is_file()]
        return digest(repr([(str(file), stat.st_size, stat.st_mtime_ns) for file, stat in files]).encode())
    return None


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@dataclass(frozen=True)
class Manifest:
    revision: str
    tokens: str  # the cache entry with the tokenizer and the token vectors
    window: int
    labels: list[str]
    settings: dict[str, Any] = field(default_factory=dict)

    def write(self, folder: Path) -> None:
        (folder / MANIFEST_FILE).write_text(json.dumps(asdict(self)))

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        return cls(**json.loads((folder / MANIFEST_FILE).read_text()))
