"""Jobs over files: bad rows, shards, resuming, and the stream under them."""

import asyncio
import contextlib
import json
import subprocess
import time

import pytest
from commands import lines, run, saved
from scripted import scripted
from support import TACTFUL, tactful

from tactful import BatchClient, Client, InvalidInputError, OverloadedError, UnavailableError
from tactful.v1.model_pb2 import DescribeResponse, ModelInfo
from tactful_gateway.batch import Batch
from tactful_gateway.cli import jobs, wiring
from tactful_gateway.cli.journal import open_journal
from tactful_gateway.cli.tables import open_table
from tactful_gateway.gateway import Gateway
from tactful_gateway.services import Services
from tactful_gateway.transport.remote import RemoteService
from tactful_services.runtime import priority
from tactful_services.runtime.server import serving

TEXTS = [
    f"Message {number} is from an idiot." if number % 3 else f"Message {number}." for number in range(40)
]
SOURCE, OUTPUT = "Send the fucking invoice by 5 pm, moron.", "Send the invoice by 5 pm."


def rows_of(path):
    with open_table(path, {"text": ["text"]}) as table:
        return [row.cells for row in table]


@pytest.fixture
def faulty(monkeypatch):
    """Commands run on a toxicity service that fails where it is told to, in chunks of four rows."""
    parts = scripted()
    peer = parts.toxicity
    peer.faults, peer.info = (
        {},
        ModelInfo(service="toxicity", name="stand-in", revision="1", precision="int8"),
    )
    classify = peer.Classify

    async def failing(request):
        for text in request.texts:
            if text in peer.faults:
                raise peer.faults[text]
        return await classify(request)

    async def describe(request):
        return DescribeResponse(models=[peer.info])

    @contextlib.asynccontextmanager
    async def open_services(*_):
        yield Services({"toxicity": peer})

    peer.Classify, peer.Describe = failing, describe
    monkeypatch.setattr(wiring, "open_services", open_services)
    monkeypatch.setattr(jobs, "_CHUNK_ROWS", 4)
    return peer


def interrupted(faulty, source, target):
    faulty.faults = {TEXTS[21]: UnavailableError("down")}
    assert isinstance(run("toxicity", source, "-o", target).error, UnavailableError)
    assert not target.exists()
    faulty.faults, faulty.seen = {}, []


@pytest.mark.parametrize("suffix", ["tsv", "jsonl.gz", "parquet", "xlsx"])
def test_an_outage_stops_a_job_and_only_the_rest_is_done_later(faulty, tmp_path, suffix):
    source, target, whole = (
        saved(tmp_path, "in.txt", *TEXTS),
        tmp_path / f"a.{suffix}",
        tmp_path / f"b.{suffix}",
    )
    interrupted(faulty, source, target)
    assert not run("toxicity", source, "-o", target).error
    assert faulty.seen == ["?", *TEXTS[20:]]
    assert not run("toxicity", source, "-o", whole).error
    assert rows_of(target) == rows_of(whole) and len(rows_of(whole)) == 40
    assert not list(tmp_path.glob(".*"))


def test_a_torn_journal_and_a_changed_input_lose_only_work(faulty, tmp_path):
    source, target = saved(tmp_path, "in.txt", *TEXTS), tmp_path / "out.jsonl"
    interrupted(faulty, source, target)
    (journal,) = tmp_path.glob(".*.journal")
    journal.write_bytes(journal.read_bytes()[:-9])
    interrupted(faulty, source, target)
    changed = [*TEXTS[:9], "you ass", *TEXTS[10:]]
    assert not run("toxicity", "-", "-o", target, input="\n".join(changed)).error
    assert faulty.seen == ["?", *changed[8:]]
    assert [(row["text"], row["flagged"]) for row in rows_of(target)] == [
        (text, "idiot" in text or text == "you ass") for text in changed
    ]


