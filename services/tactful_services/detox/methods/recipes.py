"""What each neural method learns from pairs of a toxic text and its rewrite."""

import random
from collections.abc import Sequence
from difflib import SequenceMatcher

import torch
from torch import Tensor, nn

from tactful.errors import SetupError
from tactful_services.detox.methods import prompts, tags
from tactful_services.detox.methods.filling import CIVIL_STYLE, TOXIC_STYLE
from tactful_services.detox.methods.template import Template, interleaved
from tactful_services.detox.methods.tuning import NO_TARGET, Example, Recipe, tune
from tactful_services.detox.methods.words import editable_words
from tactful_services.export.checkpoints import Checkpoint
from tactful_services.export.tuning import Tuning as Tuning
from tactful_services.text.alignment import fold
from tactful_services.text.spans import Span
from tactful_services.training import adapting
from tactful_services.training.options import Options

Pairs = Sequence[tuple[str, str]]

_MASKED_SHARE = 0.15
_LONGEST_FILLING = 8
_TAGGER = adapting.Recipe("detox", "token", layers=6, window=tags.WINDOW, epochs=1)


def seq2seq(pairs: Pairs, options: Options, tuning: Tuning, prefix: str | None) -> None:
    tokens = adapting.base_tokens(options)
    inputs = tokens.encode_words([prompts.seq2seq_prompt(source, prefix) for source, _ in pairs])
    targets = tokens.encode_words([rewrite for _, rewrite in pairs])
    examples = [Example(tokens.framed(a), tokens.framed(b)) for a, b in zip(inputs, targets, strict=True)]
    tune(Recipe("seq2seq", tuning, prefix=prefix), examples, options)


def detoxgpt(pairs: Pairs, options: Options, tuning: Tuning, prefix: str | None, prompt_tokens: int) -> None:
    """With `prompt_tokens`, only that many input vectors are learned, and the model stays as it is."""
    tokens = adapting.base_tokens(options)
    examples = []
    for source, rewrite in pairs:
        prompt = tokens.prefix + tokens.encode(prompts.causal_prompt(source, prefix)).ids
        answer = tokens.encode(f" {prompts.one_line(rewrite)}{prompts.END}").ids
        examples.append(Example(prompt + answer[:-1], [NO_TARGET] * (len(prompt) - 1) + answer))
    tune(Recipe("causal", "none" if prompt_tokens else tuning, prompt_tokens, prefix), examples, options)


def _mask_token(options: Options) -> int:
    if (mask := Checkpoint.fetch(options.base, options.base_revision).tokenizer().mask_token_id) is None:
        raise SetupError(f"{options.base} is not a masked language model")
    return mask


def condbert(pairs: Pairs, options: Options, tuning: Tuning) -> None:
    """Masked language modelling, told each text's style."""
    mask, tokens, rng = _mask_token(options), adapting.base_tokens(options), random.Random(options.seed)
    examples = []
    for style, texts in zip((TOXIC_STYLE, CIVIL_STYLE), zip(*pairs, strict=True), strict=True):
        for ids in filter(None, tokens.encode_words(list(dict.fromkeys(texts)))):
            hidden = set(rng.sample(range(len(ids)), max(1, round(len(ids) * _MASKED_SHARE))))
            row = tokens.framed([mask if place in hidden else token for place, token in enumerate(ids)])
            examples.append(Example(row, _where_masked(row, tokens.framed(ids), mask), style))
    tune(Recipe("masked", tuning, vectors=2), examples, options)


def _where_masked(row: list[int], truth: list[int], mask: int) -> list[int]:
    return [true if shown == mask else NO_TARGET for shown, true in zip(row, truth, strict=True)]


def aligned(source: str, rewrite: str) -> tuple[dict[Span, int], list[str]]:
    """LEWIS's tag for each word that changed, and the words of the rewrite that fill each gap."""
    before, after = editable_words(source), editable_words(rewrite)
    if not before:
        return {}, []
    folded = [fold(word.of(source)) for word in before], [fold(word.of(rewrite)) for word in after]
    before.append(Span(before[-1].end, before[-1].end))
    found, fillings = {}, []
    for kind, first, last, new_first, new_last in SequenceMatcher(
        None, *folded, autojunk=False
    ).get_opcodes():
        if kind == "insert":
            found[before[first]] = tags.INSERT
        elif kind != "equal":
            found |= dict.fromkeys(before[first:last], tags.LABELS.index(kind))
        if kind in ("insert", "replace"):
            fillings.append(" ".join(word.of(rewrite) for word in after[new_first:new_last]))
    return found, fillings


def lewis_tagger(pairs: Pairs, options: Options) -> None:
    tokens = adapting.base_tokens(options)
    examples = []
    for source, rewrite in pairs:
        (ids, places), (found, _) = tags.tokenized(source, tokens), aligned(source, rewrite)
        targets = [NO_TARGET] * len(ids)
        for word, place in places.items():
            targets[place] = found.get(word, tags.KEEP)
        if places and len(ids) <= tags.WINDOW:
            examples.append(adapting.Example(ids, targets))

    def loss(logits: Tensor, rows: list[list[int]]) -> Tensor:
        targets = nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, NO_TARGET)
        return nn.functional.cross_entropy(logits.transpose(1, 2), targets, ignore_index=NO_TARGET)

    adapting.train_adapters(_TAGGER, examples, tags.LABELS, options, loss)


def lewis_filler(pairs: Pairs, options: Options, tuning: Tuning) -> None:
    """The masked model reads the source and then the template, whose gaps it fills from left to right."""
    mask, tokens, rng = _mask_token(options), adapting.base_tokens(options), random.Random(options.seed)
    examples = []
    for source, rewrite in pairs:
        found, fillings = aligned(source, rewrite)
        template = Template.of(source, tags.edits_from(found))
        gaps = tokens.encode_words([f" {words}" for words in fillings])
        # Where punctuation splits a replaced phrase, the rewrite does not say which gap got which words.
        if (
            gaps
            and len(gaps) == len(template.replaced)
            and all(0 < len(gap) <= _LONGEST_FILLING for gap in gaps)
        ):
            parts = template.encoded(tokens, source)
            shown = [rng.choice([0, rng.randrange(len(gap))]) for gap in gaps]
            masked = [gap[:n] + [mask] * (len(gap) - n) for gap, n in zip(gaps, shown, strict=True)]
            row = interleaved(parts, masked)
            examples.append(Example(row, _where_masked(row, interleaved(parts, gaps), mask)))
    tune(Recipe("masked", tuning, reads_source=True), examples, options)
