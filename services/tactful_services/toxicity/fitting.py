"""Fits the student's network and its n-gram vectors."""

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from tactful_services.runtime.grouping import group_by_length
from tactful_services.runtime.tokens import Tokens
from tactful_services.toxicity.encoding import Encoded
from tactful_services.toxicity.features import START, ngram_hashes, token_means
from tactful_services.toxicity.network import Student
from tactful_services.toxicity.scoring import OUTPUTS
from tactful_services.training.data import shuffled_batches
from tactful_services.training.loop import fit
from tactful_services.training.options import Options

WIDTH = 192
_BUCKETS = 2**17
_NGRAM_WIDTH = 24
_EPOCHS = 3
_BATCH_WORDS = 2048
_LEARNING_RATE = 3e-3
_DROPOUT = 0.2
# Each view of a word is sometimes hidden, so that the other learns to stand alone.
_HIDDEN_NGRAMS, _HIDDEN_TOKENS = 0.25, 0.1
_PADDED_SHARE = 0.12
_LONGEST_ROW = 160
_KINDS_WEIGHT, _WORDS_WEIGHT = 0.3, 1.0
_WORDS_AT_ONCE = 20_000


class Learner(nn.Module):
    """The student with the lookups that serving does outside the graph."""

    def __init__(self, words: Sequence[str], tokens: Tokens, files: int) -> None:
        super().__init__()
        # Added in training only, so that a strict file and a lenient one need not disagree about words.
        self.strictness = nn.Embedding(1 + files, 1, padding_idx=0, _weight=torch.zeros(1 + files, 1))
        words = [START, *words[1:]]
        parts = (words[start : start + _WORDS_AT_ONCE] for start in range(0, len(words), _WORDS_AT_ONCE))
        self.means = torch.cat([torch.from_numpy(token_means(part, tokens)).half() for part in parts])
        self.hashes = [np.array(ngram_hashes(word)) % _BUCKETS for word in words]
        self.ngrams = nn.EmbeddingBag(_BUCKETS, _NGRAM_WIDTH, mode="sum")
        nn.init.zeros_(self.ngrams.weight)
        self.student = Student(self.means.shape[1] + _NGRAM_WIDTH, WIDTH, _DROPOUT)

    def forward(self, rows: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
        """Logits for each row, and for each of its words."""
        ids = pad_sequence([torch.from_numpy(np.append(0, row)) for row in rows], batch_first=True)
        mask = (torch.arange(ids.shape[1]) <= torch.tensor([len(row) for row in rows])[:, None]).long()
        distinct, places = ids.unique(return_inverse=True)
        hashes = [self.hashes[word] for word in distinct.tolist()]
        sizes = torch.tensor([len(item) for item in hashes])
        bags = self.ngrams(torch.from_numpy(np.concatenate(hashes)), sizes.cumsum(0) - sizes)
        # Each distinct word is projected once, and the frozen vectors need no gradient.
        project = self.student.project
        views = self.means[distinct].float(), bags / sizes[:, None].sqrt()
        means, bags = (
            nn.functional.embedding(places, view @ weight.T)
            for view, weight in zip(views, project.weight.split(self.means.shape[1], dim=1), strict=True)
        )
        if self.training:
            chance = torch.rand(*ids.shape, 1)
            bags, means = bags * (chance > _HIDDEN_NGRAMS), means * (chance < 1 - _HIDDEN_TOKENS)
        text, words = self.student.logits(means + bags + project.bias.to(means.dtype), mask)
        return text, words[:, 1:]

    @torch.no_grad()
    def text_logits(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        if not rows:
            return np.zeros((0, len(OUTPUTS)))
        groups = list(group_by_length([len(row) for row in rows], _BATCH_WORDS))
        logits = torch.cat([self([rows[index] for index in group])[0] for group in groups])
        return logits.numpy()[np.argsort(np.concatenate(groups))]


def fit_student(
    examples: Sequence[Encoded], words: Sequence[str], tokens: Tokens, options: Options
) -> Learner:
    torch.manual_seed(options.seed)
    rows = [example for example in examples if len(example.words) <= _LONGEST_ROW]
    rows += _among_clean_text(rows, random.Random(options.seed))
    learner = Learner(words, tokens, max(row.file for row in rows))

    def loss(batch: list[int]) -> Tensor:
        text, marks = learner([rows[index].words for index in batch])
        targets = torch.from_numpy(np.stack([rows[index].targets for index in batch]))
        word_targets = [torch.from_numpy(rows[index].word_targets) for index in batch]
        weights = torch.tensor([rows[index].weight for index in batch])
        toxicity = text[:, 0] + learner.strictness(torch.tensor([rows[index].file for index in batch]))[:, 0]
        per_text = nn.functional.binary_cross_entropy_with_logits(
            toxicity, targets[:, 0], weights, reduction="sum"
        )
        per_text = per_text + _KINDS_WEIGHT * _known_loss(text[:, 1:], targets[:, 1:])
        per_word = _known_loss(marks, pad_sequence(word_targets, True, np.nan))
        # Sums over a fixed size: a batch of a few long texts must not weigh as much as one of many short.
        return (per_text + _WORDS_WEIGHT * per_word / 4) / 128

    lengths = [len(row.words) + 1 for row in rows]
    batches = shuffled_batches(lengths, _BATCH_WORDS, options.epochs or _EPOCHS, options.seed)
    identity = repr((len(words), np.nansum([row.targets for row in rows])))
    fit(learner, batches, loss, _LEARNING_RATE, options.checkpoint, identity)
    return learner


def _known_loss(logits: Tensor, targets: Tensor) -> Tensor:
    known = ~targets.isnan()
    return nn.functional.binary_cross_entropy_with_logits(logits[known], targets[known], reduction="sum")


def _among_clean_text(examples: Sequence[Encoded], rng: random.Random) -> list[Encoded]:
    """Short examples between clean ones: neither an insult nor a clean verdict may depend on length."""
    short = [example for example in examples if len(example.words) <= 24]
    clean: dict[str, list[Any]] = defaultdict(list)
    for example in short:
        if example.targets[0] < 0.02:
            clean[example.language].append(example)
    padded = []
    for example in rng.sample(short, round(len(short) * _PADDED_SHARE)):
        if pool := clean[example.language]:
            parts = [example, *rng.choices(pool, k=rng.randint(1, 3))]
            rng.shuffle(parts)
            words, word_targets = zip(*((part.words, part.word_targets) for part in parts), strict=True)
            padded.append(example._replace(words=np.hstack(words), word_targets=np.hstack(word_targets)))
    return padded
