"""Compares a graph with the model that it came from, on the machine that runs it."""

from pathlib import Path

import numpy as np

from tactful.errors import SetupError
from tactful_services.runtime.config import Precision
from tactful_services.runtime.session import Feeds, Session

_FILE = "parity.npz"
PROBE_FILE = "saturation.onnx"
PROBE_WIDTH = 64
# Outputs are unit vectors or probabilities. Between unit vectors, 0.14 is a cosine of 0.99.
_MAX_DISTANCE = {"int8": 0.14, "fp16": 0.05, "fp32": 0.002}


class ParityError(SetupError):
    pass


def record(folder: Path, feeds: Feeds, expected: np.ndarray) -> None:
    np.savez(folder / _FILE, allow_pickle=False, expected=expected, **feeds)


def check(session: Session, folder: Path, name: str, precision: Precision) -> None:
    with np.load(folder / _FILE) as recorded:
        feeds = dict(recorded)
    expected = feeds.pop("expected")
    distance = float(np.linalg.norm(session.run(feeds) - expected, axis=-1).max())
    if not distance <= _MAX_DISTANCE[precision]:  # written so that NaN fails
        raise ParityError(
            f"{name} in {precision} is {distance:.3f} away from its source model on this machine, "
            f"past the limit of {_MAX_DISTANCE[precision]}"
        )


def int8_saturates(folder: Path) -> bool:
    """x86 without VNNI adds pairs of 8-bit products in 16 bits, which the largest values overflow."""
    largest = np.full((PROBE_WIDTH, PROBE_WIDTH), 255, np.uint8)
    sums = Session(folder / PROBE_FILE, threads=1).run({"codes": largest})
    return bool((sums != 255 * 127 * PROBE_WIDTH).any())
