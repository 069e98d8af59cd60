"""Batch jobs: their cost to live calls, and their memory."""

import contextlib
import csv
import random
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from bench import gigabytes, seconds, serving, show
from support import TACTFUL, eventually

_CALLS, _MEAN_PAUSE = 200, 0.05


@contextlib.contextmanager
def job_running(texts, rows, *arguments):
    """Yields the process, and the folder of its files."""
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "in.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "output"), *((text, text[5:]) for text in texts.chat(rows))])
        command = [TACTFUL, *arguments, f"{folder}/in.csv", "--output", f"{folder}/out.csv"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as job:
            try:
                yield job, Path(folder)
            finally:
                job.kill()


def beside_a_job(texts, _):
    """One text a call, after a random pause, so that a call can arrive at any point of a batch."""
    rng = random.Random(0)

    def waits():
        found = []
        for text in drawn:
            time.sleep(rng.expovariate(1 / _MEAN_PAUSE))
            found.append(1000 * seconds(client.moderate, [text]))
        return {"All": float(np.percentile(found, 95)), "Clean texts": float(np.percentile(found[::2], 95))}

    with serving() as (server, client):
        drawn = texts.mixed(client, _CALLS, 0.5)
        rows = [{"Beside": "nothing"} | waits()]
        for name in ("score", "toxicity"):
            with job_running(texts, 200_000, name, "--server", server.address) as (job, folder):
                eventually(
                    lambda: any(file.read_bytes().count(b"\n") > 1 for file in folder.glob(".*.journal"))
                )
                rows.append({"Beside": f"a `{name}` job"} | waits())
                assert job.poll() is None, "the job ended early"
    show("Moderate's p95 in milliseconds, on texts of which half are toxic", rows)


def job_memory(texts, options):
    """The method copies its input, which leaves the job's own machinery."""
    rows = []
    for count in (options.job_rows // 10, options.job_rows):
        with job_running(texts, count, "rewrite", "--method", "duplicate") as (job, _):
            while job.poll() is None:
                with contextlib.suppress(OSError, IndexError, psutil.Error):  # it has just ended
                    peak = gigabytes(job.pid)
                time.sleep(0.1)
            assert job.returncode == 0
        rows.append({"Rows": count, "Peak GB": peak})
    show("A job's memory", rows)
