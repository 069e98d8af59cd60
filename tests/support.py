"""Starting real Tactful processes, and finding the public data."""

import contextlib
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from tactful_services.runtime.config import SERVICES

ROOT = Path(__file__).parents[1]
TACTFUL = str(Path(sys.executable).with_name("tactful"))
DATA = Path(os.environ.get("TACTFUL_TEST_DATA", ROOT.parent / "shared" / "data"))
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not here")
_FIRST_START_SECONDS = 1200


def tactful(*arguments, env=None, **options):
    command = [TACTFUL, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}), **options)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return found


def metric(address, name):
    """The sum of the samples whose line starts with `name`."""
    lines = httpx.get(f"http://{address}/metrics").text.splitlines()
    return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(name))


@dataclass
class Server:
    process: subprocess.Popen
    log_file: Path

    @property
    def log(self):
        return self.log_file.read_text(encoding="utf-8")

    def _announced(self, pattern):
        deadline = time.monotonic() + _FIRST_START_SECONDS
        while not (found := re.search(pattern, self.log)):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log
            time.sleep(0.02)
        return found[1]

    @property
    def address(self):
        """Waits until the server is serving."""
        return self._announced(r'Serving \w+ on ([^\s"]+)["\n]')

    @property
    def url(self):
        """Of the HTTP side. Waits until the server is serving."""
        assert self.address
        return self._announced(r'are at (https?://[^\s"]+)["\n]')


@contextlib.contextmanager
def running(*arguments, port=0, env=None, program=(TACTFUL,)):
    with tempfile.TemporaryDirectory() as folder, (log_file := Path(folder, "log")).open("w") as log:
        command = [*program, "serve", *map(str, arguments), "--port", str(port)]
        if "--http-port" not in arguments and not any(name in arguments[:1] for name in SERVICES):
            command += ["--http-port", "0"]
        process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | (env or {}))
        try:
            yield Server(process, log_file)
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


@contextlib.contextmanager
def six_processes(*gateway_arguments, env=None):
    with contextlib.ExitStack() as stack:
        servers = {name: stack.enter_context(running(name, env=env)) for name in SERVICES}
        addresses = {f"TACTFUL_{name.upper()}__ADDRESS": server.address for name, server in servers.items()}
        yield servers | {
            "gateway": stack.enter_context(running("gateway", *gateway_arguments, env=addresses))
        }