@pytest.mark.parametrize(("field", "value"), [("revision", "2"), ("precision", "fp32"), ("name", "another")])
def test_a_job_does_not_resume_under_other_models(faulty, tmp_path, field, value):
    source, target = saved(tmp_path, "in.txt", *TEXTS), tmp_path / "out.csv"
    interrupted(faulty, source, target)
    setattr(faulty.info, field, value)
    for _ in range(2):  # and the refusal keeps the journal
        assert "the toxicity model = stand-in 1 int8" in str(run("toxicity", source, "-o", target).error)
    assert not run("toxicity", source, "-o", target, "--restart").error
    assert set(TEXTS) <= set(faulty.seen)
    assert json.loads((tmp_path / "out.csv.run.json").read_text())["models"]["toxicity"][field] == value


def test_a_job_does_not_resume_under_another_policy_or_beside_another_job(faulty, tmp_path):
    source, target = saved(tmp_path, "in.txt", *TEXTS), tmp_path / "out.csv"
    interrupted(faulty, source, target)
    config = saved(tmp_path, "t.toml", "[policies.default]", 'action = "mask"')
    assert "settings" in str(run("toxicity", source, "-o", target, "--config", config).error)
    with open_journal(target):
        assert "another job" in str(run("toxicity", source, "-o", target).error)


@pytest.mark.parametrize(
    ("name", "rows", "causes"),
    [
        (
            "in.csv",
            ["id,text", "1,a", "2,secret, more", '3,"secret" b', "4," + "x" * 100_001, "5,boom", "6,z"],
            [
                "line 3: 3 cells",
                "line 4: a quoted cell",
                "line 5: the text has 100,001",
                "line 6: BatchToxicity",
            ],
        ),
        (
            "in.jsonl",
            ['{"text": "a"}', '{"text": "secret', '{"text": ["secret"]}', '{"id": 1}', '{"text": "z"}'],
            ["line 2: bad JSON", 'line 3: "text" is not a string', "line 4: the key"],
        ),
    ],
)
def test_a_bad_row_gets_its_own_error(faulty, tmp_path, caplog, name, rows, causes):
    faulty.faults = {"boom": RuntimeError("secret")}
    outcome = run("toxicity", saved(tmp_path, name, *rows))
    first, *bad, last = map(json.loads, outcome.stdout.splitlines())
    assert isinstance(outcome.error, InvalidInputError) and f"{len(causes)} rows" in str(outcome.error)
    assert [(row["text"], row["verdict"], row["error"]) for row in (first, last)] == [
        ("a", "clean", None),
        ("z", "clean", None),
    ]
    for row, cause in zip(bad, causes, strict=True):
        assert row["error"].startswith(cause) and row["verdict"] is None
    assert "secret" not in caplog.text


def test_a_bad_option_is_one_error(faulty, tmp_path):
    outcome = run(
        "toxicity", saved(tmp_path, "in.txt", *TEXTS), "--policy", "missing", "-o", tmp_path / "o.csv"
    )
    assert "policy" in str(outcome.error) and [file.name for file in tmp_path.iterdir()] == ["in.txt"]


@pytest.mark.parametrize("shards", [3, 50])
def test_shards_end_to_end_are_the_whole(faulty, shards):
    parts = [
        lines("toxicity", "-", "--shard", f"{i}/{shards}", input="\n".join(TEXTS)) for i in range(shards)
    ]
    assert [row["text"] for part in parts for row in part] == TEXTS
    assert max(map(len, parts)) - min(map(len, parts)) == 1
    assert "counts from 0" in str(run("toxicity", "hi", "--shard", f"{shards}/{shards}").error)


def test_toxic_is_a_text_column_in_paradetox_only(faulty, tmp_path):
    assert lines("toxicity", saved(tmp_path, "a.tsv", "toxic\tneutral1", "you ass\tyou"))[0]["flagged"]
    assert "--column" in str(run("toxicity", saved(tmp_path, "b.csv", "comment,toxic", "you ass,1")).error)


