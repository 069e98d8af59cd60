"""The images' locks keep up with pyproject.toml. deploy/images/lock.py rewrites them."""

import runpy
import tomllib

import pytest
from deploy.manifests import DEPLOY
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
EXTRAS = runpy.run_path(str(DEPLOY / "images/lock.py"))["EXTRAS"]


def locked(name):
    lines = (DEPLOY / f"images/locks/{name}.txt").read_text().splitlines()[1:]
    return dict(line.split()[0].split("==") for line in lines)


def required(extras):
    for extra in extras:
        for requirement in map(Requirement, PYPROJECT["project"]["optional-dependencies"][extra]):
            yield from required(requirement.extras) if requirement.name == "tactful" else [requirement]


@pytest.mark.parametrize("target", EXTRAS)
def test_a_lock_meets_its_extras(target):
    versions = locked(target) | (locked("torch") if target == "export" else {})
    for requirement in [*map(Requirement, PYPROJECT["project"]["dependencies"]), *required(EXTRAS[target])]:
        version = versions.get(canonicalize_name(requirement.name))
        assert version and version in requirement.specifier, f"{requirement}: run deploy/images/lock.py"


@pytest.mark.parametrize("target", EXTRAS)
def test_an_image_carries_nothing_heavy_that_it_does_not_use(target):
    names = locked(target)
    assert "torch" not in names
    assert ("transformers" in names) == (target == "export")
    assert any(name.startswith("nvidia-") for name in names) == (target == "cuda")
    assert any(name.startswith("onnxruntime") for name in names) == (target != "gateway")
