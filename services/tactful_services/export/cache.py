"""The export cache. An entry is built under a lock, beside its place, and renamed in when whole."""

import functools
import hashlib
import importlib.util
import json
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import get_args

import xxhash
from filelock import FileLock

from tactful.errors import MissingExtraError, SetupError
from tactful_services.export.spec import LanguageGraph, Manifest, Source, digest, local_revision
from tactful_services.runtime.config import Precision

# Raise it when a change alters what an export holds.
EXPORT_VERSION = 2
ERROR_FILE = "error.txt"
_DIGESTS_FILE = "digests.json"

logger = logging.getLogger(__name__)


def entry_name(title: str, *identity: object) -> str:
    return f"{title}-{digest(repr((EXPORT_VERSION, *identity)).encode())}"


def is_whole(entry: Path) -> bool:
    try:
        digests = json.loads((entry / _DIGESTS_FILE).read_text())
        return all(_digest_of(entry / name) == value for name, value in digests.items())
    except (OSError, ValueError):
        return False


def _digest_of(file: Path) -> str:
    status = file.stat()
    return _digest_of_version(file, status.st_ino, status.st_size, status.st_ctime_ns)


@functools.cache  # five models share the largest file
def _digest_of_version(file: Path, *_: int) -> str:
    with file.open("rb") as handle:
        return hashlib.file_digest(handle, xxhash.xxh3_64).hexdigest()


def ensure(entry: Path, build: Callable[[Path], None], usable: Callable[[Path], bool] = is_whole) -> Path:
    """Returns the entry, calling `build` on an empty folder if need be. A warm cache may be read-only."""
    if usable(entry):
        return entry
    if entry.exists():
        logger.warning("%s in the model cache is damaged, or lacks a part; it must be exported again", entry)
    try:
        entry.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(entry.with_name(entry.name + ".lock")):
            if not usable(entry):
                _replace(entry, build)
    except OSError as error:
        raise SetupError(
            f"{entry.name} is not exported yet, and the cache cannot be written to: {error}"
        ) from error
    return entry


def _replace(entry: Path, build: Callable[[Path], None]) -> None:
    for stale in [entry, *entry.parent.glob(f"{entry.name}.partial-*")]:
        shutil.rmtree(stale, ignore_errors=True)
    # The exporter of a killed process may still be writing, so each process has a folder of its own.
    partial = entry.with_name(f"{entry.name}.partial-{os.getpid()}")
    partial.mkdir()
    try:
        build(partial)
        digests = {file.name: _digest_of(file) for file in partial.iterdir()}
        (partial / _DIGESTS_FILE).write_text(json.dumps(digests))
        for file in partial.iterdir():
            with file.open("rb+") as handle:
                os.fsync(handle.fileno())
        partial.rename(entry)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def exported(source: Source, precision: Precision, cache_dir: Path) -> Path:
    """The folder with the source's ONNX graph. Only the first call needs torch and the network."""
    identity = local_revision(source.location) or (source.location, source.revision)
    title = source.kind if source.kind in get_args(LanguageGraph) else source.service
    depth = f"-{source.layers}" if source.layers else ""
    entry = cache_dir.expanduser() / entry_name(f"{title}{depth}-{precision}", identity)

    def usable(folder: Path) -> bool:
        return is_whole(folder) and is_whole(folder.parent / Manifest.read(folder).tokens)

    return ensure(entry, lambda folder: _export(source, precision, folder), usable)


def _export(source: Source, precision: Precision, folder: Path) -> None:
    """Runs in a process of its own, so that this one never imports torch and gets the memory back."""
    if importlib.util.find_spec("optimum") is None:
        raise MissingExtraError("export", f"{source.name} is not in the cache {folder.parent}; exporting it")
    logger.info("Preparing %s in %s. This happens once.", source.name, precision)
    command = [sys.executable, "-P", "-m", "tactful_services.export", json.dumps(asdict(source))]
    status = subprocess.run([*command, precision, folder], stdin=subprocess.DEVNULL, stdout=2).returncode
    if status:
        report = folder / ERROR_FILE
        cause = report.read_text() if report.exists() else f"the exporter ended with status {status}"
        raise SetupError(f"cannot export {source.name}: {cause}")
