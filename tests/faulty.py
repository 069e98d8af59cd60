"""`tactful`, with graphs that fail on command: python faulty.py FOLDER serve ...

While FOLDER holds a file named "hang" or "throw", every graph does so. A text with "poison" always throws.
"""

import sys
import time
from pathlib import Path

from tactful_gateway.cli.entry import main
from tactful_services.runtime.session import Session
from tactful_services.toxicity.student import StudentScorer

folder = Path(sys.argv.pop(1))
run_graph, run_words = Session.run_all, StudentScorer.run


def faulty_graph(*arguments, **options):
    while (folder / "hang").exists():
        time.sleep(0.02)
    if (folder / "throw").exists():
        raise RuntimeError("the device has gone")
    return run_graph(*arguments, **options)


def faulty_words(scorer, pieces):
    if any("poison" in piece for piece in pieces):
        raise ValueError(f"cannot read {pieces}")
    return run_words(scorer, pieces)


Session.run_all, StudentScorer.run = faulty_graph, faulty_words
main()
