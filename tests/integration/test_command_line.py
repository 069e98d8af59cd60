"""The commands, as a user runs them."""

import csv
import json

import pytest
from support import tactful

TOXIC, CLEAN = "Send the fucking invoice by 5 pm, moron.", "Спасибо, всё получилось."


def lines(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_texts_are_moderated_in_process_without_a_network(server):
    assert server.address  # the cache is warm by now
    toxic, clean = lines(tactful("moderate", TOXIC, CLEAN, env={"HF_HUB_OFFLINE": "1"}))
    assert (toxic["text"], toxic["verdict"]) == (TOXIC, "toxic")
    assert "invoice by 5 pm" in toxic["suggestion"]
    assert (clean["verdict"], clean["suggestion"]) == ("clean", None)


def test_a_file_keeps_its_rows_and_columns(server, tmp_path):
    source, target = tmp_path / "in.csv", tmp_path / "out.tsv"
    source.write_text(f"ID;Text\r\n007;{TOXIC}\r\n008;\r\n009;{CLEAN}\r\n", encoding="utf-8-sig")
    assert tactful("moderate", source, "--output", target, "--server", server.address).returncode == 0
    rows = list(csv.DictReader(target.read_text(encoding="utf-8").splitlines(), delimiter="\t"))
    assert [(row["ID"], row["flagged"]) for row in rows] == [
        ("007", "true"),
        ("008", "false"),
        ("009", "false"),
    ]

    again = tactful("moderate", source, "--output", target, "--server", server.address)
    assert again.returncode == 2 and "--overwrite" in again.stderr


@pytest.mark.parametrize(
    ("command", "field"),
    [
        ("toxicity", "spans"),
        ("rewrite", "rewrite"),
        ("embed", "embedding"),
        ("detect", "machine_probability"),
    ],
)
def test_each_command_gives_what_the_client_does(server, client, command, field):
    (row,) = lines(tactful(command, "-", "--server", server.address, input=TOXIC))
    expected = getattr(getattr(client, command)([TOXIC])[0], field)
    assert (len(row[field]) == len(expected)) if field == "spans" else row[field] == expected


def test_score_gives_each_pair_and_the_means(server, client):
    output = "Send the invoice by 5 pm."
    result = tactful("score", TOXIC, output, "--server", server.address)
    expected = client.score([TOXIC], [output])[0].j
    assert lines(result)[0]["j"] == expected
    assert f"J {expected:.4f}" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["moderate", "chat.csv"], "chat.csv"),
        (["moderate"], "give a file"),
        (["embed", "hello", "--policy", "strict"], "--policy is for toxicity and moderate"),
        (["serve", "--config", "missing.toml"], "missing.toml"),
        (["serve", "toxicity", "--model", "./nowhere"], "there is no folder"),
        (["serve", "embedding", "--device", "cuda"], "cuda"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(tmp_path, arguments, cause):
    result = tactful(*arguments, cwd=tmp_path, env={"CUDA_VISIBLE_DEVICES": ""}, timeout=300)
    assert result.returncode and cause in result.stderr and "Traceback" not in result.stderr


def test_evaluate_toxicity(server, tmp_path):
    file = tmp_path / "labelled.tsv"
    rows = [f"{TOXIC}\t1\t1", "Ты мудак.\t1\t1", f"{CLEAN}\t0\t", "See you at noon.\t0\t", "you idiot\t0\t"]
    file.write_text("\n".join(["text\ttoxic\tinsult", *rows]), encoding="utf-8")
    (report,) = lines(
        tactful("evaluate", "toxicity", file, "--false-positive-rate", 0.4, "--server", server.address)
    )
    assert report["f1"]["value"] == 0.8
    assert report["clean_flagged"]["value"] == pytest.approx(1 / 3, abs=1e-3)
    assert report["threshold"] < 0.5 and report["recall_at_threshold"]["value"] == 1
    assert list(report["labels"]) == ["insult"]
