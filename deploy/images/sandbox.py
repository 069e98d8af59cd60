"""Builds and runs a Dockerfile's stage with bubblewrap. The host's /usr and Python stand in for its base."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from string import Template

ROOT = Path(__file__).parents[2]
_SYSTEM = ["/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64", sys.base_prefix]
# How this host reaches package indexes and the model hub.
_HOST_SETTINGS = re.compile(r"PIP_.*|HF_HUB_.*|HF_ENDPOINT|SSL_CERT_.*|.*_CA_BUNDLE|.*_PROXY", re.IGNORECASE)


def instructions(stage: str) -> list[tuple[str, str]]:
    """The keyword and the rest of each instruction that makes a stage, with those that it inherits."""
    stages: dict[str, list[tuple[str, str]]] = {}
    current: list[tuple[str, str]] = []
    for line in (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "").splitlines():
        keyword, _, rest = line.partition(" ")
        if keyword == "FROM":
            parent, _, name = rest.split()
            current = stages[name] = list(stages.get(parent, []))
        elif keyword.isupper():
            current.append((keyword, rest))
    return stages[stage]


def copy_context(folder: Path) -> None:
    """Relies on the form of our .dockerignore: all is left out, some paths are let in, some names are not."""
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    ignore = shutil.ignore_patterns(*(line[3:] for line in lines if line.startswith("**/")))
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for path in (line[1:] for line in lines if line.startswith("!")):
        if (ROOT / path).is_dir():
            shutil.copytree(ROOT / path, folder / path, ignore=ignore)
        else:
            shutil.copy(ROOT / path, folder / path)


class Image:
    def __init__(self, stage: str, folder: Path) -> None:
        self._folder = folder
        self._root = folder / stage
        self._instructions = instructions(stage)
        self._last = dict(self._instructions)

    @property
    def start_command(self) -> list[str]:
        return json.loads(self._last["CMD"])

    @property
    def health_command(self) -> list[str]:
        return json.loads(self._last["HEALTHCHECK"].partition(" CMD ")[2])

    def build(self, build_args: Mapping[str, str]) -> None:
        """Needs the context, and the stages that this one mounts, to be in the folder already."""
        shutil.rmtree(self._root, ignore_errors=True)
        self._root.mkdir()
        local_wheels = [path for path in os.environ.get("PIP_FIND_LINKS", "").split() if Path(path).is_dir()]
        for keyword, rest, env in self._steps(build_args):
            if keyword == "COPY":
                source, target = rest.split()
                shutil.copytree(self._folder / "context" / source, self._root / target.lstrip("/"))
            elif keyword == "RUN":
                options = ["--bind", str(self._root), "/", *_shared([*_SYSTEM, *local_wheels])]
                while mount := re.match(r"--mount=(\S+)\s+", rest):
                    fields = dict(field.split("=") for field in mount[1].split(","))
                    mounted = self._folder / fields.get("from", "context") / fields["source"].lstrip("/")
                    options += ["--ro-bind", str(mounted), fields["target"]]
                    rest = rest[mount.end() :]
                print(f"{self._root.name}: RUN {rest}", flush=True)
                subprocess.run(_bubblewrap(options, env, ["sh", "-c", rest]), check=True)

    def command(
        self, arguments: Sequence[str], env: Mapping[str, str], entrypoint: bool = True, exports: bool = False
    ) -> list[str]:
        """Runs as the image's user on a read-only root. Only an export may write to /models."""
        *_, (_, _, image_env) = self._steps({})
        volume = self._folder / "models"
        if not volume.exists():  # as Docker makes a new volume
            subprocess.run(["cp", "--archive", self._root / "models", volume], check=True)
        options = ["--ro-bind", str(self._root), "/", *_shared(_SYSTEM)]
        options += ["--bind" if exports else "--ro-bind", str(volume), "/models"]
        user, group = self._last["USER"].split(":")
        as_user = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups", "--no-new-privs"]
        first = json.loads(self._last["ENTRYPOINT"]) if entrypoint else []
        return _bubblewrap(options, image_env | dict(env), [*as_user, *first, *arguments])

    def _steps(self, build_args: Mapping[str, str]) -> Iterator[tuple[str, str, dict[str, str]]]:
        """Each instruction, with the environment that holds from it on."""
        env = {name: value for name, value in os.environ.items() if _HOST_SETTINGS.fullmatch(name)}
        env["PATH"] = f"{sys.base_prefix}/bin:/usr/bin:/bin"
        for keyword, rest in self._instructions:
            if keyword in ("ENV", "ARG"):
                for name, _, value in (item.partition("=") for item in shlex.split(rest)):
                    env[name] = build_args.get(name, Template(value).substitute(env))
            yield keyword, rest, env


def _shared(paths: Sequence[str]) -> list[str]:
    options = []
    for path in paths:
        # Left to itself, bubblewrap would make parent folders that only root can enter.
        options += ["--dir", str(Path(path).parent), "--ro-bind-try", path, path]
    return options


def _bubblewrap(options: Sequence[str], env: Mapping[str, str], command: Sequence[str]) -> list[str]:
    return [
        *("bwrap", "--die-with-parent", "--unshare-pid", *options, "--chdir", "/"),
        *("--dev", "/dev", "--proc", "/proc", "--perms", "1777", "--tmpfs", "/tmp", "--clearenv"),
        *(word for name, value in env.items() for word in ("--setenv", name, value)),
        *command,
    ]
