"""Splitting and batching of training examples."""

import random
import zlib
from collections.abc import Sequence

from tactful_services.runtime.grouping import group_by_length

# Examples are sorted by length within pools this large: little padding, but still well mixed.
_POOL = 512


def is_held_out(text: str, percent: int) -> bool:
    """A split that depends on the text alone, so that it holds across runs, seeds and file orders."""
    return zlib.crc32(text.encode()) % 100 < percent


def shuffled_batches(lengths: Sequence[int], budget: int, epochs: int, seed: int) -> list[list[int]]:
    rng = random.Random(seed)
    batches = []
    for _ in range(epochs):
        order = rng.sample(range(len(lengths)), len(lengths))
        epoch = []
        for start in range(0, len(order), _POOL):
            pool = order[start : start + _POOL]
            groups = group_by_length([lengths[index] for index in pool], budget)
            epoch += [[pool[member] for member in group] for group in groups]
        rng.shuffle(epoch)
        batches += epoch
    return batches
