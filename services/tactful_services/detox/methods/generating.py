"""The methods that write a rewrite token by token: sequence to sequence, and detoxGPT."""

import abc
import logging
import zlib
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tactful.errors import SetupError
from tactful_services.detox.methods import prompts
from tactful_services.detox.methods.loading import LanguageModel
from tactful_services.detox.methods.passages import PASSAGE_TOKENS, Passage, PassageMethod
from tactful_services.detox.methods.search import Goal, Line, Sampler, search
from tactful_services.runtime import method_config
from tactful_services.runtime.config import Config
from tactful_services.runtime.network import Network
from tactful_services.runtime.session import Held, numbered

logger = logging.getLogger(__name__)


def token_limit(source_tokens: int) -> int:
    """A rewrite that grows past this has run away."""
    return 2 * source_tokens + 16


class _Encoded(NamedTuple):
    mask: np.ndarray
    cross: list[Held]

    def rows(self, rows: list[int], network: Network) -> "_Encoded":
        if rows == list(range(len(self.mask))):
            return self
        return _Encoded(self.mask[rows], network.pick_rows(self.cross, rows))


class _CachedSteps:
    """Runs a decoder on each line's newest token, and keeps its keys and values in step with the lines."""

    def __init__(
        self, decoder: Network, starts: Sequence[np.ndarray], encoded: _Encoded | None = None
    ) -> None:
        """`starts` has, for each goal, the vectors that it starts from."""
        self._decoder = decoder
        self._encoded = encoded
        self._goals = list(range(len(starts)))
        longest = max(map(len, starts))
        self._starts = np.stack([np.pad(row, ((longest - len(row), 0), (0, 0))) for row in starts])
        self._mask = np.array([np.arange(longest) >= longest - len(row) for row in starts], np.int64)
        shapes = decoder.manifest.settings["past"]
        self._past: list[Held] = [
            np.zeros((len(starts), heads, 0, width), np.float32) for heads, width in shapes
        ]

    def __call__(self, lines: list[Line]) -> np.ndarray:
        parents, goals = [line.parent for line in lines], [line.goal for line in lines]
        if parents != list(range(len(self._mask))):
            self._mask, self._past = self._mask[parents], self._decoder.pick_rows(self._past, parents)
        if self._encoded and goals != self._goals:
            self._goals, self._encoded = goals, self._encoded.rows(parents, self._decoder)
        if lines[0].tokens:
            vectors = self._decoder.tokens.vectors(np.array([line.tokens[-1:] for line in lines]))
            self._mask = np.hstack([self._mask, np.ones((len(lines), 1), np.int64)])
        else:
            vectors = self._starts[parents]
        feeds = {"inputs_embeds": vectors, "attention_mask": self._mask, **numbered("past", self._past)}
        if self._encoded:
            feeds |= {"encoder_mask": self._encoded.mask, **numbered("cross", self._encoded.cross)}
        probabilities, self._past = self._decoder.run_cached(feeds)
        return probabilities


