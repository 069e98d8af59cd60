"""The evaluations that need no model, through their commands."""

import json
import random
import re

import numpy as np
import pytest
import sacrebleu
from commands import evaluated, run, saved
from scipy import stats
from support import DATA, needs_data

from tactful import InvalidInputError
from tactful_gateway.cli.word_vectors import word_cosine
from tactful_gateway.evaluation import invariance, overlap
from tactful_gateway.evaluation.metric import Metric, geometric_mean

THINGS = "printer router laptop kettle camera server window ticket report engine button folder".split()
SOURCES = [f"the damn {thing} is broken again" for thing in THINGS]
CIVIL = [text.replace("damn ", "") for text in SOURCES]


def values(report, metric):
    (row,) = (row for row in report["metrics"] if row["metric"] == metric)
    return {system: item["value"] for system, item in row.items() if system != "metric"}


def test_chrf_and_bleu_are_sacrebleus_with_any_number_of_references():
    outputs, references = ["кот сидит на старом окне", "it is raining in town", "no reference"], [
        ["кот лежит на старом окне", "на окне сидит кот"], ["it is raining in the town"], [],
    ]  # fmt: skip
    streams = [[references[0][0], references[1][0]], [references[0][1], None]]
    chrf = overlap.chrf(outputs, references)
    assert chrf.value() == sacrebleu.corpus_chrf(outputs[:2], streams).score
    assert overlap.bleu(outputs, references).value() == sacrebleu.corpus_bleu(outputs[:2], streams).score
    assert chrf.by_row()[0] == sacrebleu.sentence_chrf(outputs[0], references[0]).score
    assert np.isnan(chrf.by_row()[2])


def test_rouge_word_overlap_and_gm():
    assert overlap.best_rouge_l(["Кот ест рыбу"], [["пёс", "кот ест свежую рыбу"]]).value() == pytest.approx(
        6 / 7
    )
    assert overlap.word_overlap("Кот ест рыбу!", "кот ест мясо") == 0.5
    sta, perplexity = Metric.mean_of([1, 0]), Metric.mean_of([40, None])
    assert geometric_mean(sta, Metric.mean_of([0.54, 0.74]), perplexity).value() == pytest.approx(0.2)
    assert geometric_mean(sta, Metric.mean_of([-0.5, 0.1]), perplexity).value() == 0


def test_cs_from_a_users_vectors(tmp_path):
    vectors = saved(tmp_path, "ru.vec", "3 2", "кот 1 0", "пёс 0 1", "спит 1 1")
    cosine = word_cosine(vectors, ["Кот спит тут", "пёс спит", ""])
    assert (cosine("Кот спит тут", "пёс спит"), cosine("пёс спит", "")) == pytest.approx((0.8, 0))
    with pytest.raises(InvalidInputError, match="only 0%"):
        word_cosine(vectors, ["the cat sleeps"])
    with pytest.raises(InvalidInputError, match="not fastText"):
        word_cosine(saved(tmp_path, "ru.bin", "something else entirely"), ["кот"])


def test_cs_from_a_binary_model_covers_unknown_words(tmp_path):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([text.split() for text in SOURCES], vector_size=8, min_count=1, bucket=100, workers=1)
    save_facebook_model(model, str(tmp_path / "en.bin"))
    cosine = word_cosine(tmp_path / "en.bin", ["printers", "kettle"])
    assert cosine("printers", "kettle") == pytest.approx(model.wv.similarity("printers", "kettle"), abs=1e-5)


@needs_data
def test_the_russe_leaderboards_chrf():
    outputs = (
        f"{name}={DATA}/detox/outputs/ru-russe.dev.{name}.txt" for name in ("rut5", "rut5-first-release")
    )
    report = evaluated("systems", DATA / "detox/ru-russe.dev.tsv", *outputs, "--no-models", "--resamples", 20)
    found = values(report, "russe_chrf")
    assert (found["rut5-first-release"], found["rut5"]) == pytest.approx((0.566621, 0.579040), abs=1e-6)
    assert values(report, "chrf")["Duplicate"] == pytest.approx(69.58, abs=0.005)


