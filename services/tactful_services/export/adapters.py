"""The first layers of a base model with low-rank adapters and a head: what most shipped models are."""

from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

Head = Literal["text", "token"]


class _LowRank(nn.Module):
    def __init__(self, frozen: nn.Linear, rank: int) -> None:
        super().__init__()
        self.frozen = frozen
        self.down = nn.Linear(frozen.in_features, rank, bias=False)
        self.up = nn.Linear(rank, frozen.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, hidden: Tensor) -> Tensor:
        return self.frozen(hidden) + self.up(self.down(hidden))

    @property
    def weight(self) -> Tensor:
        """T5 reads its type."""
        return self.frozen.weight


def add_adapters(base: nn.Module, rank: int, skip: nn.Module | None = None) -> None:
    for name, module in list(base.named_modules()):
        if isinstance(module, nn.Linear) and module is not skip:
            base.set_submodule(name, _LowRank(module, rank))


@torch.no_grad()
def merge_adapters(base: nn.Module) -> None:
    """Folds the adapters into the base weights, so that serving pays nothing for them."""
    for name, module in list(base.named_modules()):
        if isinstance(module, _LowRank):
            module.frozen.weight += module.up.weight @ module.down.weight
            base.set_submodule(name, module.frozen)


class AdaptedEncoder(nn.Module):
    """Gives logits for each token, or for the mean of a text's tokens."""

    def __init__(self, base: Any, head: Head, labels: int, rank: int) -> None:
        super().__init__()
        self.base = base.requires_grad_(False)
        self.base.pooler = None
        self.kind = head
        self.head = nn.Linear(base.config.hidden_size, labels)
        add_adapters(base, rank)

    def forward(self, **inputs: Tensor) -> Tensor:
        hidden = self.base(**inputs).last_hidden_state
        if self.kind == "text":
            mask = inputs["attention_mask"].unsqueeze(-1).to(hidden.dtype)
            # The last element of a running sum, unlike a plain sum, is the same under any padding.
            hidden = (hidden * mask).cumsum(1)[:, -1] / mask.sum(1)
        return self.head(hidden)

    def merge(self) -> None:
        merge_adapters(self.base)


def trained_tensors(model: nn.Module) -> dict[str, np.ndarray]:
    return {
        name: value.detach().half().numpy() for name, value in model.named_parameters() if value.requires_grad
    }


@torch.no_grad()
def load_trained_tensors(model: nn.Module, tensors: dict[str, np.ndarray]) -> None:
    for name, value in model.named_parameters():
        if value.requires_grad:
            value.copy_(torch.from_numpy(tensors[name]))
