"""Trains the toxicity student."""

import random
from collections.abc import Mapping
from typing import NamedTuple

from tactful.errors import InvalidInputError
from tactful_services.export.adapters import trained_tensors
from tactful_services.runtime.config import Config
from tactful_services.runtime.weights import TaskWeights
from tactful_services.text.disguises import Reader
from tactful_services.text.vocabulary import Vocabulary, learn_vocabulary
from tactful_services.toxicity.calibration import calibrate
from tactful_services.toxicity.encoding import Encoded, encode
from tactful_services.toxicity.examples import Corpus, gather
from tactful_services.toxicity.features import ngram_hashes
from tactful_services.toxicity.fitting import Learner, fit_student
from tactful_services.toxicity.linear import logit
from tactful_services.toxicity.linear_fitting import fit_linear
from tactful_services.toxicity.scoring import OUTPUTS
from tactful_services.toxicity.stored import pack_ngrams, pack_vocabulary
from tactful_services.toxicity.teacher import teach
from tactful_services.training.adapting import base_tokens
from tactful_services.training.options import Options


class Prepared(NamedTuple):
    training: list[Encoded]
    held_out: list[Encoded]
    words: list[str]
    vocabulary: Vocabulary


def train(
    corpus: Corpus, teacher: str | None, shares: Mapping[str, float], options: Options, config: Config
) -> None:
    prepared = prepare(corpus, teacher, options, config)
    learner = fit_student(prepared.training, prepared.words, base_tokens(options), options)
    save(learner, prepared, shares, options)


def prepare(corpus: Corpus, teacher: str | None, options: Options, config: Config) -> Prepared:
    if corpus.unlabelled and not teacher:
        raise InvalidInputError("unlabelled text needs a teacher to label it")
    examples = gather(corpus, options.seed)
    if teacher:
        teach(examples, teacher, config)
    examples = [example for example in examples if "toxicity" in example.targets]
    toxic = [example.targets["toxicity"] >= 0.5 for example in examples]
    if len(set(toxic)) < 2:
        raise InvalidInputError("training needs both toxic and clean texts")
    vocabulary = learn_vocabulary([example.text for example in examples], toxic)
    encoded, words = encode(
        examples, Reader(vocabulary), vocabulary.rude | corpus.obscene_words, random.Random(options.seed)
    )
    training = [example for example in encoded if not example.held_out]
    return Prepared(training, [example for example in encoded if example.held_out], words, vocabulary)


def save(learner: Learner, prepared: Prepared, shares: Mapping[str, float], options: Options) -> None:
    logits = learner.text_logits([example.words for example in prepared.held_out])
    linear = fit_linear(prepared.training, prepared.words, options.seed)
    sums = linear.sums([ngram_hashes(word) for word in prepared.words])
    logits[:, 0] += [logit(sums[word] for word in dict.fromkeys(x.words)) for x in prepared.held_out]
    settings = {"calibration": calibrate(prepared.training, prepared.held_out, logits, shares)}
    tensors = (
        trained_tensors(learner.student)
        | pack_ngrams(learner.ngrams.weight.detach().numpy())
        | linear.tensors()
        | pack_vocabulary(prepared.vocabulary)
    )
    weights = TaskWeights(
        "toxicity", "student", options.base, options.base_revision, [*OUTPUTS], settings, tensors
    )
    weights.save(options.output)
