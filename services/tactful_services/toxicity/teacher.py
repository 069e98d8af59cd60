"""A hub classifier's opinion of the English training texts, which have no labels for the kinds."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from tactful_services.export import cache
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.toxicity.examples import Example
from tactful_services.toxicity.hub import HubScorer
from tactful_services.toxicity.scoring import OUTPUTS

_CHUNK = 512
_FILE = "scores.npy"
_CYRILLIC = re.compile("[а-яА-Я]")
_TEACHER_SHARE = 0.4  # of the toxicity target, where people gave one too


def teach(examples: Sequence[Example], teacher: str, config: Config) -> None:
    """Fills in the targets of the texts that have no Russian in them."""
    by_origin = defaultdict(list)
    for example in examples:
        if not example.settled and not _CYRILLIC.search(example.text):
            by_origin[example.origin].append(example)
    for pupils in by_origin.values():
        scores = teacher_scores(teacher, [example.text for example in pupils], config)
        for example, row in zip(pupils, scores.tolist(), strict=True):
            opinion = {name: score for name, score in zip(OUTPUTS, row, strict=True) if not np.isnan(score)}
            given = example.targets.get("toxicity", opinion["toxicity"])
            blend = given + _TEACHER_SHARE * (opinion["toxicity"] - given)
            example.targets = opinion | example.targets | {"toxicity": blend}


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
