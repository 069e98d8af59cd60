"""All that a trained detector knows about one script. Only the encoder is shared between scripts."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import regex

from tactful_services.detector.evidence import Linear
from tactful_services.detector.judging import Calibration
from tactful_services.runtime.weights import pack_json, unpack_json

SCRIPTS = ("cyrillic", "other")
_CYRILLIC = regex.compile(r"\p{Cyrillic}+")
_OTHER = regex.compile(r"[^\P{L}\p{Cyrillic}]+")


def script_of(text: str) -> str:
    return SCRIPTS[len(_CYRILLIC.findall(text)) <= len(_OTHER.findall(text))]


class Branch(NamedTuple):
    linear: Linear | None
    generators: list[str]
    calibration: Calibration
    known_words: frozenset[str]

    def tensors(self, script: str) -> dict[str, np.ndarray]:
        linear = self.linear._asdict() if self.linear else {}
        facts = pack_json([self.generators, self.calibration._asdict(), sorted(self.known_words)])
        return {script: facts} | {f"{script}.{name}": np.ascontiguousarray(x) for name, x in linear.items()}

    @classmethod
    def stored_in(cls, tensors: Mapping[str, np.ndarray], script: str) -> "Branch":
        generators, calibration, known = unpack_json(tensors[script])
        arrays = [tensors[key] for name in Linear._fields if (key := f"{script}.{name}") in tensors]
        return cls(
            Linear(*arrays) if arrays else None, generators, Calibration(**calibration), frozenset(known)
        )
