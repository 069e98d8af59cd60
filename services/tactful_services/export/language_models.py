"""Opens masked, causal and sequence-to-sequence language models. Each graph takes token vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import DynamicCache, EncoderDecoderCache

from tactful.errors import SetupError
from tactful_services.export.adapters import load_trained_tensors, merge_adapters
from tactful_services.export.checkpoints import Checkpoint
from tactful_services.export.packed import pack_layers
from tactful_services.export.sources import Exportable, Request
from tactful_services.export.spec import Manifest, local_revision
from tactful_services.export.tuning import Architecture, Tuned
from tactful_services.runtime.session import Feeds, numbered
from tactful_services.runtime.tokens import Tokens
from tactful_services.runtime.weights import SUFFIX

_MAX_WINDOW = 2048
_SAMPLE_TOKENS = 24
_NEW_TOKENS = 2  # in a decoder's samples; with one, the trace would fit no other number


class _Opened:
    def __init__(self, request: Request, architecture: Architecture) -> None:
        source = request.source
        trained = source.trained_weights() if Path(source.location).suffix == SUFFIX else None
        base = (trained.base, trained.base_revision) if trained else (source.location, source.revision)
        self.checkpoint = Checkpoint.fetch(*base)
        if trained:
            tuning, vectors = trained.settings["tuning"], len(trained.tensors["vectors"])
            self.tuned = Tuned(self.checkpoint, architecture, tuning, vectors)
            load_trained_tensors(self.tuned, trained.tensors)
            merge_adapters(self.tuned.base)
        else:
            self.tuned = Tuned(self.checkpoint, architecture, "none", 0)
        self.model = self.tuned.requires_grad_(False).base
        self._entry = self.checkpoint.tokens_entry(request.cache_dir, request.exact, self.model)
        self._revision = local_revision(source.location) or self.checkpoint.revision
        self.tokens = Tokens(self._entry)

    def manifest(self, **settings: Any) -> Manifest:
        # RoBERTa's positions start after its padding index.
        window = min(getattr(self.model.config, "max_position_embeddings", _MAX_WINDOW) - 2, _MAX_WINDOW)
        return Manifest(self._revision, self._entry.name, window, [], settings)

    def rows(self, texts: Sequence[str]) -> list[list[int]]:
        """Sample inputs of at least three tokens."""
        ids = [self.tokens.encode(f"{text} a b c").ids[:_SAMPLE_TOKENS] for text in texts]
        return [self.tokens.framed(row) for row in ids]


def _ids(rows: Sequence[Sequence[int]], side: str = "right") -> tuple[Tensor, Tensor]:
    ids = nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), True, -1, side)
    return ids.clamp(min=0), (ids >= 0).long()


def _scaled(model: Any, vectors: Tensor) -> Tensor:
    """BART scales its token vectors as it looks them up."""
    return vectors * getattr(model.get_input_embeddings(), "embed_scale", 1)


def _tensors(cache: Any) -> list[Tensor]:
    return [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]


def _cache(tensors: Sequence[Tensor]) -> Any:
    return DynamicCache(zip(tensors[::2], tensors[1::2], strict=True))


def _positions(mask: Tensor) -> Tensor:
    return (mask.cumsum(1) - 1).clamp(min=0)


class _Masked(nn.Module):
    """Gives the probabilities of the tokens at one place in each row."""

    def __init__(self, tuned: Tuned) -> None:
        super().__init__()
        self.model = tuned.base
        pack_layers(self.model, first_token_only=False)
        tuned.predict_only(lambda hidden: hidden.gather(1, self.places.expand(-1, -1, hidden.shape[-1])))

    def forward(self, inputs_embeds: Tensor, attention_mask: Tensor, places: Tensor) -> Tensor:
        self.places = places.unsqueeze(-1)
        return self.model(inputs_embeds=inputs_embeds, attention_mask=attention_mask).logits[:, 0].softmax(-1)


def open_masked(request: Request) -> Exportable:
    opened = _Opened(request, "masked")
    if (mask := opened.checkpoint.tokenizer().mask_token_id) is None:
        raise SetupError("its tokenizer has no mask token")

    def rows(texts: Sequence[str]) -> list[list[int]]:
        return [[*row[:2], mask, *row[3:]] for row in opened.rows(texts)]

    def feeds(texts: Sequence[str]) -> Feeds:
        return {**opened.tokens.feeds(rows(texts)), "places": np.full((len(texts), 1), 2)}

    ids, real = _ids(rows(request.check_texts))
    expected = opened.model(ids, attention_mask=real).logits[:, 2].softmax(-1).numpy()
    return Exportable(_Masked(opened.tuned), feeds, expected, opened.manifest(mask=mask))


def _summary(hidden: Tensor, mask: Tensor) -> Tensor:
    return nn.functional.normalize((hidden * mask.unsqueeze(-1)).sum(1))


class _Encoder(nn.Module):
    """Gives a unit vector for the parity check, then the keys and values that the decoder attends to."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        for name, part in model.named_modules():
            if name.endswith(("EncDecAttention", "encoder_attn")):
                part.register_forward_pre_hook(self._cut_off, with_kwargs=True)

    def _cut_off(self, _: nn.Module, arguments: Any, options: dict[str, Any]) -> Any:
        """Keys take their shape from the query, which would keep all the decoder's layers in the trace."""
        if arguments:
            return (self._query, *arguments[1:]), options
        return arguments, options | {"hidden_states": self._query}

    def forward(self, inputs_embeds: Tensor, attention_mask: Tensor) -> list[Tensor]:
        vectors = _scaled(self.model, inputs_embeds)
        self._query = vectors[:, :1]
        found = self.model(
            inputs_embeds=vectors,
            attention_mask=attention_mask,
            decoder_inputs_embeds=self._query,
            use_cache=True,
        )
        cross = _tensors(found.past_key_values.cross_attention_cache)
        return [_summary(found.encoder_last_hidden_state, attention_mask), *cross]


