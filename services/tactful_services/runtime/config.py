"""The one configuration object. Flags win over the environment, then the file, then the profile."""

import contextlib
import hashlib
import ipaddress
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import platformdirs
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from tactful.connection import KEY_PATTERN, Tls
from tactful.errors import SetupError
from tactful.results import Action, Label
from tactful_services.runtime.method_config import Methods

LABSE = "sentence-transformers/LaBSE"
LABSE_REVISION = "836121a0533e5664b21c7aacc5d22951f2b8b25b"
_SHORTEST_KEY = 16

ServiceName = Literal["toxicity", "embedding", "fluency", "detox", "detector"]
SERVICES: tuple[ServiceName, ...] = get_args(ServiceName)
Device = Literal["cpu", "cuda"]
Precision = Literal["int8", "fp16", "fp32"]
Probability = Annotated[float, Field(ge=0, le=1)]
Port = Annotated[int, Field(ge=0, le=65535)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ServiceConfig(Section):
    model: str | None = None
    revision: str | None = None
    label: str | None = None
    address: str | None = None


class ToxicityConfig(ServiceConfig):
    languages: list[str] = ["ru", "en"]


class EmbeddingConfig(ServiceConfig):
    bertscore_model: str | None = None
    bertscore_revision: str | None = None
    bertscore_layer: PositiveInt = 9


class FluencyConfig(ServiceConfig):
    quality_model: Path | None = None
    language_model: str | None = None
    language_model_revision: str | None = None


class DetectorConfig(ServiceConfig):
    threshold: Annotated[float, Field(gt=0.5, le=1)] | None = None


class Policy(Section):
    """Turns scores into a verdict and an action. A text is toxic when it reaches any threshold."""

    thresholds: dict[Literal["toxicity"] | Label, Probability] = {"toxicity": 0.5}
    allow: list[str] = []
    deny: list[str] = []
    action: Action = "suggest"
    unsupported: Literal["allow", "block"] = "block"
    machine_text: Literal["ignore", "report", "block"] = "ignore"

    @field_validator("thresholds")
    @classmethod
    def _keep_the_main_threshold(cls, thresholds: dict[str, float]) -> dict[str, float]:
        """A stricter limit on one label must not switch off all the rest."""
        return {"toxicity": 0.5, **thresholds}


class Checks(Section):
    """What a candidate must reach to become a suggestion."""

    max_toxicity: Probability = 0.35
    min_cosine: Probability = 0.7
    min_fl: Probability = 0.7
    min_confidence: float = -9.3


class ApiKey(Section):
    key: SecretStr
    texts_per_second: PositiveFloat | None = None

    @field_validator("key")
    @classmethod
    def _hard_to_guess(cls, key: SecretStr) -> SecretStr:
        plain = key.get_secret_value().strip()
        if len(plain) < _SHORTEST_KEY or not re.match(KEY_PATTERN, plain):
            raise ValueError(f"a key is {_SHORTEST_KEY} or more Latin letters, digits and . _ ~ + / = -")
        return SecretStr(plain)


class ServerTls(Section):
    cert: Path
    key: Path
    client_ca: Path | None = None

    @property
    def files(self) -> Tls:
        return Tls(self.client_ca, self.cert, self.key)


class Credentials(Section):
    """What this process presents when it calls a gateway or a service."""

    api_key: SecretStr | None = None
    tls: bool = False
    ca: Path | None = None
    cert: Path | None = None
    key: Path | None = None

    @property
    def plain_key(self) -> str | None:
        return self.api_key.get_secret_value() if self.api_key else None

    @property
    def files(self) -> Tls | None:
        return Tls(self.ca, self.cert, self.key) if self.tls or self.ca or self.cert or self.key else None


class Config(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TACTFUL_", env_nested_delimiter="__", extra="forbid", frozen=True
    )

    profile: Literal["default", "paper"] = "default"

    host: str = "127.0.0.1"
    port: Port | None = None
    http_port: Port | None = None
    http_origins: list[str] = []
    openai_moderations: bool = False
    metrics_port: Port | None = None
    service_timeout_seconds: PositiveFloat = 300
    shutdown_seconds: PositiveFloat = 20
    hang_seconds: PositiveFloat = 60
    max_connection_seconds: PositiveFloat = 30

    api_keys: dict[str, ApiKey] = {}
    tls: ServerTls | None = None
    client: Credentials = Credentials()
    allow_unauthenticated: bool = False

    log_format: Literal["text", "json"] = "text"
    log_calls: bool = False
    otlp_endpoint: Annotated[str, Field(pattern=r"^https?://")] | None = None

    device: Device = "cpu"
    precision: Precision | None = None
    threads: PositiveInt | None = None
    cache_dir: Path = platformdirs.user_cache_path("tactful")

    batch_tokens: PositiveInt | None = None
    cache_megabytes: Annotated[float, Field(ge=0)] = 16
    max_queued_texts: PositiveInt = 8192
    max_queued_characters: PositiveInt = 32_000_000
    max_streams: PositiveInt = 10_000
    max_typing_suggestions: PositiveInt = 2

    toxicity: ToxicityConfig = ToxicityConfig()
    embedding: EmbeddingConfig = EmbeddingConfig()
    fluency: FluencyConfig = FluencyConfig()
    detox: ServiceConfig = ServiceConfig()
    detector: DetectorConfig = DetectorConfig()

    methods: Methods = {}
    policies: dict[str, Policy] = {}
    checks: Checks = Checks()
    check_languages: bool = True

    @model_validator(mode="after")
    def _keys_differ(self) -> Self:
        if len({item.key for item in self.api_keys.values()}) < len(self.api_keys):
            raise ValueError("two of api_keys have the same key")
        return self

    def check_exposure(self) -> None:
        is_guarded = self.api_keys or (self.tls and self.tls.client_ca)
        if not (is_loopback(self.host) or is_guarded or self.allow_unauthenticated):
            raise SetupError(
                f'anyone who can reach "{self.host}" could use this server: set api_keys or tls.client_ca '
                "or, on a network that you trust, allow_unauthenticated = true"
            )

    def service(self, name: ServiceName) -> ServiceConfig:
        return getattr(self, name)

    @property
    def wanted_precision(self) -> Precision:
        return self.precision or ("fp16" if self.device == "cuda" else "int8")

    @property
    def settings_digest(self) -> str:
        """Changes with any setting, beside the models themselves, that changes results."""
        wanted: Any = {"policies": True, "checks": True, "methods": True}
        wanted |= {service: {"label", "languages", "threshold"} for service in SERVICES}
        settings = json.dumps(self.model_dump(mode="json", include=wanted), sort_keys=True)
        return hashlib.sha256(settings.encode()).hexdigest()[:16]

    @property
    def token_budget(self) -> int:
        return self.batch_tokens or (16384 if self.device == "cuda" else 384)


def is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def paper_profile() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("paper.toml").read_text(encoding="utf-8"))


def load_config(file: Path | None = None, **flags: Any) -> Config:
    """Flags that are None were not given."""
    try:
        from_file = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file else {}
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot read the config file {file}: {error}") from error

    from_profile: dict[str, Any] = {}

    class Layered(Config):
        @classmethod
        def settings_customise_sources(cls, settings_cls: type[BaseSettings], *_: Any, **sources: Any) -> Any:
            files = InitSettingsSource(cls, from_file), InitSettingsSource(cls, from_profile)
            return sources["init_settings"], EnvSettingsSource(cls), *files

    given = {name: value for name, value in flags.items() if value is not None}
    profile = given.get("profile") or os.environ.get("TACTFUL_PROFILE") or from_file.get("profile")
    if profile == "paper":
        from_profile |= paper_profile()
    try:
        return Layered(**given)
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, item['loc']))}: {item['msg']}".lstrip(": ") for item in error.errors()
        )
        raise SetupError(f"bad configuration: {'; '.join(problems)}") from None
    except SettingsError as error:  # a list or a table in the environment that is not JSON
        raise SetupError(f"bad configuration: {error}; write it as JSON") from None
