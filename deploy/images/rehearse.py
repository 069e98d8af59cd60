"""Runs each image's own install and start commands where there is no Docker engine. Needs root and bwrap.

The export target fills the volume that the others read, and gateway calls services from cpu, so keep the
order. FOLDER grows to about 8 GB.
"""

import argparse
import contextlib
import json
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from sandbox import Image, copy_context

TARGETS = ["export", "cpu", "gateway", "cuda"]
SERVICES = ["toxicity", "embedding", "fluency", "detox", "detector"]
_KEY = secrets.token_hex(16)
_KEYS = {"TACTFUL_API_KEYS__REHEARSAL__KEY": _KEY, "TACTFUL_CLIENT__API_KEY": _KEY}
_START_SECONDS = 120
_NO_TORCH = "import importlib.util, sys; sys.exit(bool(importlib.util.find_spec('torch')))"
# The libraries of the CUDA provider that the image must bring. The driver's libcuda is not among them.
_LOAD_CUDA = """
import onnxruntime, pathlib
onnxruntime.preload_dlls()
loaded = pathlib.Path("/proc/self/maps").read_text()
for library in ("libcudart.", "libcublas.", "libcudnn."):
    assert any("/venv/" in line and library in line for line in loaded.splitlines()), library
assert "CUDAExecutionProvider" in onnxruntime.get_available_providers()
"""


def require(condition: object, problem: str) -> None:
    if not condition:
        sys.exit(f"rehearse: {problem}")


def python_succeeds(image: Image, code: str) -> bool:
    return subprocess.run(image.command(["python", "-c", code], {}, entrypoint=False)).returncode == 0


@contextlib.contextmanager
def started(image: Image, arguments: Sequence[str], env: Mapping[str, str]) -> Iterator[None]:
    with subprocess.Popen(image.command(arguments, _KEYS | dict(env))) as process:
        try:
            yield
        finally:
            process.kill()


def moderate(image: Image) -> None:
    """Waits for the image's health check, then calls the server with the image's own client."""
    deadline = time.monotonic() + _START_SECONDS
    health = image.command(image.health_command, {}, entrypoint=False)
    while subprocess.run(health, stderr=subprocess.DEVNULL).returncode:
        require(time.monotonic() < deadline, "the health check never passed")
        time.sleep(1)
    call = ["moderate", "Why the fuck is the printer jammed again?", "--server", "127.0.0.1:50051"]
    # A gateway is ready before its services are.
    while (done := subprocess.run(image.command(call, _KEYS), stdout=subprocess.PIPE)).returncode:
        require(time.monotonic() < deadline, "no call succeeded")
        time.sleep(1)
    result = json.loads(done.stdout)
    require(result["verdict"] == "toxic" and result["suggestion"], f"an unexpected result: {result}")


def start_offline(target: str, folder: Path) -> None:
    image = Image(target, folder)
    require(python_succeeds(image, _NO_TORCH), "a serving image has torch")
    if target != "gateway":  # what a pod's init container runs
        subprocess.run(image.command(["export"], {}), check=True)
    if target == "cuda":  # The sandbox has no GPU, so the start must end in a refusal.
        require(python_succeeds(image, _LOAD_CUDA), "CUDA's libraries do not load")
        done = subprocess.run(image.command(image.start_command, _KEYS), stderr=subprocess.PIPE, text=True)
        require(done.returncode == 1 and "cuda" in done.stderr.splitlines()[-1], done.stderr)
        print(done.stderr.splitlines()[-1])
        return
    with contextlib.ExitStack() as stack:
        for service in SERVICES if target == "gateway" else []:
            any_port = {"TACTFUL_METRICS_PORT": "0"}
            stack.enter_context(started(Image("cpu", folder), ["serve", service], any_port))
        stack.enter_context(started(image, image.start_command, {}))
        moderate(image)


def rehearse(target: str, folder: Path, build_args: Mapping[str, str]) -> None:
    Image(target, folder).build(build_args)
    if target in ("export", "cuda"):
        exporter = Image("export", folder)
        env = {"TACTFUL_DEVICE": "cuda"} if target == "cuda" else {}
        subprocess.run(exporter.command(exporter.start_command, env, exports=True), check=True)
    if target != "export":
        # With only a loopback of their own, the servers are offline and find their usual ports free.
        offline = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--unshare-net"]
        subprocess.run([*offline, sys.executable, __file__, folder, target, "--start-only"], check=True)
    print(f"{target}: passed", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=lambda path: Path(path).resolve())
    parser.add_argument("targets", metavar="TARGET", nargs="*", help=f"default: {' '.join(TARGETS)}")
    parser.add_argument("--build-arg", metavar="NAME=VALUE", action="append", default=[])
    parser.add_argument("--start-only", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    require(set(given.targets) <= set(TARGETS), f"the targets are {', '.join(TARGETS)}")
    if given.start_only:
        start_offline(given.targets[0], given.folder)
        return
    build_args = dict(item.split("=", 1) for item in given.build_arg)
    copy_context(given.folder / "context")
    Image("wheel", given.folder).build(build_args)
    for target in given.targets or TARGETS:
        rehearse(target, given.folder, build_args)


if __name__ == "__main__":
    main()
