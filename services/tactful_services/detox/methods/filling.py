"""The methods that open gaps in a text and have a masked language model fill them: condBERT and LEWIS."""

import abc
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import harmonic_mean
from typing import NamedTuple

import numpy as np

from tactful_services.detox.methods import prompts, tags
from tactful_services.detox.methods.loading import LanguageModel, tagger_source
from tactful_services.detox.methods.passages import PASSAGE_TOKENS, Passage, PassageMethod, nth
from tactful_services.detox.methods.search import Goal, Line, search
from tactful_services.detox.methods.template import Edit, Template, interleaved
from tactful_services.detox.methods.words import WordWeights, lemma
from tactful_services.runtime import method_config
from tactful_services.runtime.config import Config
from tactful_services.runtime.network import Network
from tactful_services.runtime.session import Feeds

TOXIC_STYLE, CIVIL_STYLE = 0, 1
# The candidates for a gap of one token all come from one run of the model, so more of them cost nothing.
_WIDER_FOR_ONE_TOKEN = 5


class _Gap(NamedTuple):
    before: list[int]
    after: list[int]
    replaced: str
    is_latin: bool
    passage: Passage


@dataclass(frozen=True)
class _Row:
    ids: list[int]
    place: int

    def __len__(self) -> int:
        return len(self.ids)


