"""A language model with what training adds to it: adapters or new weights, and learned input vectors."""

from collections.abc import Callable
from typing import Any, Literal, Self

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForMaskedLM, AutoModelForSeq2SeqLM
from transformers.pytorch_utils import Conv1D

from tactful.errors import SetupError
from tactful_services.export.adapters import add_adapters
from tactful_services.export.checkpoints import Checkpoint

Architecture = Literal["masked", "causal", "seq2seq"]
Tuning = Literal["adapters", "all", "none"]

_KINDS = {
    "masked": (AutoModelForMaskedLM, "masked"),
    "causal": (AutoModelForCausalLM, "causal"),
    "seq2seq": (AutoModelForSeq2SeqLM, "sequence-to-sequence"),
}
_RANK = 16


class Tuned(nn.Module):
    """The token vectors and the output layer never change, so all tunings of a base share one table."""

    def __init__(
        self, checkpoint: Checkpoint, architecture: Architecture, tuning: Tuning, vectors: int
    ) -> None:
        super().__init__()
        auto_class, title = _KINDS[architecture]
        if (
            type(AutoConfig.from_pretrained(checkpoint.folder, trust_remote_code=False))
            not in auto_class._model_mapping
        ):
            raise SetupError(f"the checkpoint is not a {title} language model")
        self.base: Any = checkpoint.model(auto_class).requires_grad_(tuning == "all")
        table, head = self.base.get_input_embeddings(), self.base.get_output_embeddings()
        table.requires_grad_(False)
        head.requires_grad_(False)
        _use_linear_layers(self.base)
        if tuning == "adapters":
            add_adapters(self.base, _RANK, skip=head)
        self.vectors = nn.Parameter(torch.zeros(vectors, table.embedding_dim))

    def train(self, mode: bool = True) -> Self:
        """Dropout stays off: it is slow on a CPU, and runs this short do not overfit."""
        return super().train(False)

    def predict_only(self, select: Callable[[Tensor], Tensor]) -> None:
        """Spares the output layer, the largest product, the positions that nobody reads."""
        self.base.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: select(inputs[0]))


def _use_linear_layers(model: Any) -> None:
    """GPT-2's own kind of layer would get neither adapters nor int8."""
    for name, module in list(model.named_modules()):
        if isinstance(module, Conv1D):
            linear = nn.Linear(module.nx, module.nf, device="meta")
            linear.weight = nn.Parameter(module.weight.T.contiguous(), module.weight.requires_grad)
            linear.bias = module.bias
            model.set_submodule(name, linear)
