"""BERT's layers on real tokens only. Padding exists inside attention and nowhere else."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import BaseModelOutputWithPastAndCrossAttentions

from tactful_services.runtime.config import Precision

_BERT_FAMILY = {"bert", "roberta", "xlm-roberta", "camembert"}
_FAR_BELOW = -1e4


class _FusedAttention(torch.autograd.Function):
    """Exports as ONNX Runtime's own attention operator, which is one kernel on CUDA."""

    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, heads: int) -> Tensor:
        query, key, value = (part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in (query, key, value))
        context = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None, :].bool())
        return context.transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, mask: Any, heads: int) -> Any:
        no_bias = graph.op("prim::Constant").setType(torch.OptionalType.ofTensor())
        operator = "com.microsoft::MultiHeadAttention"
        return graph.op(operator, query, key, value, no_bias, mask, num_heads_i=heads).setType(query.type())


class _FusedGelu(torch.autograd.Function):
    """Exports as one operator, which the quantiser can recognise."""

    @staticmethod
    def forward(_: Any, values: Tensor) -> Tensor:
        return functional.gelu(values)

    @staticmethod
    def symbolic(graph: Any, values: Any) -> Any:
        return graph.op("com.microsoft::Gelu", values).setType(values.type())


class _Attention:
    """For one batch. Queries and results have a row for each real token or, if `first`, for each text."""

    def __init__(self, mask: Tensor, heads: int, width: int, fused: bool) -> None:
        self._mask, self._heads, self._width, self._fused = mask, heads, width, fused
        self.real = mask.flatten().nonzero()[:, 0]
        self.slots = mask.flatten().long().cumsum(0).view_as(mask) - 1
        # With a row for each head of each token, one lookup both pads and puts the heads first.
        each_head, length = torch.arange(heads), mask.shape[1]
        self._head_slots = self.slots.unsqueeze(1) * heads + each_head.unsqueeze(1)
        texts = self.real // length
        self._head_rows = (self.real + texts * (heads - 1) * length).unsqueeze(1) + each_head * length
        self._bias = (1 - mask[:, None, None, :].float()) * _FAR_BELOW

    def __call__(self, query: Tensor, key: Tensor, value: Tensor, first: bool) -> Tensor:
        heads, width = self._heads, self._width
        if self._fused:
            key, value = (functional.embedding(self.slots, part) for part in (key, value))
            query = query.unsqueeze(1) if first else functional.embedding(self.slots, query)
            context = _FusedAttention.apply(query, key, value, self._mask, heads).reshape(-1, heads * width)
            return context if first else context.index_select(0, self.real)
        key, value = (self._by_head(part) for part in (key, value))
        query = query.reshape(-1, heads, 1, width) if first else self._by_head(query)
        context = (query @ key.transpose(2, 3) * width**-0.5 + self._bias).softmax(-1) @ value
        if not first:
            context = functional.embedding(self._head_rows, context.reshape(-1, width))
        return context.reshape(-1, heads * width)

    def _by_head(self, packed: Tensor) -> Tensor:
        return functional.embedding(self._head_slots, packed.reshape(-1, self._width))


class PackedLayers(nn.Module):
    def __init__(self, model: Any, first_token_only: bool) -> None:
        super().__init__()
        self.layer: Any = model.base_model.encoder.layer
        self.first_token_only = first_token_only
        self.has_plain_gelu = model.config.hidden_act == "gelu"
        self.fuses_attention = False  # on a CPU, the separate operators are the faster

    def forward(self, hidden: Tensor, attention_mask: Tensor, **_: Any) -> Any:
        mask = (attention_mask[:, 0, 0, :] == 0).to(torch.int32)  # the model hands over an additive mask
        sizes = self.layer[0].attention.self
        attend = _Attention(mask, sizes.num_attention_heads, sizes.attention_head_size, self.fuses_attention)
        hidden = hidden.flatten(0, 1).index_select(0, attend.real)
        for layer in self.layer:
            attention, first = layer.attention.self, self.first_token_only and layer is self.layer[-1]
            key, value = _linear(attention.key, hidden), _linear(attention.value, hidden)
            if first:
                hidden = hidden.index_select(0, attend.slots[:, 0])
            context = attend(_linear(attention.query, hidden), key, value, first)
            hidden = _added(layer.attention.output, context, hidden)
            inner = _linear(layer.intermediate.dense, hidden)
            is_fused = self.has_plain_gelu and torch.onnx.is_in_onnx_export()
            inner = _FusedGelu.apply(inner) if is_fused else layer.intermediate.intermediate_act_fn(inner)
            hidden = _added(layer.output, inner, hidden)
        padded = hidden.unsqueeze(1) if self.first_token_only else functional.embedding(attend.slots, hidden)
        return BaseModelOutputWithPastAndCrossAttentions(padded)


def _linear(layer: Any, rows: Tensor) -> Tensor:
    """On a matrix, a linear layer would export as Gemm, which the quantiser leaves alone."""
    return rows @ layer.weight.T + layer.bias if torch.onnx.is_in_onnx_export() else layer(rows)


def _added(block: Any, rows: Tensor, residual: Tensor) -> Tensor:
    return block.LayerNorm(block.dropout(_linear(block.dense, rows)) + residual)


def pack_layers(model: Any, first_token_only: bool) -> None:
    """Speeds up a model of the BERT family in place. Others keep their own layers."""
    absolute = getattr(model.config, "position_embedding_type", "absolute") == "absolute"
    if model.config.model_type in _BERT_FAMILY and absolute:
        model.base_model.encoder = PackedLayers(model, first_token_only)


def prepare_for(module: nn.Module, precision: Precision) -> bool:
    """Chooses the attention for the device that runs this precision. False if there are no packed layers."""
    found = [part for part in module.modules() if isinstance(part, PackedLayers)]
    for layers in found:
        layers.fuses_attention = precision == "fp16"
    return bool(found)
