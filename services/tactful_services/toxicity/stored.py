"""The student's parts as tensors of a model file."""

from collections.abc import Mapping

import numpy as np

from tactful_services.runtime.weights import pack_json, unpack_json
from tactful_services.text.vocabulary import Vocabulary

Tensors = Mapping[str, np.ndarray]


def pack_vocabulary(vocabulary: Vocabulary) -> dict[str, np.ndarray]:
    return {"vocabulary": pack_json([vocabulary.counts, sorted(vocabulary.rude)])}


def unpack_vocabulary(tensors: Tensors) -> Vocabulary:
    counts, rude = unpack_json(tensors["vocabulary"])
    return Vocabulary(counts, frozenset(rude))


def pack_ngrams(table: np.ndarray) -> dict[str, np.ndarray]:
    scales = (np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-2) / 127).astype(np.float16)
    return {"ngrams": np.rint(table / scales).clip(-127, 127).astype(np.int8), "ngram_scales": scales}


def unpack_ngrams(tensors: Tensors) -> np.ndarray:
    return tensors["ngrams"] * tensors["ngram_scales"].astype(np.float32)
