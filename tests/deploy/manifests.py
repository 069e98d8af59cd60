"""Rendering the Kustomize files, and finding things in the result."""

import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml
from support import ROOT

DEPLOY = ROOT / "deploy"
KUBERNETES = DEPLOY / "kubernetes"
COMPONENT = "app.kubernetes.io/component"
# In the order that docs/deploy.md gives.
COMPONENTS = ("batch", "gpu", "shared-gpu", "monitoring", "keda", "mutual-tls", "traces")
EVERYTHING = ("base", *COMPONENTS)
VARIANTS = [
    *((f"overlays/{folder.name}",) for folder in sorted((KUBERNETES / "overlays").iterdir())),
    ("overlays/cpu", "batch", "monitoring", "keda", "mutual-tls", "traces"),
    ("overlays/gpu", "shared-gpu"),
    EVERYTHING,
]
each_variant = pytest.mark.parametrize("variant", VARIANTS, ids="+".join)


def needs(*tools):
    missing = [tool for tool in tools if not shutil.which(tool)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}, which .ci/run installs")


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build(folder):
    return list(yaml.safe_load_all(output("kustomize", "build", folder)))


@functools.cache
def render(start, *components):
    """A shipped folder as it is or, with components, a user's own overlay on top of it."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve() if components else KUBERNETES / start
        if components:
            shipped = os.path.relpath(KUBERNETES, folder)
            overlay = {
                "resources": [f"{shipped}/{start}"],
                "components": [f"{shipped}/components/{name}" for name in components],
            }
            (folder / "kustomization.yaml").write_text(yaml.safe_dump(overlay))
        return build(folder)


def named(objects, *kinds):
    return {item["metadata"]["name"]: item for item in objects if item["kind"] in kinds}


def pod_templates(objects):
    """By component: gateway, toxicity, export and so on."""
    templates = (item["spec"]["template"] for item in named(objects, "Deployment", "Job").values())
    return {template["metadata"]["labels"][COMPONENT]: template for template in templates}


def selects(labels, template):
    return labels.items() <= template["metadata"]["labels"].items()