def open_encoder(request: Request) -> Exportable:
    opened = _Opened(request, "seq2seq")
    ids, real = _ids(opened.rows(request.check_texts))
    found = opened.model(ids, attention_mask=real, decoder_input_ids=ids[:, :1], use_cache=True)
    return Exportable(
        _Encoder(opened.model),
        lambda texts: opened.tokens.feeds(opened.rows(texts)),
        _summary(found.encoder_last_hidden_state, real).numpy(),
        opened.manifest(),
        outputs=1 + len(_tensors(found.past_key_values.cross_attention_cache)),
    )


class _Decoder(nn.Module):
    """Reads new tokens after a cache. Gives the next token's probabilities, then the longer cache."""

    def __init__(self, tuned: Tuned) -> None:
        super().__init__()
        self.model = tuned.base
        tuned.predict_only(lambda hidden: hidden[:, -1:])

    def forward(
        self, inputs_embeds: Tensor, attention_mask: Tensor, past: list[Tensor],
        encoder_mask: Tensor | None = None, cross: Sequence[Tensor] = (),
    ) -> list[Tensor]:  # fmt: skip
        vectors, cache = _scaled(self.model, inputs_embeds), _cache(past)
        if encoder_mask is None:
            inputs = {
                "inputs_embeds": vectors,
                "attention_mask": attention_mask,
                "position_ids": _positions(attention_mask)[:, -vectors.shape[1] :],
                "past_key_values": cache,
            }
        else:
            inputs = {
                "decoder_inputs_embeds": vectors,
                "decoder_attention_mask": attention_mask,
                "encoder_outputs": (encoder_mask.unsqueeze(-1).float(),),  # only its shape is read
                "attention_mask": encoder_mask,
                "past_key_values": EncoderDecoderCache(cache, _cache(cross)),
            }
        return [self.model(**inputs, use_cache=True).logits[:, -1].softmax(-1), *_tensors(cache)]


