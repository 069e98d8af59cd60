"""Measures Tactful, and its peers beside it. It prints the tables of docs/performance.md.

python tests/benchmarks/run.py [SECTION...] --texts FILE... --python PEERS/bin/python...
"""

import argparse
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from batch import beside_a_job, job_memory
from bench import Texts
from interfaces import cached, commands, growth, interfaces, processes
from products import products
from ratios import ratios
from streams import streams
from stress import footprint, overload, soak

SECTIONS = [ratios, products, interfaces, processes, streams, commands, growth, cached, footprint]
SECTIONS += [overload, soak, beside_a_job, job_memory]


def main():
    sections = {section.__name__: section for section in SECTIONS}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sections", nargs="*", help=f"Of {', '.join(sections)}. Default: all.")
    parser.add_argument("--texts", type=Path, nargs="+", default=[], help="Default: Tactful's own sentences.")
    parser.add_argument("--python", nargs="+", default=[], help="Further environments to look for peers in.")
    parser.add_argument("--only", default="", help="A pattern for the calls to measure.")
    parser.add_argument("--peers", default="", help="A pattern for the peers to run.")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--soak-calls", type=int, default=100_000)
    parser.add_argument("--job-rows", type=int, default=1_000_000)
    parser.add_argument("--chart", type=Path, help="Draws the ratios.")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    options.pythons = [sys.executable, *options.python]
    options.wants, options.wants_peer = (
        re.compile(x, re.IGNORECASE).search for x in (options.only, options.peers)
    )
    texts = Texts(options.texts)
    for name in options.sections or sections:
        sections[name](texts, options)


if __name__ == "__main__":
    main()
