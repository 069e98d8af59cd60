"""An ONNX Runtime session on the device that was asked for, within the process's thread budget."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from tactful.errors import SetupError
from tactful_services.runtime.config import Device
from tactful_services.runtime.priority import Interrupted, is_interruptible, traffic
from tactful_services.runtime.workers import available_cores, running_worker, shared_cores

Feeds = Mapping[str, np.ndarray]
Held = Any  # a tensor on a session's device
_CUDA = "CUDAExecutionProvider"
_SLOWER_ON_A_CPU = ["SkipLayerNormFusion", "BiasGeluFusion"]

# A session's threads are fixed, so running on one core takes a second copy of the weights.
_LARGEST_COPY_BYTES = 200_000_000


def numbered(name: str, values: Iterable[Any]) -> dict[str, Any]:
    """A list as a graph's inputs."""
    return {f"{name}.{index}": value for index, value in enumerate(values)}


def require_device(device: Device) -> None:
    """Fails early, before any download or export, where the build has no CUDA at all."""
    if device == "cuda" and _CUDA not in onnxruntime.get_available_providers():
        raise SetupError('device "cuda" needs onnxruntime-gpu: install the "gpu" extra in place of "cpu"')


@cache
def _share_one_arena() -> None:
    """Or each session would keep the memory of its own largest batch."""
    kinds = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    onnxruntime.create_and_register_allocator(onnxruntime.OrtMemoryInfo("Cpu", *kinds), None)


def _load(graph: Path, device: Device, unsigned_weights: bool, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # no two batches have the same shape
    options.add_session_config_entry("session.force_spinning_stop", "1")
    _share_one_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    if unsigned_weights:  # half the speed, so only where signed ones saturate
        options.add_session_config_entry("session.x64quantprecision", "1")
    provider, slower = (_CUDA, []) if device == "cuda" else ("CPUExecutionProvider", _SLOWER_ON_A_CPU)
    try:
        if device == "cuda":
            onnxruntime.preload_dlls()
        session = onnxruntime.InferenceSession(
            graph, options, [provider], enable_fallback=False, disabled_optimizers=slower
        )
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise SetupError(f"cannot load {graph} on {device}: {error}") from error
    # A failed CUDA load falls back to the CPU with only a log line.
    if session.get_providers()[0] != provider:
        raise SetupError('device "cuda" was asked for, but CUDA did not start: check the driver and cuDNN')
    return session


class Session:
    def __init__(
        self, graph: Path, device: Device = "cpu", threads: int | None = None, unsigned_weights: bool = False
    ) -> None:
        """With one thread, or on a GPU, it never waits for other sessions."""
        self.device = device
        self._threads = threads or available_cores()
        load = partial(_load, graph, device, unsigned_weights)
        self._on_all_cores = load(self._threads)
        self._outputs = [output.name for output in self._on_all_cores.get_outputs()]
        self._cores = shared_cores(self._threads) if device == "cpu" and self._threads > 1 else None
        size = sum(file.stat().st_size for file in graph.parent.glob(f"{graph.stem}.*"))
        self._on_one_core = load(1) if self._cores and size <= _LARGEST_COPY_BYTES else None

    def run(self, feeds: Feeds) -> np.ndarray:
        return self.run_all(feeds)[0]

    def run_all(self, feeds: Feeds) -> list[np.ndarray]:
        return self._in_turn(lambda session, options: session.run(None, dict(feeds), options))

    def run_on_device(self, feeds: Mapping[str, np.ndarray | Held], fetched: int = 0) -> list[Held]:
        """Leaves the outputs where they were computed, but for the first `fetched`, which have `numpy()`."""

        def run(session: onnxruntime.InferenceSession, options: Any) -> list[Held]:
            binding = session.io_binding()
            for name, value in feeds.items():
                bind = (
                    binding.bind_cpu_input if isinstance(value, np.ndarray) else binding.bind_ortvalue_input
                )
                bind(name, value)
            for index, name in enumerate(self._outputs):
                binding.bind_output(name, "cpu" if index < fetched else self.device)
            session.run_with_iobinding(binding, options)
            return binding.get_outputs()

        return self._in_turn(run)

    def _in_turn(self, run: Callable[[onnxruntime.InferenceSession, Any], Any]) -> Any:
        """`run` takes a session and ONNX Runtime's options."""
        worker, session, cores = running_worker.get(), self._on_all_cores, self._threads
        if worker and self._cores and self._on_one_core and (worker.has_company or not self._cores.are_idle):
            session, cores = self._on_one_core, 1
        with (
            worker.aside() if worker else contextlib.nullcontext(),
            self._cores.taken(cores) if self._cores else contextlib.nullcontext(),
        ):
            return _until_a_live_call(partial(run, session)) if is_interruptible.get() else run(session, None)


def _until_a_live_call(run: Callable[[Any], Any]) -> Any:
    options = onnxruntime.RunOptions()
    options.log_severity_level = 4
    with traffic.stopped_by(lambda: setattr(options, "terminate", True)):
        try:
            return run(options)
        except Exception:
            if options.terminate:
                raise Interrupted from None
            raise
