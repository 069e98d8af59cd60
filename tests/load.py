"""Callers that keep a server busy while a test does something to it."""

import contextlib
import itertools
import threading
from collections import Counter

from support import eventually

from tactful import TactfulError

_MOST_CALLS = 200_000
_numbers = itertools.count()


def fresh(text):
    """A text that no cache has seen."""
    return f"{text} {next(_numbers)}"


class Load:
    def __init__(self, call):
        self._call = call
        self.ended = threading.Event()
        self._outcomes = []

    @property
    def outcomes(self):
        return Counter(self._outcomes[:])

    def work(self):
        while not self.ended.wait(0.01) and len(self._outcomes) < _MOST_CALLS:
            try:
                self._outcomes.append(self._call())
            except TactfulError as error:
                self._outcomes.append(repr(error))

    def go_on(self, calls=50):
        wanted = len(self._outcomes) + calls
        eventually(lambda: len(self._outcomes) >= wanted)


@contextlib.contextmanager
def under_load(call, callers=6):
    load = Load(call)
    threads = [threading.Thread(target=load.work) for _ in range(callers)]
    for thread in threads:
        thread.start()
    try:
        load.go_on()
        yield load
        load.go_on()
    finally:
        load.ended.set()
        for thread in threads:
            thread.join()