class _Filler(PassageMethod):
    def __init__(self, settings: method_config.Filling, config: Config) -> None:
        self._settings, self._words = settings, WordWeights(settings)
        model = LanguageModel(settings)
        [self._network] = model.load(config)
        self.info, self._tokens = self._network.info, self._network.tokens
        self._mask = self._network.manifest.settings["mask"]
        self._style = model.vectors[CIVIL_STYLE] if len(model.vectors) else 0
        self._reads_source = model.trained_with.get("reads_source", False)
        self._factors = self._token_factors()

    @abc.abstractmethod
    def _edits(self, texts: Sequence[str]) -> list[list[Edit]]: ...

    def _token_factors(self) -> dict[tuple[bool, bool], np.ndarray]:
        """What each token's probability is multiplied by: for each script, first in a gap or later."""
        spellings = self._tokens.spellings
        letters = np.array([text.removeprefix(" ").isalpha() for text in spellings])
        starts = np.array([text.startswith(" ") for text in spellings]) & letters
        latin = np.array([text.isascii() for text in spellings])
        cyrillic = np.array(["а" <= text[-1:].lower() <= "ё" for text in spellings])
        toxicity = np.zeros(len(spellings), np.float32)
        for token in np.flatnonzero(starts & (latin | cyrillic)):
            toxicity[token] = self._words.of(spellings[token][1:])
        penalty = np.exp(-self._settings.toxicity_penalty * toxicity)
        return {
            (is_latin, is_first): penalty
            * (latin if is_latin else cyrillic)
            * (starts if is_first else letters)
            for is_latin in (True, False)
            for is_first in (True, False)
        }

    def fits(self, text: str) -> bool:
        # The source, and a template in which every token has become a gap.
        size = len(self._tokens.encode(text).ids)
        return size <= PASSAGE_TOKENS and 3 * size + 16 <= self._network.manifest.window

    def cost(self, text: str, candidates: int) -> int:
        return len(self._tokens.encode(text).ids) * self._settings.beams * self._settings.max_tokens

    def run(self, pieces: Sequence[Passage]) -> list[list[str]]:
        texts = [passage.text for passage in pieces]
        templates = [Template.of(*pair) for pair in zip(texts, self._edits(texts), strict=True)]
        gaps = [gap for pair in zip(templates, pieces, strict=True) for gap in self._gaps(*pair)]
        found = iter(self._fillings(gaps))
        rewrites = []
        for template, passage in zip(templates, pieces, strict=True):
            options = [next(found) for _ in template.replaced]
            ranks = range(passage.order.candidates)
            rewrites.append([template.filled([nth(words, rank) for words in options]) for rank in ranks])
        return rewrites

    def _gaps(self, template: Template, passage: Passage) -> list[_Gap]:
        """All gaps are filled at once, so each sees the others as one mask."""
        parts = template.encoded(self._tokens, passage.text if self._reads_source else None)
        masks = [[self._mask]] * len(parts)
        return [
            _Gap(
                interleaved(parts[: index + 1], masks[:index]),
                interleaved(parts[index + 1 :], masks[index + 2 :]),
                replaced,
                not prompts.is_cyrillic(replaced or passage.text),
                passage,
            )
            for index, replaced in enumerate(template.replaced)
        ]

    def _fillings(self, gaps: Sequence[_Gap]) -> list[list[str]]:
        """One beam search for each gap and number of tokens, which fills its masks from left to right."""
        sizes, beams = range(1, self._settings.max_tokens + 1), self._settings.beams
        goals = [
            Goal(size, gap.passage.order.dropped, beams * (_WIDER_FOR_ONE_TOKEN if size == 1 else 1))
            for gap in gaps
            for size in sizes
        ]

        def step(lines: list[Line]) -> list[np.ndarray]:
            rows, factors = [], []
            for line in lines:
                gap, masks = gaps[line.goal // len(sizes)], goals[line.goal].limit - len(line.tokens)
                before = [*gap.before, *line.tokens]
                rows.append(_Row(before + [self._mask] * masks + gap.after, len(before)))
                factors.append(self._factors[gap.is_latin, not line.tokens])
            return list(map(np.multiply, self._network.run(rows, self._feeds), factors))

        found = iter(search(step, goals))
        return [self._ranked(gap, [line for _ in sizes for line in next(found)]) for gap in gaps]

    def _feeds(self, rows: list[_Row]) -> Feeds:
        feeds = self._tokens.feeds([row.ids for row in rows])
        feeds["inputs_embeds"] += self._style
        return feeds | {"places": np.array([[row.place] for row in rows])}

    def _ranked(self, gap: _Gap, lines: list[Line]) -> list[str]:
        """Civil fillings by likelihood and by closeness to the old words. With none, the words just go."""
        old = self._meaning(self._tokens.encode(f" {gap.replaced}").ids if gap.replaced else [])
        scores: dict[str, float] = {}
        for line in lines:
            words = "".join(self._tokens.spellings[token] for token in line.tokens).strip()
            if lemma(words) != lemma(gap.replaced or " ") and not self._words.toxic_in(words):
                closeness = self._settings.similarity_weight * float(np.sum(old * self._meaning(line.tokens)))
                score = np.log(harmonic_mean(line.probabilities)) + closeness
                scores[words] = max(score, scores.get(words, score))
        return sorted(scores, key=scores.__getitem__, reverse=True) or [""]

    def _meaning(self, ids: Sequence[int]) -> np.ndarray:
        total = self._tokens.vectors(np.array(ids, np.int64)).sum(axis=0)
        return total / (np.linalg.norm(total) or 1)


class CondBert(_Filler):
    def _edits(self, texts: Sequence[str]) -> list[list[Edit]]:
        return [[Edit(word, fill=True) for word in self._words.toxic_in(text)] for text in texts]


class Lewis(_Filler):
    def __init__(self, settings: method_config.Lewis, config: Config) -> None:
        self._tagger = Network(tagger_source(settings), config)
        super().__init__(settings, config)

    def fits(self, text: str) -> bool:
        return super().fits(text) and len(tags.tokenized(text, self._tagger.tokens).ids) <= tags.WINDOW

    def _edits(self, texts: Sequence[str]) -> list[list[Edit]]:
        tokenized = [tags.tokenized(text, self._tagger.tokens) for text in texts]
        outputs = self._tagger.run_ids([ids for ids, _ in tokenized])
        return [
            tags.edits_from({word: tags.chosen(output[place]) for word, place in places.items()})
            for (_, places), output in zip(tokenized, outputs, strict=True)
        ]
