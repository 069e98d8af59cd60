"""Retrieve: the nearest sentences of a clean corpus."""

import asyncio
from collections.abc import Sequence

import numpy as np

from tactful_gateway.services import Services

_AT_ONCE = 128


async def vectors_of(services: Services, texts: Sequence[str]) -> np.ndarray:
    return np.array([item.embedding for item in await services.embed(texts)], np.float32)


class Corpus:
    def __init__(self, services: Services, sentences: Sequence[str]) -> None:
        self._services = services
        self._sentences = sentences
        self._blocks: list[np.ndarray] = []
        self._indexing = asyncio.Lock()

    async def nearest(self, texts: Sequence[str], count: int) -> list[list[str]]:
        # The first calls embed the corpus. What one has done outlives its deadline, so the next goes on.
        async with self._indexing:
            while (done := len(self._blocks) * _AT_ONCE) < len(self._sentences):
                self._blocks.append(await vectors_of(self._services, self._sentences[done : done + _AT_ONCE]))
        found = []
        for start in range(0, len(texts), _AT_ONCE):
            vectors = await vectors_of(self._services, texts[start : start + _AT_ONCE])
            found += await asyncio.to_thread(self._closest, vectors, min(count, len(self._sentences)))
        return found

    def _closest(self, vectors: np.ndarray, count: int) -> list[list[str]]:
        found = []
        for distances in np.hstack([-vectors @ block.T for block in self._blocks]):
            best = np.argpartition(distances, count - 1)[:count]
            found.append([self._sentences[index] for index in best[distances[best].argsort()]])
        return found
