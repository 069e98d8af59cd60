import pytest

from tactful.errors import SetupError
from tactful_services.runtime.config import load_config
from tactful_services.runtime.workers import available_cores


def write(tmp_path, content):
    path = tmp_path / "tactful.toml"
    path.write_text(content, encoding="utf-8")
    return path


def test_flags_win_over_the_environment_which_wins_over_the_file(tmp_path, monkeypatch):
    file = write(tmp_path, 'port = 1\nthreads = 1\nbatch_tokens = 1\n[toxicity]\nlabel = "bad"\nmodel = "a"')
    monkeypatch.setenv("TACTFUL_PORT", "2")
    monkeypatch.setenv("TACTFUL_THREADS", "2")
    monkeypatch.setenv("TACTFUL_TOXICITY__REVISION", "v2")
    config = load_config(file, port=3, threads=None, toxicity={"model": "b"})
    assert (config.port, config.threads, config.batch_tokens) == (3, 2, 1)
    assert (config.toxicity.model, config.toxicity.revision, config.toxicity.label) == ("b", "v2", "bad")


def test_it_listens_on_loopback_by_default():
    assert load_config().host == "127.0.0.1"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("prot = 1", "prot: Extra inputs"),
        ('device = "tpu"', "device: Input should be 'cpu' or 'cuda'"),
        ("[policies.a]\nthresholds = { insult = 2 }", "policies.a.thresholds.insult"),
        ("[policies.a]\nthresholds = { insults = 0.5 }", "policies.a.thresholds.insults"),
        ("port = ", "cannot read the config file"),
    ],
)
def test_a_bad_config_names_its_fault(tmp_path, content, cause):
    with pytest.raises(SetupError, match=cause):
        load_config(write(tmp_path, content))


def test_a_threshold_for_one_label_keeps_the_main_one(tmp_path):
    config = load_config(write(tmp_path, "[policies.a]\nthresholds = { threat = 0.2 }"))
    assert config.policies["a"].thresholds == {"toxicity": 0.5, "threat": 0.2}


def test_a_container_quota_limits_the_threads(tmp_path):
    assert available_cores(write(tmp_path, "50000 100000")) == 1
    assert available_cores(write(tmp_path, "max 100000")) == available_cores(tmp_path / "absent")