class _Generator(PassageMethod):
    def __init__(self, settings: method_config.Decoding, model: LanguageModel, decoder: Network) -> None:
        self.info, self._decoder, self._tokens = decoder.info, decoder, decoder.tokens
        self._settings = settings
        self._prefix = model.trained_with.get("prefix") if settings.prefix is None else settings.prefix
        self._ends = set(decoder.manifest.settings["ends"])

    @abc.abstractmethod
    def _steps(self, texts: Sequence[str], owners: list[int]) -> _CachedSteps:
        """`owners` gives, for each goal, the index of its text."""

    def _rewrite(self, line: Line) -> str:
        return self._tokens.decode(line.tokens).strip()

    def _size(self, text: str) -> int:
        return len(self._tokens.encode(text).ids)

    def _goals(self, passage: Passage) -> list[Goal]:
        settings, (_, count, dropped) = self._settings, passage.order
        limit = token_limit(self._size(passage.text))
        if not settings.temperature:
            return [Goal(limit, dropped, max(settings.beams, count))]
        # Seeded by the text, so that a result depends neither on its neighbours nor on earlier calls.
        seeds = ([settings.seed, zlib.crc32(passage.text.encode()), draw] for draw in range(count))
        sampling = settings.temperature, settings.top_k, settings.top_p
        return [Goal(limit, dropped, 1, Sampler(np.random.default_rng(seed), *sampling)) for seed in seeds]

    def run(self, pieces: Sequence[Passage]) -> list[list[str]]:
        goals = [self._goals(passage) for passage in pieces]
        owners = [index for index, own in enumerate(goals) for _ in own]
        steps = self._steps([passage.text for passage in pieces], owners)
        found = search(steps, list(chain(*goals)), self._ends, self._settings.length_penalty)
        if cut := sum(lines[0].tokens[-1] not in self._ends for lines in found if lines):
            logger.warning(
                "%s did not end %d rewrites, so they stop at the length limit", self.info.name, cut
            )
        rewrites: list[list[str]] = [[] for _ in pieces]
        for owner, lines in zip(owners, found, strict=True):
            rewrites[owner] += map(self._rewrite, lines)
        return rewrites


class Seq2Seq(_Generator):
    def __init__(self, settings: method_config.Seq2Seq, config: Config) -> None:
        model = LanguageModel(settings)
        self._encoder, decoder = model.load(config)
        super().__init__(settings, model, decoder)

    def _input(self, text: str) -> list[int]:
        return self._tokens.framed(self._tokens.encode(prompts.seq2seq_prompt(text, self._prefix)).ids)

    def fits(self, text: str) -> bool:
        size = self._size(text)
        return size <= PASSAGE_TOKENS and token_limit(size) < self._decoder.manifest.window

    def cost(self, text: str, candidates: int) -> int:
        return len(self._input(text)) * max(self._settings.beams, candidates)

    def _steps(self, texts: Sequence[str], owners: list[int]) -> _CachedSteps:
        feeds = self._encoder.tokens.feeds([self._input(text) for text in texts])
        encoded = _Encoded(feeds["attention_mask"], self._encoder.run_cached(feeds)[1])
        start = self._tokens.vectors(np.array(self._decoder.manifest.settings["start"]))
        return _CachedSteps(self._decoder, [start] * len(owners), encoded.rows(owners, self._decoder))


class DetoxGpt(_Generator):
    def __init__(self, settings: method_config.DetoxGpt, config: Config) -> None:
        model = LanguageModel(settings)
        super().__init__(settings, model, *model.load(config))
        self._examples, self._tuned_prompt = settings.examples, model.vectors
        spellings = enumerate(self._tokens.spellings)
        self._ends |= {token for token, text in spellings if prompts.causal_answer(text) != text}
        if not self.fits("a " * 16):
            raise SetupError(f"the prefix and the examples leave {self.info.name} no room for a text")

    def _input(self, text: str) -> list[int]:
        return (
            self._tokens.prefix
            + self._tokens.encode(prompts.causal_prompt(text, self._prefix, self._examples)).ids
        )

    def fits(self, text: str) -> bool:
        size, prompt = self._size(text), len(self._tuned_prompt) + len(self._input(text))
        return size <= PASSAGE_TOKENS and prompt + token_limit(size) <= self._decoder.manifest.window

    def cost(self, text: str, candidates: int) -> int:
        return (len(self._tuned_prompt) + len(self._input(text))) * max(self._settings.beams, candidates)

    def _steps(self, texts: Sequence[str], owners: list[int]) -> _CachedSteps:
        starts = [self._tokens.vectors(np.array(self._input(text))) for text in texts]
        if len(self._tuned_prompt):
            starts = [np.concatenate([self._tuned_prompt, row]) for row in starts]
        return _CachedSteps(self._decoder, [starts[owner] for owner in owners])

    def _rewrite(self, line: Line) -> str:
        return prompts.causal_answer(self._tokens.decode(line.tokens)).strip()
