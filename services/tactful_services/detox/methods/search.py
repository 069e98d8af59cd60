"""The one generation loop: greedy, beam or sampled, for a batch of texts and any kind of model."""

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class Sampler:
    rng: np.random.Generator
    temperature: float
    top_k: int  # 0: no limit
    top_p: float

    def pick(self, probabilities: np.ndarray) -> int:
        """Temperature, then top-k, then top-p, as in transformers."""
        tokens = _likeliest(probabilities, self.top_k or len(probabilities))
        shares = (probabilities[tokens] / probabilities[tokens[0]]).astype(float) ** (1 / self.temperature)
        reached = shares.cumsum()
        last = min(np.searchsorted(reached, self.top_p * reached[-1]), len(tokens) - 1)
        return int(tokens[np.searchsorted(reached, self.rng.random() * reached[last])])


@dataclass(frozen=True)
class Goal:
    limit: int  # in tokens
    dropped: threading.Event  # set when nobody waits for the result any more
    beams: int = 1
    sampler: Sampler | None = None


class Line(NamedTuple):
    """One sequence in the making."""

    goal: int
    parent: int = 0  # the row of the previous step that it continues
    tokens: tuple[int, ...] = ()
    probabilities: tuple[float, ...] = ()
    score: float = 0  # the sum of their logarithms


# Gives, for each line, the probabilities of its next token.
Step = Callable[[list[Line]], Sequence[np.ndarray] | np.ndarray]


def search(
    step: Step, goals: Sequence[Goal], ends: Collection[int] = (), length_penalty: float = 1
) -> list[list[Line]]:
    """Up to `beams` lines for each goal, the best first. It chooses and stops as transformers does."""

    def merit(line: Line) -> float:
        return line.score / len(line.tokens) ** length_penalty

    finished: list[list[Line]] = [[] for _ in goals]
    lines = [Line(index, index) for index in range(len(goals))]
    while lines := [line for line in lines if not goals[line.goal].dropped.is_set()]:
        longer: dict[int, list[Line]] = {}
        for row, (line, probabilities) in enumerate(zip(lines, step(lines), strict=True)):
            longer.setdefault(line.goal, []).extend(_continued(line, row, probabilities, goals[line.goal]))
        lines = []
        for index, options in longer.items():
            goal, done, going = goals[index], finished[index], []
            for rank, line in enumerate(sorted(options, key=lambda line: -line.score)[: 2 * goal.beams]):
                if line.tokens[-1] not in ends and len(line.tokens) < goal.limit:
                    going.append(line)
                elif rank < goal.beams:
                    done.append(line)
            done[:] = sorted(done, key=merit, reverse=True)[: goal.beams]
            if going and (len(done) < goal.beams or merit(going[0]) > merit(done[-1])):
                lines += going[: goal.beams]
    return finished


def _continued(line: Line, row: int, probabilities: np.ndarray, goal: Goal) -> list[Line]:
    if goal.sampler:
        tokens = [goal.sampler.pick(probabilities)]
    elif goal.beams == 1:
        tokens = [int(probabilities.argmax())]
    else:
        tokens = _likeliest(probabilities, 2 * goal.beams).tolist()
    return [
        Line(line.goal, row, (*line.tokens, token), (*line.probabilities, share), line.score + np.log(share))
        for token in tokens
        if (share := float(probabilities[token])) > 0
    ]


def _likeliest(probabilities: np.ndarray, count: int) -> np.ndarray:
    tokens = np.argpartition(probabilities, -min(count, len(probabilities)))[-count:]
    return tokens[np.argsort(-probabilities[tokens], kind="stable")]
