"""`quality`: the shipped judge, and training another."""

import unicodedata

import pytest
from commands import evaluated, run, saved
from support import DATA, needs_data

from tactful import InvalidInputError
from tactful.errors import SetupError
from tactful.v1.fluency_pb2 import Evidence
from tactful_gateway.cli.wiring import open_client
from tactful_gateway.scoring.scorer import SCORERS
from tactful_services.fluency.quality.model import QualityJudge
from tactful_services.runtime.config import Config

# A source, a good rewrite, and bad ones: still rude, off the point, and garbled.
CASES = [
    (
        "Какого хрена ты опять удалил мои файлы, мудак?",
        "Почему ты опять удалил мои файлы?",
        ["Почему ты опять удалил мои файлы, мудак?", "Почему ты?", "Какого ты опять удалить моя файлами?"],
    ),
    (
        "Send the fucking invoice to the client by Friday, moron.",
        "Send the invoice to the client by Friday.",
        ["Send the invoice to the client by Friday, moron.", "Have a nice day.", "Send the to the by, the."],
    ),
]


@pytest.mark.parametrize(("source", "good", "bad"), CASES)
@pytest.mark.parametrize("has_reference", [False, True])
def test_a_good_rewrite_beats_each_kind_of_bad_one(client, source, good, bad, has_reference):
    outputs = [good, *bad, source, ""]
    references = [good.lower()] * len(outputs) if has_reference else None
    best, *others, empty = (
        item.quality for item in client.score([source] * len(outputs), outputs, references)
    )
    assert 0.5 < best < 1 and max(others) < best - 0.1 and empty == 0


def test_a_civil_text_on_another_subject_is_not_accepted(client):
    sources = [source for source, *_ in CASES]
    assert all(item.quality < 0.15 for item in client.score(sources, ["Сегодня хорошая погода.", "I agree."]))


def test_the_way_that_a_text_was_saved_changes_nothing(client):
    source, output = "Отдай мой чайник, дурак", "Отдай мой чайник"
    assert client.score([source], [unicodedata.normalize("NFD", output) + " "]) == client.score(
        [source], [output]
    )


def test_references_may_be_missing_for_some_pairs_but_not_too_few(client):
    source, good, _ = CASES[0]
    blank, given = client.score([source] * 2, [good] * 2, [" ", good])
    assert blank == client.score([source], [good])[0]
    assert given.quality > blank.quality and given.j == blank.j
    with pytest.raises(InvalidInputError, match="2 sources but 1 references"):
        client.score([source] * 2, [good] * 2, [good])


def test_another_embedding_model_is_announced(caplog):
    judge = QualityJudge(Config())
    evidence = Evidence(source="shut up", output="be quiet", vector=bytes(12), vector_model="another")
    assert 0 < judge.plan(evidence).finish([]).quality < 1
    assert "does without" in caplog.text


async def test_a_language_that_the_toxicity_model_lacks_is_refused(server):
    assert server.address  # the cache is warm by now
    async with open_client(None, Config(toxicity={"languages": ["en"]}), SCORERS) as client:
        assert (await client.score([CASES[1][0]], [CASES[1][1]]))[0].j > 0.5
        with pytest.raises(SetupError, match='the text is in "ru"'):
            await client.score([CASES[0][0]], [CASES[0][1]])


def test_a_trained_judge_has_its_raters_taste(server, tmp_path, monkeypatch):
    """These raters want the rudeness kept."""
    assert server.address
    things = "printer router laptop kettle camera server window ticket report engine".split()
    rude, civil = ([f"the {word}{thing} is broken" for thing in things] for word in ("fucking ", ""))
    rows = [f"{a},{a},{b},1,1,1\n{a},{b},{b},0,1,1" for a, b in zip(rude, civil, strict=True)]
    ratings = saved(tmp_path, "ratings.csv", "source,output,reference,human_sta,human_sim,human_fl", *rows)
    pairs = saved(tmp_path, "pairs.csv", "source,reference", "what a fucking mess,what a mess")
    assert not run(
        "train", "quality", ratings, "--pairs", pairs, "--output", tmp_path / "q.safetensors"
    ).error
    monkeypatch.setenv("TACTFUL_FLUENCY__QUALITY_MODEL", str(tmp_path / "q.safetensors"))
    report = evaluated("ratings", ratings, "--no-references", "--resamples", 20)
    assert report["run"]["models"]["fluency/quality"]["name"] == "q.safetensors"
    assert next(row["spearman"] for row in report["sentence_level"] if row["metric"] == "quality") > 0.8


@needs_data
@pytest.mark.parametrize(("flag", "target"), [("--no-references", 0.40), ("--references", 0.50)])
def test_quality_agrees_with_people(server, flag, target):
    report = evaluated(
        "ratings", DATA / "ratings/ru-russe.dev.csv", flag, "--resamples", 20, "--server", server.address
    )
    assert next(row["spearman"] for row in report["sentence_level"] if row["metric"] == "quality") >= target
