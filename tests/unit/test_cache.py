import errno
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tactful.errors import SetupError
from tactful_services.export import cache
from tactful_services.export.spec import Source
from tactful_services.runtime import weights


def build(folder):
    (folder / "model").write_text("whole")


def test_concurrent_first_starts_build_once(tmp_path):
    builds = []

    def slow(folder):
        builds.append(folder)
        time.sleep(0.1)
        build(folder)

    with ThreadPoolExecutor(4) as pool:
        entries = list(pool.map(lambda _: cache.ensure(tmp_path / "entry", slow), range(4)))
    assert len(builds) == 1
    assert [(entry / "model").read_text() for entry in entries] == ["whole"] * 4


def test_a_full_disk_is_named_and_leaves_nothing(tmp_path):
    def failing(folder):
        (folder / "model").write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(SetupError, match="No space left"):
        cache.ensure(tmp_path / "entry", failing)
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == []


def test_what_a_killed_start_left_is_cleared(tmp_path):
    (tmp_path / "entry.partial-1").mkdir()
    cache.ensure(tmp_path / "entry", build)
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["entry"]


def test_a_cut_file_is_built_again(tmp_path):
    entry = cache.ensure(tmp_path / "entry", build)
    (entry / "model").write_text("who")
    assert (cache.ensure(entry, build) / "model").read_text() == "whole"


def saved(tmp_path):
    path = tmp_path / "mine.safetensors"
    weights.TaskWeights("fluency", "adapted", "base", None, ["a"], {}, {"w": np.ones(2)}).save(path)
    return path


def test_a_model_for_another_service_is_refused(tmp_path):
    with pytest.raises(SetupError, match="is a fluency model, not a detox model"):
        Source.named("detox", str(saved(tmp_path))).trained_weights()


def test_a_model_from_a_later_release_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(weights, "FORMAT_VERSION", weights.FORMAT_VERSION + 1)
        path = saved(tmp_path)
    with pytest.raises(SetupError, match="needs a newer Tactful"):
        weights.TaskWeights.load(path)
