"""Rewrites the images' locks from pyproject.toml, with the newest releases that it allows. Needs uv."""

import re
import subprocess
import tomllib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
LOCKS = Path(__file__).with_name("locks")
EXTRAS = {
    "gateway": ["gateway", "traces"],
    "cpu": ["serve-cpu", "tables", "traces"],
    "cuda": ["serve-gpu", "tables", "traces"],
    "export": ["serve-cpu", "export"],
}
_HEADER = "# Written by deploy/images/lock.py.\n"
_COMPILE = [
    *("uv", "pip", "compile", "--quiet", "--format", "pylock.toml", "--only-binary", ":all:"),
    *("--python-version", "3.11", "--python-platform", "x86_64-manylinux_2_36"),
]
# PyPI's torch and what it brings for CUDA. The export image takes the CPU build from PyTorch's own index.
_CUDA_TORCH = re.compile(r"torch|triton|nvidia-.*|cuda-.*")

Package = dict[str, Any]


def resolve(*arguments: str, requirements: str = "") -> list[Package]:
    done = subprocess.run(
        [*_COMPILE, *arguments], input=requirements, stdout=subprocess.PIPE, text=True, cwd=ROOT, check=True
    )
    return tomllib.loads(done.stdout)["packages"]


def version(package: Package) -> str:
    return f"{package['name']}=={package['version']}"


def pinned(package: Package) -> str:
    hashes = sorted({wheel["hashes"]["sha256"] for wheel in package["wheels"]})
    return " ".join([version(package), *(f"--hash=sha256:{digest}" for digest in hashes)])


def write(name: str, lines: list[str]) -> None:
    (LOCKS / f"{name}.txt").write_text(_HEADER + "".join(f"{line}\n" for line in lines))


def main() -> None:
    builders = tomllib.loads((ROOT / "pyproject.toml").read_text())["build-system"]["requires"]
    write("wheel", [pinned(package) for package in resolve("-", requirements="\n".join(builders))])
    # Export holds some libraries back. Those versions are the tested ones, so every image gets them.
    shared = "\n".join(map(version, resolve("pyproject.toml", "--extra=cpu")))
    for target, extras in EXTRAS.items():
        flags = [f"--extra={extra}" for extra in extras]
        packages = resolve("pyproject.toml", "--constraints=-", *flags, requirements=shared)
        if target == "export":
            write("torch", [f"{version(item)}+cpu" for item in packages if item["name"] == "torch"])
            packages = [item for item in packages if not _CUDA_TORCH.fullmatch(item["name"])]
        write(target, [pinned(package) for package in packages])


if __name__ == "__main__":
    main()
