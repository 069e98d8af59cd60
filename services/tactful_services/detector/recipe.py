"""Trains a detector: n-grams joined with the encoder, or either of RuATD's two baselines."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from tactful.errors import InvalidInputError
from tactful.results import HUMAN, MACHINE
from tactful_services.detector.branch import Branch, script_of
from tactful_services.detector.calibration import calibrate, cases_of
from tactful_services.detector.evidence import Witnesses
from tactful_services.detector.judging import words_of
from tactful_services.detector.linear import fit_baseline, fit_linear
from tactful_services.detector.reading import plain_text
from tactful_services.detector.samples import Document, samples_of
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.network import Network
from tactful_services.runtime.weights import TaskWeights
from tactful_services.training.adapting import Example, Recipe, base_tokens, train_adapters
from tactful_services.training.data import is_held_out
from tactful_services.training.options import Options

Kind = Literal["joined", "ngrams", "encoder", "tfidf"]

_ENCODER = Recipe("detector", "text", layers=4, window=256, epochs=1)
_TOKENS_PER_FILE, _TOKENS_PER_ONE_SIDED_FILE = 550_000, 40_000  # for the encoder
_HELD_OUT_PERCENT = 12
_KNOWN_WORDS = 20_000

logger = logging.getLogger(__name__)


def train(documents: Sequence[Document], kind: Kind, options: Options, config: Config) -> None:
    splits = split_by_script(documents)
    encoder_file = options.output.with_suffix(".encoder.safetensors")
    weights, encoder = TaskWeights("detector", "linear", "", None, [], {}, {}), None
    if kind in ("joined", "encoder"):
        seen = [document for own, _ in splits.values() for document in own]
        train_encoder(seen, replace(options, output=encoder_file))
        source = Source.named("detector", str(encoder_file))
        weights, encoder = source.trained_weights(), Network(source, config)
    for script, split in splits.items():
        weights.tensors.update(fit_branch(*split, kind, encoder, options.seed).tensors(script))
    weights.save(options.output)
    encoder_file.unlink(missing_ok=True)


def split_by_script(documents: Sequence[Document]) -> dict[str, tuple[list[Document], list[Document]]]:
    """For each script with enough texts: those for training, and those for calibration."""
    splits: dict[str, tuple[list[Document], list[Document]]] = defaultdict(lambda: ([], []))
    for document in documents:
        if plain := plain_text(document.text):
            splits[script_of(plain)][is_held_out(document.story or document.text, _HELD_OUT_PERCENT)].append(
                document
            )
    usable = {
        script: split
        for script, split in splits.items()
        if all(len({document.author == HUMAN for document in side}) == 2 for side in split)
    }
    if not usable:
        raise InvalidInputError("a detector needs a hundred texts each by people and by machines")
    for script in splits.keys() - usable.keys():
        logger.warning(
            "Left out %d texts in %s script: too few to learn from", sum(map(len, splits[script])), script
        )
    return usable


def train_encoder(documents: Sequence[Document], options: Options) -> None:
    labels = [HUMAN, *sorted({document.author for document in documents} - {HUMAN})]
    tokens, rng = base_tokens(options), random.Random(options.seed)
    examples = []
    for origin in dict.fromkeys(document.origin for document in documents):
        samples = samples_of([item for item in documents if item.origin == origin], 0, options.seed)
        is_mixed = len({sample.author == HUMAN for sample in samples}) > 1
        budget = _TOKENS_PER_FILE if is_mixed else _TOKENS_PER_ONE_SIDED_FILE
        for sample in rng.sample(samples, len(samples)):
            window = rng.choice(tokens.windows(tokens.encode(sample.text).ids, _ENCODER.window))
            examples.append(Example(window.ids, labels.index(sample.author)))
            if (budget := budget - len(window.ids)) <= 0:
                break
    train_adapters(_ENCODER, examples, labels, options)


def fit_branch(
    seen: Sequence[Document], unseen: Sequence[Document], kind: Kind, encoder: Network | None, seed: int
) -> Branch:
    generators = sorted({document.author for document in seen} - {HUMAN, MACHINE})
    fit, crops = (fit_baseline, 0) if kind == "tfidf" else (fit_linear, 1)
    linear = None if kind == "encoder" else fit(samples_of(seen, crops, seed), generators, seed)
    counts = Counter(word for document in seen for word in set(words_of(plain_text(document.text))))
    known = frozenset(sorted(counts, key=lambda word: (-counts[word], word))[:_KNOWN_WORDS])
    calibration = calibrate(
        list(cases_of(unseen, Witnesses(linear, encoder, generators), seed)), generators, known
    )
    if kind in ("joined", "ngrams"):  # cheap enough to learn again, from everything
        linear = fit(samples_of([*seen, *unseen], crops, seed), generators, seed)
    return Branch(linear, generators, calibration, known)
