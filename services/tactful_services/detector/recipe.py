"""Trains a detector: n-grams joined with the encoder, or either of RuATD's two baselines."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from tactful.errors import InvalidInputError
from tactful_services.detector.calibration import calibrate, cases_of
from tactful_services.detector.evidence import Linear, Witnesses
from tactful_services.detector.judging import words_of
from tactful_services.detector.linear import fit_baseline, fit_linear
from tactful_services.detector.reading import HUMAN, MACHINE, plain_text
from tactful_services.detector.samples import Document, samples_of
from tactful_services.export.spec import Source
from tactful_services.runtime.config import Config
from tactful_services.runtime.network import Network
from tactful_services.runtime.weights import TaskWeights, pack_json
from tactful_services.training.adapting import Example, Recipe, base_tokens, train_adapters
from tactful_services.training.data import is_held_out
from tactful_services.training.options import Options

Kind = Literal["joined", "ngrams", "encoder", "tfidf"]

_ENCODER = Recipe("detector", "text", layers=4, window=256, epochs=1)
_TOKENS_PER_FILE, _TOKENS_PER_ONE_SIDED_FILE = 550_000, 40_000  # for the encoder
_HELD_OUT_PERCENT = 12
_KNOWN_WORDS = 30_000


def train(documents: Sequence[Document], kind: Kind, options: Options, config: Config) -> None:
    seen, unseen = split(documents)
    generators = sorted({document.author for document in seen} - {HUMAN, MACHINE})
    encoder_file = options.output.with_suffix(".encoder.safetensors")
    weights, encoder, linear = TaskWeights("detector", "linear", "", None, [], {}, {}), None, None
    if kind in ("joined", "encoder"):
        train_encoder(seen, replace(options, output=encoder_file))
        source = Source.named("detector", str(encoder_file))
        weights, encoder = source.trained_weights(), Network(source, config)
    if kind != "encoder":
        fit, crops = (fit_baseline, 0) if kind == "tfidf" else (fit_linear, 1)
        linear = fit(samples_of(seen, crops, options.seed), generators, options.seed)
    finished(weights, linear, encoder, generators, seen, unseen, options.seed).save(options.output)
    encoder_file.unlink(missing_ok=True)


def split(documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """For training, and for calibration."""
    sides: tuple[list[Document], list[Document]] = [], []
    for document in documents:
        if plain_text(document.text):
            sides[is_held_out(document.story or document.text, _HELD_OUT_PERCENT)].append(document)
    if any(len({document.author == HUMAN for document in side}) < 2 for side in sides):
        raise InvalidInputError(
            "a detector needs texts by people and by machines, at least a hundred of each"
        )
    return sides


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


def finished(
    weights: TaskWeights, linear: Linear | None, encoder: Network | None, generators: list[str],
    seen: Sequence[Document], unseen: Sequence[Document], seed: int,
) -> TaskWeights:  # fmt: skip
    counts = Counter(word for document in seen for word in set(words_of(plain_text(document.text))))
    known = sorted(counts, key=lambda word: (-counts[word], word))[:_KNOWN_WORDS]
    cases = list(cases_of(unseen, Witnesses(linear, encoder, generators), seed))
    calibration = calibrate(cases, generators, frozenset(known))
    return replace(
        weights,
        settings=weights.settings | {"generators": generators, "calibration": calibration._asdict()},
        tensors=weights.tensors | (linear.tensors() if linear else {}) | {"vocabulary": pack_json(known)},
    )
