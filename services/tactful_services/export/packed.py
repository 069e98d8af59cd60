"""BERT's layers on real tokens only. Padding exists inside attention and nowhere else."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import BaseModelOutputWithPastAndCrossAttentions

_BERT_FAMILY = {"bert", "roberta", "xlm-roberta", "camembert"}


def _attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor, heads: int) -> Tensor:
    query, key, value = (part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in (query, key, value))
    context = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None, :].bool())
    return context.transpose(1, 2).flatten(2)


class _FusedAttention(torch.autograd.Function):
    """Exports as ONNX Runtime's own attention operator, which has CPU and CUDA kernels."""

    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, heads: int) -> Tensor:
        return _attend(query, key, value, mask, heads)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, mask: Any, heads: int) -> Any:
        no_bias = graph.op("prim::Constant").setType(torch.OptionalType.ofTensor())
        operator = "com.microsoft::MultiHeadAttention"
        return graph.op(operator, query, key, value, no_bias, mask, num_heads_i=heads).setType(query.type())


class PackedLayers(nn.Module):
    def __init__(self, layers: nn.ModuleList, first_token_only: bool) -> None:
        super().__init__()
        self.layer: Any = layers
        self.first_token_only = first_token_only

    def forward(self, hidden: Tensor, attention_mask: Tensor, **_: Any) -> Any:
        mask = (attention_mask[:, 0, 0, :] == 0).to(torch.int32)  # the model hands over an additive mask
        real = mask.flatten().nonzero()[:, 0]
        slots = mask.flatten().long().cumsum(0).view_as(mask) - 1
        attend = _FusedAttention.apply if torch.onnx.is_in_onnx_export() else _attend

        def pack(padded: Tensor) -> Tensor:
            return padded.flatten(0, 1).index_select(0, real).unsqueeze(0)

        def pad(packed: Tensor, places: Tensor = slots) -> Tensor:
            return functional.embedding(places, packed.squeeze(0))

        hidden = pack(hidden)
        for layer in self.layer:
            attention = layer.attention.self
            rest = (
                pad(attention.key(hidden)),
                pad(attention.value(hidden)),
                mask,
                attention.num_attention_heads,
            )
            if self.first_token_only and layer is self.layer[-1]:
                hidden = pad(hidden, slots[:, :1])
                context = attend(attention.query(hidden), *rest)
            else:
                context = pack(attend(pad(attention.query(hidden)), *rest))
            hidden = layer.attention.output(context, hidden)
            hidden = layer.output(layer.intermediate(hidden), hidden)
        return BaseModelOutputWithPastAndCrossAttentions(hidden if self.first_token_only else pad(hidden))


def pack_layers(model: Any, first_token_only: bool) -> None:
    """Speeds up a model of the BERT family in place. Others keep their own layers."""
    absolute = getattr(model.config, "position_embedding_type", "absolute") == "absolute"
    if model.config.model_type in _BERT_FAMILY and absolute:
        model.base_model.encoder = PackedLayers(model.base_model.encoder.layer, first_token_only)
