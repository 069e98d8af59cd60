"""Writes the Python stubs beside the protos. With --check, fails if the committed ones differ.

The compiler is old on purpose, and so lives in an environment of its own: stubs load only on a
protobuf at least as new as their compiler, and the client should install beside anything.
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

COMPILER = "grpcio-tools==1.62.3"
ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT.parent / ".tools" / "protoc"


def stubs_in(root: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in (root / "tactful/v1").glob("*_pb2*")}


def compile_into(target: Path) -> None:
    python = ENVIRONMENT / "bin" / "python"
    if not python.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-qq", COMPILER, "setuptools<81"], check=True)
    protos = sorted(str(file.relative_to(ROOT)) for file in ROOT.glob("tactful/v1/*.proto"))
    outputs = [f"--{kind}_out={target}" for kind in ("python", "pyi", "grpc_python")]
    command = [python, "-W", "ignore", "-m", "grpc_tools.protoc", "-I.", *outputs, *protos]
    subprocess.run(command, check=True, cwd=ROOT)


if __name__ == "__main__":
    if "--check" not in sys.argv:
        compile_into(ROOT)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            compile_into(Path(scratch))
            if stubs_in(Path(scratch)) != stubs_in(ROOT):
                sys.exit("The stubs are stale: run python protos/generate.py")
