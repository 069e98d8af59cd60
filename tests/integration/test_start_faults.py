"""A damaged cache, a full disk and a bad config, as the real command meets them."""

import resource
import shutil

import pytest
from support import tactful

from tactful_services.export.cache import exported
from tactful_services.export.spec import Manifest, Source
from tactful_services.runtime.config import load_config


@pytest.fixture
def cache(server, tmp_path):
    """A cache with a copy of the toxicity model, which is the quickest to export."""
    assert server.address  # it is exported by now
    config = load_config()
    entry = exported(Source.configured("toxicity", config), "int8", config.cache_dir)
    tokens = Manifest.read(entry).tokens
    (tmp_path / tokens).symlink_to(entry.parent / tokens)
    return shutil.copytree(entry, tmp_path / entry.name)


def judge(cache, **options):
    return tactful("toxicity", "you idiot", env={"TACTFUL_CACHE_DIR": str(cache.parent)}, **options)


def test_damaged_weights_are_never_used_even_when_the_disk_is_too_full_to_mend_them(cache):
    weights = bytearray((cache / "model.data").read_bytes())
    weights[len(weights) // 2] ^= 1
    (cache / "model.data").write_bytes(weights)

    full = judge(cache, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)))
    assert (full.returncode, full.stdout) == (1, "")
    assert "is damaged" in full.stderr
    assert "cannot export tactful/toxicity-default" in full.stderr and "File too large" in full.stderr
    assert "Traceback" not in full.stderr
    assert not [path for path in cache.parent.glob("toxicity-*") if path.is_dir()]

    assert '"verdict": "toxic"' in judge(cache).stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("port = = 1", "line 1"),
        ("[toxicty]", "toxicty"),
        ("hang_seconds = -1", "hang_seconds"),
        ('[toxicity]\nmodel = "./gone"', "there is no folder"),
    ],
)
def test_a_server_with_a_bad_config_ends_with_one_line(tmp_path, content, cause):
    (file := tmp_path / "tactful.toml").write_text(content)
    ended = tactful("serve", "--port", 0, "--config", file, timeout=60)
    (line,) = ended.stderr.splitlines()
    assert ended.returncode == 1 and cause in line
