"""Finished chunks' results, kept beside the output until it is whole, so that a killed job can resume.

The first line says what the job was. Each later one holds a chunk's results, with a digest of the texts that
they are for. A resumed job reads its input again and writes a fresh output, taking results from here for as
long as the digests agree. So no row can be lost or doubled, in any format, even if the input has changed.
"""

import contextlib
import hashlib
import json
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import portalocker

from tactful.errors import InvalidInputError, SetupError
from tactful_gateway.cli.tables.writing import hidden_beside

VERSION = 1

logger = logging.getLogger(__name__)


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]


class Journal:
    """With no file, it remembers nothing."""

    def __init__(self, output: Path | None = None, file: IO[bytes] | None = None) -> None:
        self.holds_results = bool(file and file.readline() and file.readline())
        self._output = output
        self._file = file
        self._is_replaying = False

    def begin(self, job: dict[str, Any], restart: bool) -> None:
        if not self._file:
            return
        job = json.loads(json.dumps({"journal version": VERSION, **job}))
        self._file.seek(0)
        if restart or not self.holds_results:
            self._file.truncate(0)
            self.holds_results = False
            self._append(job)
            return
        begun = self._next_line() or {}
        if changed := [name for name in job | begun if job.get(name) != begun.get(name)]:
            name = changed[0]
            raise SetupError(
                f"{self._output} was begun with {name} = {begun.get(name)}, which is now {job.get(name)}. "
                "Go back to that to resume the job, or pass --restart to discard its results."
            )
        logger.info("Resuming %s", self._output)
        self._is_replaying = True

    def recall(self, key: str) -> list[dict[str, Any]] | None:
        """The next chunk's results, if they are for these texts. From the first miss on, nothing is."""
        if not self._file or not self._is_replaying:
            return None
        start = self._file.tell()
        if (entry := self._next_line()) and entry.get("digest") == key:
            return entry["results"]
        if entry:
            logger.warning("The input has changed since %s was begun; the rest is done afresh.", self._output)
        self._file.truncate(start)
        self._is_replaying = False
        return None

    def remember(self, key: str, results: list[dict[str, Any]]) -> None:
        if self._file:
            self._append({"digest": key, "results": results})
            self.holds_results = True

    def _append(self, entry: dict[str, Any]) -> None:
        assert self._file
        # Not synced: a line that a power cut tears is not recalled, and only its work is lost.
        self._file.write(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
        self._file.flush()

    def _next_line(self) -> dict[str, Any] | None:
        assert self._file
        line = self._file.readline()
        with contextlib.suppress(ValueError):
            return json.loads(line) if line.startswith(b"{") and line.endswith(b"\n") else None
        return None


@contextlib.contextmanager
def open_journal(output: Path | None) -> Iterator[Journal]:
    """Keeps other jobs off the output. The file goes when the job ends well, or has done nothing."""
    if output is None:
        yield Journal()
        return
    path = hidden_beside(output, "journal")
    try:
        file = open(path, "ab+", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    except OSError as error:
        raise InvalidInputError(
            f"{output}: cannot be written ({error.strerror}). Check the folder."
        ) from None
    with file:
        try:
            portalocker.lock(file, portalocker.LOCK_EX | portalocker.LOCK_NB)
        except portalocker.AlreadyLocked:
            raise SetupError(f"another job is writing {output}") from None
        file.seek(0)
        journal, ended_well = Journal(output, file), False
        try:
            yield journal
            ended_well = True
        finally:
            if ended_well or not journal.holds_results:
                path.unlink(missing_ok=True)
            else:
                logger.info("The finished rows are kept in %s: the same command resumes the job.", path)