def open_decoder(request: Request) -> Exportable:
    """A causal model, or the second half of a sequence-to-sequence one."""
    is_causal = request.source.kind == "causal"
    opened = _Opened(request, "causal" if is_causal else "seq2seq")
    model, generation = opened.model, opened.model.generation_config
    start = [
        item
        for item in (generation.decoder_start_token_id, generation.forced_bos_token_id)
        if item is not None
    ]

    def run(texts: Sequence[str]) -> tuple[Tensor, Feeds]:
        """The model's answer with no cache, and the feeds that should give the same from one."""
        ids, mask = _ids(opened.rows(texts), "left" if is_causal else "right")
        if is_causal:
            found = model(ids, attention_mask=mask, position_ids=_positions(mask), use_cache=True)
            cache, encoded = found.past_key_values, {}
        else:
            own = torch.cat([torch.tensor([start] * len(ids)), ids[:, :3]], 1)
            found = model(ids, attention_mask=mask, decoder_input_ids=own, use_cache=True)
            cross = _tensors(found.past_key_values.cross_attention_cache)
            cache, encoded = found.past_key_values.self_attention_cache, {"encoder_mask": mask}
            ids, mask, encoded = own, torch.ones_like(own), encoded | numbered("cross", cross)
        past = numbered("past", [tensor[:, :, :-_NEW_TOKENS] for tensor in _tensors(cache)])
        rest = {
            name: value.contiguous().numpy()
            for name, value in {"attention_mask": mask, **past, **encoded}.items()
        }
        vectors = opened.tokens.vectors(ids[:, -_NEW_TOKENS:].numpy())
        return found.logits[:, -1].softmax(-1), {"inputs_embeds": vectors, **rest}

    expected, sample = run(request.check_texts)
    past = [value.shape[1::2] for name, value in sample.items() if name.startswith("past.")]
    ends = np.ravel([] if generation.eos_token_id is None else generation.eos_token_id).tolist()
    manifest = opened.manifest(start=start, ends=ends, past=past)
    return Exportable(
        _Decoder(opened.tuned), lambda texts: run(texts)[1], expected.numpy(), manifest, 1 + len(past)
    )


class _Likelihood(nn.Module):
    """Gives a summary of each row, for the parity check, and the log-probability of each target."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, inputs_embeds: Tensor, attention_mask: Tensor, targets: Tensor) -> list[Tensor]:
        vectors = _scaled(self.model, inputs_embeds)
        logits = self.model(inputs_embeds=vectors, attention_mask=attention_mask, use_cache=False).logits
        return self.read(logits, attention_mask, targets)

    @staticmethod
    def read(logits: Tensor, mask: Tensor, targets: Tensor) -> list[Tensor]:
        found = logits.log_softmax(-1).gather(2, targets.unsqueeze(-1)).squeeze(-1)
        # A tenth of the mean log-probability is on the scale that the parity limits were set for.
        return [(found * mask).sum(1, keepdim=True) / mask.sum(1, keepdim=True) / 10, found]


def open_likelihood(request: Request) -> Exportable:
    opened = _Opened(request, "causal")
    tokenizer = opened.checkpoint.tokenizer()
    known = [item for item in (tokenizer.bos_token_id, tokenizer.eos_token_id) if item is not None]
    if not (start := opened.tokens.prefix or known[:1]):
        raise SetupError("its tokenizer has no token to start a text with")

    def feeds(texts: Sequence[str]) -> Feeds:
        return opened.tokens.next_token_feeds(opened.rows(texts))

    rows = opened.rows(request.check_texts)
    (ids, mask), (targets, _) = _ids([row[:-1] for row in rows]), _ids([row[1:] for row in rows])
    expected, _ = _Likelihood.read(opened.model(ids, attention_mask=mask).logits, mask, targets)
    return Exportable(_Likelihood(opened.model), feeds, expected.numpy(), opened.manifest(start=start), 2)