def test_a_killed_job_resumes(server, tmp_path):
    texts = [f"Message {number}." for number in range(1500)]
    command = ["toxicity", "-", "-o", tmp_path / "out.csv", "--server", server.address]
    with subprocess.Popen([TACTFUL, *command], stdin=subprocess.PIPE, text=True) as job:
        job.stdin.write("\n".join(texts[:1100]))
        job.stdin.flush()
        while not any(file.read_bytes().count(b"\n") > 2 for file in tmp_path.glob(".*.journal")):
            assert job.poll() is None
            time.sleep(0.02)
        job.kill()
    again = tactful(*command, input="\n".join(texts))
    assert again.returncode == 0 and "Resuming" in again.stderr
    assert [row["text"] for row in rows_of(tmp_path / "out.csv")] == texts
    assert sorted(file.name for file in tmp_path.iterdir()) == ["out.csv", "out.csv.run.json"]


def test_score_takes_published_files_and_a_systems_outputs(server, client, tmp_path):
    table = saved(tmp_path, "dev.tsv", "toxic_comment\tneutral_comment1", f"{SOURCE}\t{OUTPUT}", "NA\t")
    outputs, at = saved(tmp_path, "system.txt", OUTPUT, "007", ""), ["--server", server.address]
    found = lines("score", table, outputs, "--raw", "--record", tmp_path / "run.json", *at)
    expected = client.score([SOURCE, "NA"], [OUTPUT, "007"], [OUTPUT, ""], raw=True)
    assert [(row["output"], row["quality"], row["raw_j"]) for row in found] == [
        (output, item.quality, item.raw_j) for output, item in zip([OUTPUT, "007"], expected, strict=True)
    ]
    record = json.loads((tmp_path / "run.json").read_text())
    assert set(record["models"]) == {"toxicity", "embedding", "fluency", "fluency/quality"}
    assert "1.5 cos - 0.5" in record["formula"]
    assert lines("score", table, *at)[0]["quality"] == client.score([SOURCE], [OUTPUT])[0].quality
    for count in (1, 3):
        error = run("score", table, saved(tmp_path, "other.txt", *["a"] * count), *at).error
        assert "has 2 rows" in str(error) and f"other.txt has {count}" in str(error)


async def test_the_stream_gives_what_single_calls_do_and_outlives_a_failure(server, client):
    expected = (
        client.moderate(TEXTS),
        client.score(TEXTS, TEXTS[::-1]),
    )  # live, so the stream's calls are split
    async with BatchClient(server.address) as batch:
        with pytest.raises(InvalidInputError, match="policy"):
            await batch.toxicity(["hello"], policy="missing")
        assert tuple(await asyncio.gather(batch.moderate(TEXTS), batch.score(TEXTS, TEXTS[::-1]))) == expected


async def test_the_stream_waits_for_a_full_queue_and_fails_on_an_outage():
    parts = scripted()
    async with (
        serving({"batch": Batch(parts.gateway, parts.config)}, parts.config, 0) as port,
        BatchClient(f"127.0.0.1:{port}") as batch,
    ):
        parts.toxicity.error = OverloadedError("full")
        asyncio.get_running_loop().call_later(0.1, setattr, parts.toxicity, "error", None)
        assert (await batch.toxicity(["you ass"]))[0].flagged
        parts.detox.error = UnavailableError("down")
        with pytest.raises(UnavailableError, match="suggestions"):
            await batch.moderate(["Fix the printer now, idiot"])


async def test_priority_crosses_to_a_remote_service():
    parts, marks = scripted(), []

    class Service:
        async def Classify(self, request, context):
            marks.append(priority.is_batch.get())
            return await parts.toxicity.Classify(request)

    async with serving({"toxicity": Service()}, parts.config, 0) as port:
        remote = RemoteService("toxicity", f"127.0.0.1:{port}", parts.config)
        gateway = Gateway(Services({"toxicity": remote}), parts.config)
        async with serving(
            {"gateway": gateway, "batch": Batch(gateway, parts.config)}, parts.config, 0
        ) as outer:
            async with BatchClient(f"127.0.0.1:{outer}") as batch:
                await batch.toxicity(["a"])
            for is_batch in (False, True):
                with Client(f"127.0.0.1:{outer}", batch=is_batch) as client:
                    await asyncio.to_thread(client.toxicity, ["a"])
        await remote.close()
    assert marks == [True, False, True]
