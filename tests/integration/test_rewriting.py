"""Choosing a method through a real server and through the commands."""

import json

import pytest
from support import running, tactful

from tactful import Client
from tactful.errors import InvalidInputError, SetupError

CORPUS = ["The printer is out of paper.", "Поезд сегодня опаздывает.", "I did not enjoy the film."]
RUDE = "This fucking printer is broken again."
CIVIL = "This printer is broken again."


def table(path, *rows):
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rewriting")
    # Enough lines for several blocks of the index.
    corpus = table(
        folder / "clean.txt", *([str(number)] for number in range(140)), *([text] for text in CORPUS)
    )
    (folder / "tactful.toml").write_text(
        f"[methods.retrieve]\ncorpus = '{corpus}'\n"
        "[methods.mine]\nkind = 'delete'\nwords = ['printers']\n"
        "[methods.best]\nof = ['duplicate', 'retrieve', 'mine', 'delete']\n"
    )
    return folder / "tactful.toml"


@pytest.fixture(scope="module")
def client(config):
    with running("--config", config) as server, Client(server.address) as opened:
        yield opened


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("duplicate", RUDE),
        ("delete", CIVIL),
        ("mine", "This fucking is broken again."),
        ("retrieve", CORPUS[0]),
        ("best", CIVIL),
        ("duplicate, retrieve,delete", CIVIL),
    ],
)
def test_a_server_runs_the_method_that_is_named(client, method, expected):
    assert [item.rewrite for item in client.rewrite([RUDE, RUDE], method)] == [expected] * 2


def test_the_default_has_a_name(client):
    assert client.rewrite([RUDE], "default") == client.rewrite([RUDE])


def test_a_caller_cannot_make_a_server_fetch_a_model(client):
    with pytest.raises(SetupError, match=r"add \[methods.condbert\]"):
        client.rewrite([RUDE], "delete,condbert")
    with pytest.raises(InvalidInputError, match="no such method"):
        client.rewrite([RUDE], "openai-community/gpt2")


def test_a_server_does_not_start_without_its_corpus(tmp_path):
    result = tactful(
        "serve",
        "gateway",
        "--port",
        0,
        env={"TACTFUL_METHODS__RETRIEVE__CORPUS": str(tmp_path / "no.txt")},
        timeout=60,
    )
    assert result.returncode and "no.txt: cannot be read" in result.stderr


def test_a_command_loads_only_the_method_that_it_runs(config):
    missing = {"TACTFUL_METHODS__SEQ2SEQ__MODEL": "./no-such-folder"}
    result = tactful(
        "rewrite", "опять этот сраный поезд опоздал", "--method", "retrieve", "--config", config, env=missing
    )
    assert json.loads(result.stdout)["rewrite"] == CORPUS[1]
    assert json.loads(tactful("rewrite", RUDE, "--method", "delete", env=missing).stdout)["rewrite"] == CIVIL


def test_evaluate_gives_a_row_for_each_method(tmp_path):
    pairs = table(
        tmp_path / "pairs.tsv",
        ["toxic", "neutral1", "neutral2"],
        [RUDE, "It broke.", CIVIL],
        [RUDE, CIVIL, ""],
    )
    output = tmp_path / "rewrites.jsonl"
    result = tactful(
        "evaluate", "rewriting", pairs, "--method", "duplicate", "--method", "delete", "--output", output
    )
    header, _, *lines = (
        [cell.strip() for cell in line.split("|")[1:-1]] for line in result.stdout.splitlines()
    )
    copy, delete = (dict(zip(header, line, strict=True)) for line in lines)
    assert (copy["Method"], copy["SIM"], delete["ChrF"]) == ("duplicate", "1.000", "100.0 ± 0.0")
    assert float(delete["J"]) > float(copy["J"])
    assert [json.loads(line)["output"] for line in output.read_text().splitlines()] == [
        RUDE,
        RUDE,
        CIVIL,
        CIVIL,
    ]


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        (["--min-sim", 0.5], [CIVIL, "The printer has broken again."]),
        (["--paraphrases"], ["The printer has broken again."]),
    ],
)
def test_pairs_are_filtered(tmp_path, flags, kept):
    rewrites = [RUDE, CIVIL, "The printer has broken again.", "This soup is very tasty."]
    pairs = table(tmp_path / "pairs.tsv", ["source", "reference"], *([RUDE, text] for text in rewrites))
    result = tactful("train", "filter-pairs", pairs, "--output", tmp_path / "kept.tsv", *flags)
    assert f"Kept {len(kept)} of 4 pairs" in result.stderr
    assert (tmp_path / "kept.tsv").read_text().splitlines() == [
        "source\treference",
        *(f"{RUDE}\t{text}" for text in kept),
    ]