def test_a_ranking_and_its_report(tmp_path):
    table = saved(tmp_path, "dev.tsv", "toxic\tneutral1", *map("\t".join, zip(SOURCES, CIVIL, strict=True)))
    outputs = {"good": CIVIL, "twin": CIVIL, "lazy": SOURCES, "$<b>$": ["<script>alert(1)</script>"] * 12}
    files = [f"{name}={saved(tmp_path, f'{i}.txt', *rows)}" for i, (name, rows) in enumerate(outputs.items())]
    command = ["evaluate", "systems", table, *files, "--no-models", "--resamples", 200]
    command += ["--report", tmp_path / "r.html", "--json", tmp_path / "r.json"]
    terminal = run(*command).stdout
    report, page = json.loads((tmp_path / "r.json").read_text()), (tmp_path / "r.html").read_text()
    good, twin, *_, last = report["ranking"]
    assert [row["system"] for row in report["ranking"]] == ["good", "twin", "lazy", "Duplicate", "$<b>$"]
    assert good["p_over_next"] == 1 and twin["p_over_duplicate"] < 0.05
    assert last["chrf"]["low"] < last["chrf"]["value"] < last["chrf"]["high"]
    for sign in ("lazy: 100% of its outputs copy", "repeated for 12 different", "$<b>$ ranks below"):
        assert sign in " ".join(report["warnings"])
    assert not any(line.startswith("good") for line in report["warnings"])
    shown = "{value:.4f} [{low:.4f}, {high:.4f}]".format(**report["metrics"][2]["lazy"])
    assert shown in terminal and shown in page
    assert re.search("<del> ?damn ?</del>", page) and page.count('src="data:image/svg+xml') >= 3
    assert not re.search(r"<script|<b>|https?://", page)
    assert "--overwrite" in str(run(*command).error)


def test_systems_in_one_table_are_compared_on_the_sources_that_all_have(tmp_path):
    rows = [f"{source},{civil},a" for source, civil in zip(SOURCES, CIVIL, strict=True)]
    rows += [f"{source},{source},b" for source in SOURCES[:1:-1]]
    report = evaluated("systems", saved(tmp_path, "all.csv", "source,output,system", *rows), "--no-models")
    assert report["summary"]["rows"] == 10 and "2 of 12 sources are left out" in report["warnings"][-1]
    assert values(report, "word_overlap") == pytest.approx({"a": 5 / 6, "b": 1, "Duplicate": 1})


def test_correlations_at_each_level(tmp_path):
    rng = np.random.default_rng(0)
    parts = rng.integers(0, 3, (48, 3)) / 2
    joint = parts.prod(axis=1)
    own = joint + rng.normal(0, 0.3, 48)
    rows = [
        ";".join([SOURCES[i % 12], CIVIL[i % 12], f"s{i // 12}", *map(str, [*parts[i], own[i]])]).replace(
            ".", ","
        )
        for i in range(48)
    ]
    file = saved(tmp_path, "r.csv", "Source;Output;System;human_sta;human_sim;human_fl;mine", *rows)
    report = evaluated("ratings", file, "--no-models", "--resamples", 20, "--report", tmp_path / "r.html")

    def mine(table, **more):
        wanted = {"metric": "mine", "rating": "human_j", **more}
        return next(row for row in report[table] if wanted.items() <= row.items())

    means = own.reshape(4, 12).mean(axis=1), joint.reshape(4, 12).mean(axis=1)
    for row, data in [
        (mine("sentence_level"), (own, joint)),
        (mine("all_ratings_by_each_system", system="s1"), (own[12:24], joint[12:24])),
        (mine("system_level"), means),
        (mine("ranking_level"), tuple(map(stats.rankdata, means))),
    ]:
        found = [row[name] for name in ("spearman", "spearman_p", "pearson", "pearson_p")]
        assert found == pytest.approx([*stats.spearmanr(*data), *stats.pearsonr(*data)])
    within = [stats.spearmanr(own[i::12], joint[i::12])[0] for i in range(12) if np.ptp(joint[i::12])]
    assert mine("all_ratings_by_source")["mean_spearman"] == pytest.approx(np.mean(within))
    assert report["spearman_by_sentence"][0]["human_j"]["value"] == pytest.approx(
        stats.spearmanr(own, joint)[0]
    )


def test_a_toloka_export(tmp_path):
    answers = {  # two control tasks, then three others
        "ann": ["true", "false", "true", "false", ""],
        "bob": ["TRUE", "false", "true", "true", ""],
        "eve": ["false", "true", "false", "false", "true"],
    }
    rows = [
        f"={task}\t{label}\t{['true', 'false', '', '', ''][task]}\t{worker}\tAPPROVED"
        for worker, labels in answers.items()
        for task, label in enumerate(labels)
        if label
    ]
    header = "INPUT:text\tOUTPUT:toxic\tGOLDEN:toxic\tASSIGNMENT:worker_id\tASSIGNMENT:status"
    file = saved(tmp_path, "pool.tsv", header, *rows, "\t\t\t\t", "=2\tfalse\t\tzed\tREJECTED")
    report = evaluated(
        "crowd", file, "--min-accuracy", 0.7, "--method", "majority", "-o", tmp_path / "out.csv"
    )
    assert report["workers_dropped"] == [{"worker": "eve", "accuracy": 0}]
    assert report["tasks_emptied"] == [{"task": "4"}]
    assert [(row["task"], row["confidence"]) for row in report["for_an_expert"]] == [("3", 0.5), ("4", None)]
    kept = report["agreement"][1]
    assert (kept["cohen_kappa"], kept["krippendorff_alpha"]) == pytest.approx((0.5, 8 / 15))
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "2,'=2,true,1.0,2,false"


