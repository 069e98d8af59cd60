"""The one training loop: seeded, and resumable from its checkpoint."""

import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import tqdm

from tactful.errors import SetupError
from tactful_services.export.spec import digest

_CHECKPOINT_SECONDS = 60.0
_WARM_UP = 0.06

logger = logging.getLogger(__name__)


def fit(
    model: nn.Module,
    batches: Sequence[list[int]],
    loss: Callable[[list[int]], Tensor],
    learning_rate: float,
    checkpoint: Path,
    identity: str,
) -> None:
    """`identity` stands for the data and settings: only a run with the same one resumes the checkpoint."""
    identity = digest(repr((identity, batches, learning_rate)).encode())
    trained = {name: value for name, value in model.named_parameters() if value.requires_grad}
    optimizer = torch.optim.AdamW(trained.values(), learning_rate, weight_decay=0.01, fused=True)
    done = 0
    if checkpoint.exists():
        state = torch.load(checkpoint, weights_only=True)
        if state["identity"] != identity:
            raise SetupError(
                f"{checkpoint} is from a run with other data or settings; delete it to start anew"
            )
        model.load_state_dict(state["model"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        torch.set_rng_state(state["random"])
        done = state["done"]
        logger.info("Resuming at step %d of %d", done, len(batches))

    model.train()
    saved_at, mean_loss = time.monotonic(), None
    progress = tqdm(batches[done:], "training", len(batches), initial=done, unit="step", mininterval=2)
    for step, batch in enumerate(progress, start=done + 1):
        share = (step - 0.5) / len(batches)
        optimizer.param_groups[0]["lr"] = learning_rate * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            value = loss(batch)
        value.backward()
        nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        mean_loss = value.item() if mean_loss is None else 0.98 * mean_loss + 0.02 * value.item()
        progress.set_postfix(loss=f"{mean_loss:.3f}", refresh=False)
        if time.monotonic() - saved_at >= _CHECKPOINT_SECONDS:
            partial = checkpoint.with_name(checkpoint.name + ".partial")
            state = {"model": trained, "optimizer": optimizer.state_dict(), "random": torch.get_rng_state()}
            torch.save({**state, "identity": identity, "done": step}, partial)
            partial.replace(checkpoint)
            saved_at = time.monotonic()
    model.eval()
    checkpoint.unlink(missing_ok=True)
