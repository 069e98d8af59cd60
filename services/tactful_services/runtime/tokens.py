"""A base model's tokenizer and token vectors, loaded once per process and shared by its models."""

import functools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding, Tokenizer

TOKENIZER_FILE = "tokenizer.json"
TABLE_FILE = "table.npy"
SCALES_FILE = "scales.npy"
_RUSSIAN = "сегодня после работы мы долго говорили о том что нужно сделать в городе"
_MOST_TOKENS_A_LETTER = 0.45

# The tokenizer's own pool would be threads outside the budget.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


class Window(NamedTuple):
    """A stretch of a text's tokens that fits the model."""

    ids: list[int]  # with the special tokens
    start: int  # where it starts among the text's tokens
    fresh: int  # how many of its tokens no earlier window holds


class Tokens:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # A user who types "[SEP]" must not get the model's separator.
        self._tokenizer.encode_special_tokens = True
        self._table = np.asarray(np.load(folder / TABLE_FILE, mmap_mode="r"))
        self._scales = np.load(folder / SCALES_FILE)
        framed = self._tokenizer.encode("a")
        own = [index for index, special in enumerate(framed.special_tokens_mask) if not special]
        self.prefix: list[int] = framed.ids[: own[0]]
        self.suffix: list[int] = framed.ids[own[-1] + 1 :]

    def encode(self, text: str) -> Encoding:
        # Only the batch call releases the GIL.
        return self._tokenizer.encode_batch([text], add_special_tokens=False)[0]

    def encode_words(self, words: Sequence[str]) -> list[list[int]]:
        return [item.ids for item in self._tokenizer.encode_batch_fast(words, add_special_tokens=False)]

    def framed(self, ids: Sequence[int]) -> list[int]:
        return [*self.prefix, *ids, *self.suffix]

    def decode(self, ids: Sequence[int]) -> str:
        return self._tokenizer.decode(ids)

    @functools.cached_property
    def spellings(self) -> list[str]:
        """What each token adds to a text: with a space if it starts a word, and "" if it is special."""
        before = self.encode("a").ids
        texts = self._tokenizer.decode_batch([[*before, token] for token in range(len(self._table))])
        skipped = len(self.decode(before))
        return [text[skipped:] for text in texts]

    @functools.cached_property
    def lacks_russian(self) -> bool:
        """An English vocabulary spends a token or two on each Cyrillic letter, or has none for some."""
        ids = self.encode(_RUSSIAN).ids
        return len(ids) > _MOST_TOKENS_A_LETTER * len(_RUSSIAN) or _RUSSIAN not in self.decode(ids)

    def windows(self, ids: list[int], size: int, overlap: int = 0) -> list[Window]:
        """Covers every token. The last window reaches back, so that it is never a mere fragment."""
        room = size - len(self.prefix) - len(self.suffix)
        last = max(0, len(ids) - room)
        windows, covered = [], 0
        for start in [*range(0, last, room - min(overlap, room // 2)), last]:
            end = min(start + room, len(ids))
            windows.append(Window(self.prefix + ids[start:end] + self.suffix, start, end - covered))
            covered = end
        return windows

    def vectors(self, ids: np.ndarray) -> np.ndarray:
        vectors = self._table[ids].astype(np.float32, copy=False)
        vectors *= self._scales[ids][..., None]
        return vectors

    def feeds(self, rows: Sequence[Sequence[int]]) -> dict[str, np.ndarray]:
        """The inputs of an encoder graph, padded on the right."""
        lengths = np.array([len(row) for row in rows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(rows)
        return {"inputs_embeds": self.vectors(ids), "attention_mask": mask.astype(np.int64)}

    def next_token_feeds(self, rows: Sequence[Sequence[int]]) -> dict[str, np.ndarray]:
        """The inputs of a likelihood graph: each token but the last, and the token that follows it."""
        feeds = self.feeds([row[:-1] for row in rows])
        targets = np.zeros_like(feeds["attention_mask"])
        targets[feeds["attention_mask"] == 1] = np.concatenate([row[1:] for row in rows])
        return feeds | {"targets": targets}


@functools.cache
def shared_tokens(folder: Path) -> Tokens:
    return Tokens(folder)


def mean_over(windows: Sequence[Window], outputs: Sequence[np.ndarray]) -> np.ndarray:
    """The mean of the windows' outputs, in which every token counts once."""
    if len(outputs) == 1:
        return outputs[0]
    return np.average(outputs, axis=0, weights=[max(window.fresh, 1) for window in windows])
