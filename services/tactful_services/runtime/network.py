"""An exported model, loaded and checked on this machine."""

import functools
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from typing import TypeVar

import numpy as np

from tactful.errors import SetupError
from tactful.v1.model_pb2 import ModelInfo
from tactful_services.export import cache, parity
from tactful_services.export.spec import GRAPH_FILE, ROWS_FILE, Manifest, Source
from tactful_services.runtime.config import Config, Precision
from tactful_services.runtime.grouping import even_budget, group_by_length
from tactful_services.runtime.session import Feeds, Held, Session, require_device
from tactful_services.runtime.tokens import Window, shared_tokens

Row = TypeVar("Row", bound=Sized)
logger = logging.getLogger(__name__)


class Network:
    def __init__(self, source: Source, config: Config, threads: int | None = None) -> None:
        require_device(config.device)
        self._config = config
        self._threads = threads or config.threads
        try:
            self._load(source, source.precision(config))
        except parity.ParityError as error:
            if config.precision:
                raise
            logger.warning("%s; serving it in fp32", error)
            self._load(source, "fp32")

    def _load(self, source: Source, precision: Precision) -> None:
        folder = self._folder = cache.exported(source, precision, self._config.cache_dir)
        unsigned = precision == "int8" and parity.int8_saturates(folder)
        self._session = Session(folder / GRAPH_FILE, self._config.device, self._threads, unsigned)
        parity.check(self._session, folder, source.name, precision)
        self.manifest = Manifest.read(folder)
        self._pads_cheaply = self.manifest.settings.get("packed", False)
        self.tokens = shared_tokens(folder.parent / self.manifest.tokens)
        self.info = ModelInfo(
            service=source.service,
            name=source.name,
            revision=self.manifest.revision,
            precision="uint8" if unsigned else precision,
            device=self._session.device,
            lacks_russian=self.tokens.lacks_russian,
        )

    def windows(self, text: str, overlap: int = 0) -> list[Window]:
        return self.tokens.windows(self.tokens.encode_words([text])[0], self.manifest.window, overlap)

    def run(
        self, rows: Sequence[Row], feeds: Callable[[list[Row]], Feeds], output: int = 0
    ) -> list[np.ndarray]:
        """One of the graph's outputs for each row, in order."""
        outputs: dict[int, np.ndarray] = {}
        for group in self.groups(rows):
            found = self.run_feeds(feeds([rows[index] for index in group]))[output]
            outputs.update(zip(group, found, strict=True))
        return [outputs[index] for index in range(len(rows))]

    def groups(self, rows: Sequence[Sized]) -> Iterator[list[int]]:
        """The indices of the rows that should share each run."""
        lengths = [len(row) for row in rows]
        return group_by_length(lengths, even_budget(lengths, self._config.token_budget), self._pads_cheaply)

    def run_feeds(self, feeds: Feeds) -> list[np.ndarray]:
        """Every output of the graph, for one run."""
        return self._session.run_all(feeds)

    def run_ids(self, rows: Sequence[Sequence[int]]) -> list[np.ndarray]:
        return self.run(rows, self.tokens.feeds)

    def run_cached(self, feeds: Mapping[str, np.ndarray | Held]) -> tuple[np.ndarray, list[Held]]:
        """For one batch: the graph's first output, and its cache, which stays on the device."""
        first, *kept = self._session.run_on_device(feeds, fetched=1)
        return first.numpy(), kept

    def pick_rows(self, tensors: Sequence[np.ndarray | Held], rows: Sequence[int]) -> list[Held]:
        chosen = np.array(rows, np.int64)
        return [self._row_picker.run_on_device({"tensor": tensor, "rows": chosen})[0] for tensor in tensors]

    @functools.cached_property
    def _row_picker(self) -> Session:
        return Session(self._folder / ROWS_FILE, self._config.device, threads=1)

    def label_index(self, configured: str | None, usual_names: Sequence[str]) -> int:
        """Which output of a classifier is the one that the service reports."""
        labels = [label.lower() for label in self.manifest.labels]
        for name in [configured] if configured else usual_names:
            if name.lower() in labels:
                return labels.index(name.lower())
        if configured and configured.isdecimal() and int(configured) < len(labels):
            return int(configured)
        raise SetupError(
            f"{self.info.name} has the labels {self.manifest.labels}: "
            f'set {self.info.service}.label to the one that means "{usual_names[0]}"'
        )
