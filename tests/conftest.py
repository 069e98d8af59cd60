"""Real servers for the whole suite. The first run downloads and exports the models."""

import pytest
from support import running

from tactful import Client

POLICIES = """
[policies.strict]
thresholds = { toxicity = 0.2 }
action = "block"

[policies.family]
deny = ["turnip head", "редиск*"]
action = "mask"

[policies.pirates]
allow = ["moron"]
unsupported = "allow"

[policies.curious]
machine_text = "report"

[policies.threats_only]
thresholds = { toxicity = 1, threat = 0.5 }
action = "block"
"""


@pytest.fixture(scope="session")
def config_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "tactful.toml"
    path.write_text(POLICIES, encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def server(config_file):
    """`tactful serve`: everything in one process."""
    with running("--config", config_file) as started:
        yield started


@pytest.fixture(scope="session")
def client(server):
    with Client(server.address) as opened:
        yield opened
