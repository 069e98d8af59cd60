"""When each worker thread last showed progress. A long batch of many graph runs is not a hang."""

import threading
import time

_last: dict[int, float] = {}


def beat() -> None:
    _last[threading.get_ident()] = time.monotonic()


def rest() -> None:
    _last.pop(threading.get_ident(), None)


def silent_seconds(thread: threading.Thread) -> float:
    now = time.monotonic()
    return now - _last.get(thread.ident or 0, now)
