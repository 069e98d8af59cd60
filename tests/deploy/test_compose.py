"""The compose files, as far as their client and promtool can judge without an engine."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml
from deploy.manifests import DEPLOY, needs, output

from tactful_gateway.cli.wiring import SERVICE_PORTS
from tactful_services.runtime.config import SERVICES, load_config

pytestmark = needs("docker-compose")
KEYS = {"USERS_KEY": "u" * 16, "GATEWAY_KEY": "g" * 16}


def command(*files):
    return ["docker-compose", *(f"--file={DEPLOY / 'compose' / name}" for name in files), "config"]


def project(*overrides):
    return json.loads(output(*command("compose.yaml", *overrides), "--format=json", env=os.environ | KEYS))


@pytest.mark.parametrize("missing", KEYS)
def test_a_missing_key_is_named(missing):
    env = os.environ | KEYS | {missing: ""}
    done = subprocess.run(command("compose.yaml"), env=env, capture_output=True, text=True)
    assert done.returncode and missing in done.stderr


def test_the_settings_load_and_wire_the_gateway_to_each_service():
    compose = project()

    def settings(service):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in compose["services"][service]["environment"].items():
                patch.setenv(name, value)
            return load_config(Path(compose["configs"]["tactful"]["file"]))

    gateway = settings("gateway")
    assert gateway.api_keys["users"].key.get_secret_value() == KEYS["USERS_KEY"]
    for name in SERVICES:
        assert compose["services"][name]["command"] == ["serve", name]
        assert gateway.service(name).address == f"dns:///{name}:{SERVICE_PORTS[name]}"
        assert [item.key for item in settings(name).api_keys.values()] == [gateway.client.api_key]


def test_the_gpu_override_moves_the_five_models_and_their_export():
    services = project("compose.gpu.yaml")["services"]
    for name, service in services.items():
        assert (service.get("build", {}).get("target") == "cuda") == (name in SERVICES)
        assert ("nvidia" in json.dumps(service.get("deploy"))) == (name in SERVICES)
        assert service["read_only"]
    assert services["export"]["command"] == ["export", "--device", "cuda"]


@needs("promtool")
def test_prometheus_gets_a_sound_config_and_alerts_that_pass_their_tests(tmp_path):
    compose = project()
    prometheus = compose["services"]["prometheus"]

    def local(text):
        return text.replace("/tmp/", f"{tmp_path}/").replace("/etc/prometheus/", f"{tmp_path}/etc/")

    (tmp_path / "etc").mkdir()
    for config in prometheus["configs"]:
        source = Path(compose["configs"][config["source"]]["file"])
        Path(local(config["target"])).write_text(local(source.read_text()))
    (script,) = prometheus["command"]
    output(*prometheus["entrypoint"], local(script.partition("exec prometheus")[0]))

    assert "rules found" in output("promtool", "check", "config", tmp_path / "etc/prometheus.yaml")
    rules = yaml.safe_load((tmp_path / "alerts.yaml").read_text())
    assert rules == yaml.safe_load((tmp_path / "etc/alerts.yaml").read_text())["spec"]

    cases = Path(__file__).with_name("alert_cases.yaml").read_text()
    (tmp_path / "cases.yaml").write_text(cases)
    assert "SUCCESS" in output("promtool", "test", "rules", tmp_path / "cases.yaml")
    checks = [check for case in yaml.safe_load(cases)["tests"] for check in case.get("alert_rule_test", [])]
    alerts = {rule["alert"] for rule in rules["groups"][0]["rules"] if "alert" in rule}
    assert {check["alertname"] for check in checks if check.get("exp_alerts")} == alerts
