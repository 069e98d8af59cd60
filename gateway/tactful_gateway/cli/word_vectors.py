"""CS from a user's word vectors."""

import gzip
import struct
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import numpy as np

from tactful.errors import InvalidInputError
from tactful_services.text.alignment import content_words

_LEAST_KNOWN_SHARE = 0.5


def word_cosine(path: Path, texts: Iterable[str]) -> Callable[[str, str], float]:
    """The cosine of two of these texts' mean word vectors. A word that the file lacks is left out."""
    words = {text: [word.of(text).lower() for word in content_words(text)] for text in texts}
    used = [word for own in words.values() for word in own]
    vectors = _read(path, set(used))
    if (known := sum(word in vectors for word in used)) < _LEAST_KNOWN_SHARE * len(used):
        raise InvalidInputError(
            f"{path} knows only {known / len(used):.0%} of the words. Is it for their language?"
        )

    def cosine(first: str, second: str) -> float:
        one, other = (
            np.sum([vectors[word] for word in words[text] if word in vectors], 0) for text in (first, second)
        )
        scale = np.linalg.norm(one) * np.linalg.norm(other)
        return float(one @ other / scale) if scale else 0

    return cosine


def _read(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray]:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix not in (".bin", ".vec", ".txt"):
        raise InvalidInputError(
            f"{path}: give fastText's .bin or .vec. gensim's .model is a pickle, which can run code: "
            "if you trust it, convert it with save_word2vec_format."
        )
    try:
        return _read_binary(path, wanted) if suffix == ".bin" else _read_text(path, wanted)
    except OSError as error:
        raise InvalidInputError(f"{path}: cannot be read ({error.strerror or error}).") from None
    except (ValueError, EOFError, AssertionError, NotImplementedError, struct.error):
        raise InvalidInputError(
            f"{path}: these are not fastText vectors, or the file is cut short."
        ) from None


def _read_binary(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray]:
    from gensim.models.fasttext import load_facebook_vectors

    model = load_facebook_vectors(str(path.resolve()))
    return {word: model[word] for word in wanted if word in model}


def _read_text(path: Path, wanted: Collection[str]) -> dict[str, np.ndarray]:
    """Line by line: gensim would hold all two million words, and take minutes."""
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        rows = (line.partition(" ") for line in file)
        found = {word: np.array(rest.split(), np.float32) for word, _, rest in rows if word in wanted}
    found = {word: vector for word, vector in found.items() if len(vector) > 1}  # the header is two numbers
    if len({len(vector) for vector in found.values()}) > 1:
        raise ValueError
    return found
