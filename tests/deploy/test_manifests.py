"""What an API server cannot check: custom resources, and whether the pieces fit each other."""

import importlib
import json
import re
import shutil

import pytest
from deploy.manifests import (
    COMPONENTS,
    EVERYTHING,
    KUBERNETES,
    build,
    each_variant,
    named,
    needs,
    pod_templates,
    render,
    selects,
)
from support import ROOT

from tactful_services.runtime.config import SERVICES, Config

pytestmark = needs("kustomize")
# Models that are generated from each project's CRDs.
SCHEMAS = {
    "cert-manager.io/v1": "cert_manager.v1",
    "keda.sh/v1alpha1": "keda.v1alpha1",
    "monitoring.coreos.com/v1": "prometheus_operator.v1",
}


def test_every_component_is_tested():
    assert {folder.name for folder in (KUBERNETES / "components").iterdir()} == set(COMPONENTS)


@each_variant
def test_everything_is_in_tactfuls_namespace(variant):
    namespaced = (item for item in render(*variant) if item["kind"] != "Namespace")
    assert {item["metadata"].get("namespace") for item in namespaced} == {"tactful"}


def test_the_overlay_in_the_docs_changes_what_it_says(tmp_path):
    (example,) = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/deploy.md").read_text(encoding="utf-8"), re.S)
    shutil.copytree(KUBERNETES, tmp_path, dirs_exist_ok=True)
    (folder := tmp_path / "overlays/mine").mkdir()
    (folder / "kustomization.yaml").write_text(example)
    (folder / "tactful.toml").write_text("threads = 3")
    objects = build(folder)
    for template in pod_templates(objects).values():
        pod = template["spec"]
        containers = pod["containers"] + pod.get("initContainers", [])
        assert all(item["image"].startswith("registry.example.com/") for item in containers)
        (config,) = (volume["configMap"]["name"] for volume in pod["volumes"] if "configMap" in volume)
        assert named(objects, "ConfigMap")[config]["data"] == {"tactful.toml": "threads = 3"}
    assert named(objects, "PersistentVolumeClaim")["tactful-models"]["spec"]["storageClassName"] == "nfs"
    assert named(objects, "HorizontalPodAutoscaler")["tactful-detox"]["spec"]["maxReplicas"] == 20


@pytest.mark.parametrize("version", SCHEMAS)
def test_custom_resources_fit_their_schemas(version):
    models = importlib.import_module(f"cloudcoil.models.{SCHEMAS[version]}")
    objects = [item for item in render(*EVERYTHING) if item["apiVersion"] == version]
    assert objects
    for item in objects:
        getattr(models, item["kind"]).model_validate_json(json.dumps(item), strict=True, extra="forbid")


@each_variant
def test_each_server_has_one_autoscaler_one_budget_and_one_headless_service(variant):
    objects = render(*variant)
    scalers = [item for item in objects if item["kind"] in ("HorizontalPodAutoscaler", "ScaledObject")]
    deployments = named(objects, "Deployment")
    assert sorted(item["spec"]["scaleTargetRef"]["name"] for item in scalers) == sorted(deployments)
    assert len(deployments) == 6
    for name, deployment in deployments.items():
        selector = deployment["spec"]["selector"]["matchLabels"]
        assert sum(selects(selector, template) for template in pod_templates(objects).values()) == 1
        assert named(objects, "PodDisruptionBudget")[name]["spec"]["selector"]["matchLabels"] == selector
        service = named(objects, "Service")[name]["spec"]
        assert (service["selector"], service["clusterIP"]) == (selector, "None")
        for spread in deployment["spec"]["template"]["spec"]["topologySpreadConstraints"]:
            assert spread["labelSelector"]["matchLabels"] == selector


def test_a_pod_has_time_to_drain():
    for deployment in named(render("base"), "Deployment").values():
        pod = deployment["spec"]["template"]["spec"]
        sleep = pod["containers"][0]["lifecycle"]["preStop"]["sleep"]["seconds"]
        assert pod["terminationGracePeriodSeconds"] > sleep + Config.model_fields["shutdown_seconds"].default


def test_keda_watches_each_services_own_queue():
    scalers = named(render(*EVERYTHING), "ScaledObject")
    assert len(scalers) == len(SERVICES)
    for service in SERVICES:
        (trigger,) = scalers[f"tactful-{service}"]["spec"]["triggers"]
        assert f'component="{service}"' in trigger["metadata"]["query"]


@pytest.mark.parametrize(
    ("variant", "resource", "users"),
    [
        (("overlays/cpu",), None, []),
        (("overlays/gpu",), "nvidia.com/gpu", SERVICES),
        (EVERYTHING, "nvidia.com/gpu.shared", [*SERVICES, "batch"]),
    ],
)
def test_only_pods_that_run_models_take_a_gpu(variant, resource, users):
    for name, template in pod_templates(render(*variant)).items():
        (container,) = template["spec"]["containers"]
        devices = container["resources"]["limits"].keys() - {"cpu", "memory"}
        assert devices == ({resource} if name in users else set())
        assert container["image"].startswith("tactful-cuda") == ("tolerations" in template["spec"])
        assert container["image"].startswith("tactful-cuda") == (name in users)


def test_only_the_export_may_write_to_the_models_and_none_to_its_root():
    for name, template in pod_templates(render(*EVERYTHING)).items():
        for container in template["spec"]["containers"] + template["spec"].get("initContainers", []):
            assert container["securityContext"]["readOnlyRootFilesystem"]
            writable = [mount["name"] for mount in container["volumeMounts"] if not mount.get("readOnly")]
            assert ("models" in writable) == (name == "export")
            assert "tmp" in writable


def test_network_policies_let_only_the_gateway_call_the_services():
    objects = render(*EVERYTHING)
    pods = pod_templates(objects)

    def allows(pod, direction, peer):
        policies = [item["spec"] for item in named(objects, "NetworkPolicy").values()]
        own = [policy for policy in policies if selects(policy["podSelector"]["matchLabels"], pods[pod])]
        assert any(direction.title() in policy["policyTypes"] for policy in own)
        return any(
            {"port": 50051} in rule["ports"]
            and selects(end["podSelector"].get("matchLabels", {}), pods[peer])
            for policy in own
            for rule in policy.get(direction, [])
            for end in rule.get("to", rule.get("from", []))
            if "podSelector" in end
        )

    calls = {(a, b) for a in pods for b in pods if allows(a, "egress", b) and allows(b, "ingress", a)}
    assert calls == {("gateway", service) for service in SERVICES}


def test_no_key_is_shipped():
    assert not named(render(*EVERYTHING), "Secret")
    for template in pod_templates(render(*EVERYTHING)).values():
        for item in template["spec"]["containers"][0].get("env", []):
            if "API_KEY" in item["name"]:
                assert item["valueFrom"]["secretKeyRef"].keys() == {"name", "key"}  # so not optional
