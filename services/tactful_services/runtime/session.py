"""An ONNX Runtime session on the device that was asked for, within the process's thread budget."""

import contextlib
import math
import os
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from tactful.errors import SetupError
from tactful_services.runtime import pulse
from tactful_services.runtime.config import Device
from tactful_services.runtime.priority import Interrupted, is_interruptible, traffic

Feeds = Mapping[str, np.ndarray]
_CUDA = "CUDAExecutionProvider"

# Each session has a thread per core, so sessions take turns instead of fighting for the cores.
_all_cores = threading.Lock()


def numbered(name: str, values: Iterable[Any]) -> dict[str, Any]:
    """A list as a graph's inputs."""
    return {f"{name}.{index}": value for index, value in enumerate(values)}


def available_cores(quota_file: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):  # no container, or "max": no quota
        quota, period = map(int, quota_file.read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


def require_device(device: Device) -> None:
    """Fails early, before any download or export, where the build has no CUDA at all."""
    if device == "cuda" and _CUDA not in onnxruntime.get_available_providers():
        raise SetupError('device "cuda" needs onnxruntime-gpu: install the "gpu" extra in place of "cpu"')


class Session:
    def __init__(
        self, graph: Path, device: Device = "cpu", threads: int | None = None, unsigned_weights: bool = False
    ) -> None:
        threads = threads or available_cores()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # no two batches have the same shape
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if unsigned_weights:  # half the speed, so only where signed ones saturate
            options.add_session_config_entry("session.x64quantprecision", "1")
        provider = _CUDA if device == "cuda" else "CPUExecutionProvider"
        try:
            if device == "cuda":
                onnxruntime.preload_dlls()
            self._session = onnxruntime.InferenceSession(graph, options, [provider], enable_fallback=False)
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise SetupError(f"cannot load {graph} on {device}: {error}") from error
        # A failed CUDA load falls back to the CPU with only a log line.
        if self._session.get_providers()[0] != provider:
            raise SetupError(
                'device "cuda" was asked for, but CUDA did not start: check the driver and cuDNN'
            )
        self.device = device
        self._turn = _all_cores if device == "cpu" and threads > 1 else contextlib.nullcontext()

    def run(self, feeds: Feeds) -> np.ndarray:
        return self.run_all(feeds)[0]

    def run_all(self, feeds: Feeds) -> list[np.ndarray]:
        with self._turn:
            pulse.beat()
            if is_interruptible.get():
                return self._run_until_a_live_call(feeds)
            return self._session.run(None, dict(feeds))

    def _run_until_a_live_call(self, feeds: Feeds) -> list[np.ndarray]:
        options = onnxruntime.RunOptions()
        options.log_severity_level = 4
        with traffic.stopped_by(lambda: setattr(options, "terminate", True)):
            try:
                return self._session.run(None, dict(feeds), options)
            except Exception:
                if options.terminate:
                    raise Interrupted from None
                raise
