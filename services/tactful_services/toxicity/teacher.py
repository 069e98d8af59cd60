"""A hub classifier's opinion of the English training texts, which have no labels for the kinds."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tactful_services.export import cache
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.toxicity.hub import HubScorer

_CHUNK = 512
_FILE = "scores.npy"


def teacher_scores(teacher: str, texts: Sequence[str], config: Config) -> np.ndarray:
    """A row of OUTPUTS for each text, NaN where the teacher has no such label. Cached: it is slow."""

    def build(folder: Path) -> None:
        scorer = HubScorer(Source.named("toxicity", teacher), config)
        chunks = [texts[start : start + _CHUNK] for start in range(0, len(texts), _CHUNK)]
        np.save(
            folder / _FILE, np.concatenate([scorer.score_texts(chunk) for chunk in tqdm(chunks, "teacher")])
        )

    return np.load(
        cache.ensure(config.cache_dir.expanduser() / cache.entry_name("teacher", teacher, texts), build)
        / _FILE
    )
