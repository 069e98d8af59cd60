"""Kubernetes itself judges the manifests. It lacks the custom resources, which test_manifests.py checks."""

import copy
from collections import Counter

import pytest
import yaml
from deploy.control_plane import TOOLS, control_plane
from deploy.manifests import COMPONENT, KUBERNETES, each_variant, named, needs, pod_templates, render

pytestmark = needs("kustomize", *TOOLS)
STRICTLY = ("--validate=strict", "--warnings-as-errors", "--filename=-")
DRY_RUN = ("create", "--dry-run=server", *STRICTLY)


def built_in(objects):
    groups = {item["apiVersion"]: item["apiVersion"].rpartition("/")[0] for item in objects}
    return [item for item in objects if "." not in groups[item["apiVersion"]].removesuffix(".k8s.io")]


def as_pod(name, template):
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": template["spec"]}


def in_namespace(name, objects):
    moved = copy.deepcopy(objects)
    for item in moved:
        item["metadata"]["name" if item["kind"] == "Namespace" else "namespace"] = name
    return moved


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("control-plane")) as kubectl:
        yield kubectl


@pytest.fixture(scope="module")
def dry_run(kubectl):
    """Offers objects to an empty copy of Tactful's namespace."""
    kubectl("create", *STRICTLY, objects=in_namespace("dry", [named(render("base"), "Namespace")["tactful"]]))
    kubectl.wait_for(lambda: kubectl("get", "serviceaccounts", "--namespace=dry"))

    def offer(objects):
        namespaced = [item for item in objects if item["kind"] != "Namespace"]
        return kubectl.attempt(*DRY_RUN, "--namespace=dry", objects=in_namespace("dry", namespaced))

    return offer


@each_variant
def test_objects_and_their_pods_are_admitted(dry_run, variant):
    objects = render(*variant)
    done = dry_run(built_in(objects) + [as_pod(*item) for item in pod_templates(objects).items()])
    assert done.returncode == 0, done.stderr
    assert "pod/toxicity created" in done.stdout


def test_the_device_plugins_config_is_admitted(dry_run):
    config = yaml.safe_load((KUBERNETES / "components/shared-gpu/time-slicing.yaml").read_text())
    assert "created" in dry_run([config]).stdout


@pytest.mark.parametrize(
    ("change", "complaint"),
    [({"securityContext": {}}, 'violates PodSecurity "restricted'), ({"argz": []}, "unknown field")],
)
def test_a_spoiled_pod_is_refused(dry_run, change, complaint):
    template = copy.deepcopy(pod_templates(render("base"))["gateway"])
    template["spec"]["containers"][0] |= change
    assert complaint in dry_run([as_pod("spoiled", template)]).stderr


def test_an_apply_brings_up_every_pod_and_a_second_changes_nothing(kubectl):
    objects = built_in(render("overlays/cpu", "batch", "monitoring", "mutual-tls", "traces"))
    kubectl("apply", *STRICTLY, objects=objects)
    kubectl("patch", "job", "tactful-batch", '--patch={"spec": {"suspend": false}}')
    # The autoscalers add the second gateway and toxicity pods.
    wanted = Counter([*pod_templates(objects), "gateway", "toxicity"]) + Counter(batch=3)
    kubectl.wait_for(
        lambda: Counter(pod["metadata"]["labels"][COMPONENT] for pod in kubectl.get("pods")) == wanted
    )
    kubectl.wait_for(lambda: all(budget["status"]["expectedPods"] for budget in kubectl.get("pdb")))

    kubectl("apply", *STRICTLY, objects=objects)
    deployments = named(kubectl.get("deployments"), "Deployment")
    assert deployments["tactful-gateway"]["spec"]["replicas"] == 2
    assert len(kubectl.get("replicasets")) == len(deployments)
