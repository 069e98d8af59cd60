"""What the benchmarks share: a supply of texts, servers with no result cache, and tables."""

import contextlib
import itertools
import random
import time
from pathlib import Path

import psutil
from support import running
from tabulate import tabulate

from tactful import Client
from tactful_gateway.cli.datasets import read_texts
from tactful_services.text.lexicon import is_russian
from tactful_services.toxicity.written import written_examples

UNCACHED = {"TACTFUL_CACHE_MEGABYTES": "0"}
_LONGEST_MESSAGE = 200


class Texts:
    """Chat messages, shuffled. None is given twice until all have been, and then they come numbered."""

    def __init__(self, files):
        texts = [text for file in files for text in read_texts(file, "utf-8-sig")]
        texts = dict.fromkeys(
            " ".join(text.split()) for text in texts or (x.text for x in written_examples())
        )
        russian, english = [], []
        for text in texts:
            if 0 < len(text) <= _LONGEST_MESSAGE:
                (russian if any(map(is_russian, text.lower().split())) else english).append(text)
        self._supply = {"ru": _endless(russian or english), "en": _endless(english or russian)}
        self._languages = itertools.cycle(self._supply)

    def chat(self, count, language=None):
        """Russian and English in turn, unless `language` is given."""
        return [next(self._supply[language or next(self._languages)]) for _ in range(count)]

    def prose(self, characters, language=None):
        """Messages of one language, joined."""
        language, text = language or next(self._languages), ""
        while len(text) < characters:
            text += next(self._supply[language]).rstrip(".") + ". "
        return text[:characters]

    def mixed(self, client, count, toxic_share, language=None):
        """With this share that Tactful flags, evenly spread. The server must have no result cache."""
        found, wanted = (
            {False: [], True: []},
            [int((i + 1) * toxic_share) > int(i * toxic_share) for i in range(count)],
        )
        while any(len(found[kind]) < wanted.count(kind) for kind in found):
            texts = self.chat(64, language)
            for text, verdict in zip(texts, client.toxicity(texts), strict=True):
                found[verdict.flagged].append(text)
        return [found[kind].pop() for kind in wanted]


def _endless(texts):
    random.Random(0).shuffle(texts)
    return (f"{text} {lap}" if lap else text for lap in itertools.count() for text in texts)


@contextlib.contextmanager
def serving(*arguments, env=UNCACHED):
    with running(*arguments, env=env) as server, Client(server.address) as client:
        yield server, client


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def in_calls(call, texts, size):
    return [call(texts[start : start + size]) for start in range(0, len(texts), size)]


def gigabytes(pid, field="VmHWM"):
    """The peak resident memory of a process and its children, mapped files included."""
    pids = [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
    statuses = (Path(f"/proc/{each}/status").read_text() for each in pids)
    return sum(int(status.split(f"{field}:")[1].split()[0]) for status in statuses) * 1024 / 1e9


def figure(value):
    """Three significant digits."""
    return value if not isinstance(value, float) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def show(title, rows):
    shown = [{name: figure(value) for name, value in row.items()} for row in rows]
    print(f"\n{title}\n\n{tabulate(shown, 'keys', 'github', disable_numparse=True)}", flush=True)