def test_dawid_skene_outvotes_careless_workers(tmp_path):
    rng, truth = random.Random(0), [task % 2 for task in range(150)]
    skills = [0.95, 0.95, 0.5, 0.5, 0.5, 0.5, 0.95]
    rows = [
        f"{task},{worker},{label if rng.random() < skill else 1 - label}"
        for task, label in enumerate(truth)
        for worker, skill in enumerate(skills)
    ]
    file = saved(tmp_path, "answers.csv", "task,worker,label", *rows)
    wrong = {
        method: sum(
            int(item["label"]) != truth[int(item["task"])]
            for item in evaluated("crowd", file, "--method", method)["items"]
        )
        for method in ("dawid-skene", "majority")
    }
    assert wrong["dawid-skene"] <= 3 < wrong["majority"]
    assert "control tasks" in str(run("evaluate", "crowd", file, "--min-accuracy", 0.7).error)


@needs_data
def test_alpha_on_real_answers():
    report = evaluated("crowd", DATA / "crowd/ru-hate-speech.csv")
    assert report["agreement"][0]["krippendorff_alpha"] == pytest.approx(0.7688, abs=5e-5)


def test_manual_j_and_three_point_counts(tmp_path):
    header = "item,rater,style,content,fluency,source_fluency,acceptability"
    rows = ["a,1,1,1,1,1,1", "a,2,1,1,1,1,0.5", "b,1,1,1,0.5,0.5,", "c,1,1,1,partly,1,", "d,1,1,0.5,1,1,0"]
    (found,) = evaluated("manual", saved(tmp_path, "m.csv", header, *rows))["systems"]
    assert (found["j"]["value"], found["sim"], found["fl"]) == (0.5, 0.75, 0.75)
    assert (found["perfect"], found["good"], found["acceptability"]) == (1, 3, 0.375)
    assert 'line 2: "style" must be' in str(
        run("evaluate", "manual", saved(tmp_path, "b.csv", header, "a,1,4,1,1")).error
    )


def test_manual_j_from_aggregated_labels(tmp_path):
    labels = {
        "style": ["false", "true", "false"],
        "content": ["true"] * 3,
        "fluency": ["fluent", "fluent", ""],
    }
    files = [
        saved(tmp_path, f"{name}.csv", "task,label", *(f"{task},{label}" for task, label in enumerate(own)))
        for name, own in labels.items()
    ]
    report = evaluated("manual", *files, "--style-means", "toxic")
    assert report["systems"][0]["j"]["value"] == 0.5 and "1 of 3" in report["warnings"][0]


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [(100, 101, "none"), (140, 141, "classifier"), (100, 140, "transformation"), (140, 180, "both")],
)
def test_the_cause_of_a_shift(before, after, cause):
    truth, *predicted = (["M"] * count + ["F"] * (200 - count) for count in (100, before, after))
    findings = invariance.compare(truth, *predicted, 0.05)
    _, shift, paired = findings.tables["shifts"]
    assert findings.summary["cause"] == cause and shift["towards"] == "M"
    assert shift["kl"] == pytest.approx(0.5 * np.log(100 / after) + 0.5 * np.log(100 / (200 - after)))
    assert paired["chi_squared"] == pytest.approx(after - before)  # McNemar's, with all moves one way


def test_a_translation_gets_a_classifier_for_each_language(tmp_path):
    def labelled(name, good, bad):
        rows = (f"{word} {thing},{label}" for thing in THINGS for word, label in ((good, "+"), (bad, "-")))
        return saved(tmp_path, name, "text,mood", *rows)

    rows = [
        f"{word} {thing},прекрасно,{label}"
        for thing in THINGS
        for word, label in (("fine", "+"), ("awful", "-"))
    ]
    command = [
        "invariance",
        saved(tmp_path, "test.csv", "text,translation,mood", *rows),
        "--property",
        "mood",
    ]
    command += ["--train", labelled("en.csv", "fine", "awful")]
    assert "--transformed-train" in str(run("evaluate", *command).error)
    russian = labelled("ru.csv", "совершенно прекрасно", "просто отвратительно")
    report = evaluated(*command, "--transformed-train", russian, "--report", tmp_path / "r.html")
    assert report["distributions"][0] == {"label": "+", "true": 0.5, "originals": 0.5, "transformed": 1}
    assert (
        report["summary"]["cause"] == "transformation" and report["examples"][0]["source"] == "awful printer"
    )
