"""What a user may set for any training run."""

from dataclasses import dataclass
from pathlib import Path

from tactful_services.runtime.config import LABSE, LABSE_REVISION


@dataclass(frozen=True)
class Options:
    output: Path
    cache_dir: Path
    seed: int = 0
    epochs: int | None = None  # None: the recipe's own
    layers: int | None = None
    base: str = LABSE
    base_revision: str | None = LABSE_REVISION

    @property
    def checkpoint(self) -> Path:
        return self.output.with_name(self.output.name + ".checkpoint")
