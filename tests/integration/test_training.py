"""Small real training runs: the recipe writes a model that serves, and a stopped run resumes."""

import itertools
import json

import pytest
import torch
from support import tactful

from tactful.errors import SetupError
from tactful_services.training import loop

THINGS = ["report", "build", "patch", "design", "plan", "review", "answer", "draft", "test", "release"]
FRAMES = ["this {} is {}", "your {} looks {} to me", "what a {1} {0} that was", "i think the {} is {} now"]


def test_a_platform_teaches_its_own_slang(server, tmp_path):
    assert server.address  # LaBSE is fetched by now
    file, model = tmp_path / "ours.csv", tmp_path / "ours.safetensors"
    verdicts = {"glorpy": 1, "snarfed": 1, "fine": 0, "ready": 0, "late": 0}
    rows = itertools.product(FRAMES, THINGS, verdicts)
    file.write_text("Text,Toxic\n" + "".join(f"{frame.format(a, b)},{verdicts[b]}\n" for frame, a, b in rows))
    trained = tactful("train", "toxicity", file, "--output", model, "--no-written", "--epochs", 60)
    assert trained.returncode == 0, trained.stderr

    result = tactful(
        "toxicity", "that idea is glorpy", "that idea is fine", env={"TACTFUL_TOXICITY__MODEL": str(model)}
    )
    slang, plain = map(json.loads, result.stdout.splitlines())
    assert slang["flagged"] and not plain["flagged"]
    assert "threat" in slang["not_assessed"] and not slang["labels"]


def fitted(checkpoint, stop_at=None, identity="data"):
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Dropout(0.2), torch.nn.Linear(4, 1))
    inputs, batches = torch.arange(80.0).view(20, 4).sin(), [[index] for index in range(20)]

    def loss(batch):
        if batch == [stop_at]:
            raise KeyboardInterrupt
        return (model(inputs[batch]).float() - 1).square().mean()

    loop.fit(model, batches, loss, 0.1, checkpoint, identity)
    return model[1].weight.tolist()


def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", 0)
    checkpoint = tmp_path / "checkpoint"
    with pytest.raises(KeyboardInterrupt):
        fitted(checkpoint, stop_at=11)
    with pytest.raises(SetupError, match="other data"):
        fitted(checkpoint, identity="other data")
    assert fitted(checkpoint, stop_at=5) == fitted(tmp_path / "unbroken")
    assert not checkpoint.exists()
