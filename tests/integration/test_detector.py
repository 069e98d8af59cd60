"""The detector: its verdicts, its recipes on RuATD's format, and a hub model in its place."""

import csv
import json
import random

import pytest
from support import running, tactful

from tactful import Client

ROBERTA = "openai-community/roberta-base-openai-detector"
ASSISTANT = (
    "Remote work has significantly transformed the way organizations operate, offering both opportunities"
    " and challenges. By embracing flexible schedules, companies can foster a sense of autonomy while "
    "enhancing overall productivity. However, it is important to note that effective communication "
    "remains crucial. Ultimately, striking the right balance between collaboration and independence is "
    "essential for long-term success. As the landscape continues to evolve, leaders must remain adaptable"
    " and prioritize employee well-being."
)
CHAT = (
    "so i went round to dave's on sat to get the ladder back and he's not in, course he's not. his mum "
    "says try the pub. anyway took me 2 hrs and it was in MY shed the whole time lol. dont tell him. you "
    "coming thurs or what?"
)
GERMAN = (
    "Die Stadtverwaltung hat gestern beschlossen, die alte Brücke über den Fluss im kommenden Frühjahr zu"
    " sperren, weil Gutachter Risse in zwei Pfeilern gefunden haben. Während der Bauarbeiten fahren "
    "zusätzliche Busse, und Fußgänger können eine Fähre benutzen."
)


def test_verdicts_and_when_there_is_none(client):
    assistant, chat, short, german, blank = client.detect([ASSISTANT, CHAT, ASSISTANT[:60], GERMAN, "** **"])
    assert (assistant.verdict, chat.verdict) == ("machine", "human")
    assert sum(assistant.generators.values()) == pytest.approx(1)
    assert assistant.generator in [*assistant.generators, "unknown"] and chat.generator is None
    assert [(item.verdict, item.reason) for item in (short, german, blank)] == [
        ("undecided", "too_short"),
        ("undecided", "unfamiliar"),
        ("undecided", "too_short"),
    ]


def test_markdown_changes_nothing(client):
    marked = "## " + ASSISTANT.replace("However", "\n\n- **However**").replace("crucial", "*crucial*")
    plain, formatted = client.detect([ASSISTANT, marked])
    assert formatted.machine_probability == pytest.approx(plain.machine_probability, abs=1e-6)


def test_passages_cover_a_long_text_and_show_the_machines_part(client):
    text = f"{CHAT} " * 12 + f"{ASSISTANT} " * 2 + ASSISTANT
    (result,) = client.detect([text])
    assert " ".join(text[item.start : item.end] for item in result.passages) == text
    assert result.passages[0].score < 0.5 < result.passages[-1].score


def test_moderation_reports_authorship_only_when_asked(client):
    ignored, reported = (client.moderate([ASSISTANT], policy)[0] for policy in ("", "curious"))
    assert (ignored.authorship, ignored.action) == (None, "allow")
    assert (reported.authorship, reported.action) == ("machine", "allow")


def ruatd_file(path, seed, count):
    rng = random.Random(seed)
    habits = {
        "Human": "ну вот короче блин",
        "Bot-A": "следует отметить однако",
        "Bot-B": "итак важно подчеркнуть",
    }
    common = "город школа река дом работа утро вечер книга дорога окно".split()
    rows = [
        (number, " ".join(rng.choices(common + habits[author].split(), k=30)), author)
        for number, author in enumerate(rng.choices(list(habits), k=count))
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("Id", "Text", "Class"), *rows])
    return rows


@pytest.mark.parametrize("recipe", ["tfidf", "joined"])
def test_a_recipe_learns_ruatds_format_and_writes_its_submission(server, tmp_path, recipe):
    assert server.address  # LaBSE is fetched by now
    train, test, model, answers = (tmp_path / name for name in ("a.csv", "b.csv", "m.safetensors", "c.csv"))
    ruatd_file(train, 0, 240)
    rows = ruatd_file(test, 1, 12)
    trained = tactful("train", "detector", train, "--recipe", recipe, "--layers", 1, "--output", model)
    assert trained.returncode == 0, trained.stderr
    env = {"TACTFUL_DETECTOR__MODEL": str(model)}
    assert tactful("detect", test, "--submission", "generator", "--output", answers, env=env).returncode == 0
    assert answers.read_text().splitlines() == [
        "Id,Class",
        *(f"{number},{author}" for number, _, author in rows),
    ]


def test_training_needs_both_kinds_of_author(tmp_path):
    (file := tmp_path / "people.csv").write_text("Id,Text,Class\n1,привет всем,H\n", encoding="utf-8")
    result = tactful("train", "detector", file, "--output", tmp_path / "m.safetensors")
    assert result.returncode == 2 and "by people and by machines" in result.stderr


def test_evaluate_detector(server, tmp_path):
    rows = [(ASSISTANT, "M"), (CHAT, "H"), (CHAT, "M"), ("a b a b", "H")]
    (file := tmp_path / "labelled.tsv").write_text("text\tclass\n" + "".join(f"{a}\t{b}\n" for a, b in rows))
    report = json.loads(tactful("evaluate", "detector", file, "--server", server.address).stdout)
    assert report["machines_caught"]["value"] == 0.5 and report["people_accused"]["value"] == 0
    assert report["confusion"]["machine"]["human"] == 1
    assert [row["texts"] for row in report["by_length"]] == [1, 2, 1]


def test_a_hub_detector_plugs_in():
    from transformers import pipeline

    expected = pipeline("text-classification", ROBERTA, device="cpu", top_k=None)([ASSISTANT, CHAT])
    with (
        running("detector", "--model", ROBERTA) as service,
        running("gateway", env={"TACTFUL_DETECTOR__ADDRESS": service.address}) as gateway,
        Client(gateway.address) as client,
    ):
        found = [item.machine_probability for item in client.detect([ASSISTANT, CHAT])]
    fake = [next(item["score"] for item in scores if item["label"] == "Fake") for scores in expected]
    assert found == pytest.approx(fake, abs=0.1)
