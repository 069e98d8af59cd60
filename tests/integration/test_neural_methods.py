"""The neural methods on ONNX Runtime, against transformers and through training, on tiny checkpoints."""

import asyncio
import threading

import pytest
import tiny_models
import torch
from tiny_models import PAIRS, SOURCES
from typer.testing import CliRunner

from tactful.errors import SetupError
from tactful.v1.detox_pb2 import Original, ProposeRequest
from tactful_gateway.cli.app import app
from tactful_services.detox import service
from tactful_services.detox.methods import prompts
from tactful_services.detox.methods.baselines import Duplicate
from tactful_services.detox.methods.generating import token_limit
from tactful_services.detox.methods.passages import Order
from tactful_services.export import cache
from tactful_services.runtime.config import Config
from tactful_services.runtime.method_config import method_named
from tactful_services.runtime.network import Network
from tactful_services.runtime.scheduler import Job, Scheduler

pytestmark = pytest.mark.filterwarnings("ignore")
TOXIC = ["stupid", "idiot", "damn", "crappy", "дурацкий"]


class Workshop:
    def __init__(self, folder):
        self.folder = folder
        self.built = {}

    def checkpoint(self, kind):
        if kind not in self.built:
            self.built[kind] = tiny_models.build(kind, self.folder / kind)
        return str(self.folder / kind)

    def config(self, precision="fp32", **settings):
        return Config(
            cache_dir=self.folder / "cache", precision=precision, threads=1, methods={"it": settings}
        )

    def method(self, **settings):
        return service.load_method("it", self.config(**settings))

    def train(self, recipe, kind, epochs, *flags):
        pairs, output = self.folder / "pairs.tsv", self.folder / f"{recipe}{len(flags)}.safetensors"
        pairs.write_text(
            "".join(f"{a}\t{b}\n" for a, b in [("source", "reference"), *PAIRS]), encoding="utf-8"
        )
        arguments = [recipe, pairs, "--output", output, "--base", self.checkpoint(kind), "--epochs", epochs]
        environment = {"TACTFUL_CACHE_DIR": str(self.folder / "cache")}
        CliRunner(env=environment).invoke(
            app, ["train", "method", *map(str, arguments), *flags], catch_exceptions=False
        )
        return str(output)


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "_export", tiny_models.export_here)
        yield Workshop(tmp_path_factory.mktemp("methods"))
    torch.set_num_threads(threads)


def candidates(model, texts, count=1):
    job = Job(model, [Order(text, count, threading.Event()) for text in texts], list(map(len, texts)))
    scheduler = Scheduler(model, 4096)
    scheduler.add(job)
    while scheduler.step():
        pass
    if job.error:
        raise job.error
    return [list(result.candidates) for result in job.results]


def rewrites(model, texts):
    return [options[0] for options in candidates(model, texts)]


@pytest.mark.parametrize("beams", [1, 4])
@pytest.mark.parametrize("kind", ["t5", "bart", "gpt2", "llama"])
def test_a_batch_gives_what_transformers_gives_for_each_text(workshop, kind, beams):
    is_causal = kind in ("gpt2", "llama")
    method = workshop.method(kind="detoxgpt" if is_causal else "seq2seq", model=workshop.checkpoint(kind))
    model, tokenizer = workshop.built[kind]
    ends = [tokenizer.eos_token_id, *(tokenizer.encode("\n", add_special_tokens=False) if is_causal else [])]
    expected = []
    for text in SOURCES:
        ids = tokenizer(
            prompts.causal_prompt(text, None) if is_causal else text, return_tensors="pt"
        ).input_ids
        limit = token_limit(len(tokenizer.encode(text, add_special_tokens=False)))
        outputs = model.generate(
            ids, attention_mask=torch.ones_like(ids), max_new_tokens=limit, num_beams=beams,
            num_return_sequences=beams, eos_token_id=ends,
        )  # fmt: skip
        texts = tokenizer.batch_decode(outputs[:, ids.shape[1] * is_causal :], skip_special_tokens=True)
        expected.append(list(dict.fromkeys(text.strip() for text in texts)))
    assert len({options[0] for options in expected}) > 2
    assert candidates(method, SOURCES, beams) == expected


def test_sampling_follows_the_seed_and_not_the_neighbours(workshop):
    settings = {"kind": "detoxgpt", "model": workshop.checkpoint("gpt2"), "temperature": 50, "top_k": 3}
    method = workshop.method(**settings, top_p=0.95)
    together = candidates(method, SOURCES, 3)
    assert all(len(options) == 3 for options in together)
    assert together == [candidates(method, [text], 3)[0] for text in SOURCES]
    assert together != candidates(workshop.method(**settings, top_p=0.95, seed=1), SOURCES, 3)
    greedy = workshop.method(kind="detoxgpt", model=settings["model"])
    assert rewrites(workshop.method(**settings, top_p=0.01), SOURCES) == rewrites(greedy, SOURCES)


def test_examples_reach_the_model_and_must_leave_room(workshop):
    settings = {"kind": "detoxgpt", "model": workshop.checkpoint("gpt2")}
    assert rewrites(workshop.method(**settings, examples=PAIRS), SOURCES) != rewrites(
        workshop.method(**settings), SOURCES
    )
    with pytest.raises(SetupError, match="no room"):
        workshop.method(**settings, examples=PAIRS * 30)


@pytest.mark.parametrize(
    ("recipe", "kind", "epochs", "flags"),
    [("seq2seq", "t5", 150, ["--prefix", "Be kind"]), ("detoxgpt", "gpt2", 150, [])],
)
def test_a_tuned_generator_gives_its_pairs_back_in_int8(workshop, recipe, kind, epochs, flags):
    method = workshop.method(
        kind=recipe, model=workshop.train(recipe, kind, epochs, *flags), precision="int8"
    )
    assert rewrites(method, SOURCES) == [rewrite for _, rewrite in PAIRS]
    assert rewrites(method, [f"  {SOURCES[0]}\n\n:)\n{SOURCES[1]}\n", ""]) == [
        f"  {PAIRS[0][1]}\n\n:)\n{PAIRS[1][1]}\n",
        "",
    ]


def test_a_tuned_prompt_steers_the_base_models_own_graph(workshop):
    base = workshop.method(kind="detoxgpt", model=workshop.checkpoint("gpt2"))
    prompt = workshop.train("detoxgpt", "gpt2", 100, "--prompt-tokens", "16")
    graphs = set(workshop.folder.glob("cache/causal-*"))
    tuned = workshop.method(kind="detoxgpt", model=prompt)
    assert set(workshop.folder.glob("cache/causal-*")) == graphs

    def words_right(method):
        found = zip(rewrites(method, SOURCES), PAIRS, strict=True)
        return sum(word in text for text, (_, rewrite) in found for word in rewrite.split() if len(word) > 2)

    assert words_right(tuned) > words_right(base) + 2


def test_condbert_replaces_toxic_words_only_and_in_their_script(workshop):
    method = workshop.method(kind="condbert", model=workshop.checkpoint("bert"), words=TOXIC)
    english, russian, clean = candidates(
        method, ["See www.damn.org, Stupid idiots!", SOURCES[-1], "a key"], 5
    )
    assert clean == ["a key"]
    assert len(english) == len(russian) == 5
    for text in english:
        filling = text.removeprefix("See www.damn.org, ").removesuffix("!")
        assert filling.replace(" ", "").isalpha() and filling.isascii() and filling[0].isupper()
        assert not set(filling.lower().split()) & set(TOXIC)
    assert all(text.startswith("какой ") and text.endswith(" фильм") for text in russian)
    assert not any(letter.isascii() for text in russian for letter in text.replace(" ", ""))


def test_condbert_learns_a_vector_for_each_style(workshop):
    trained = workshop.train("condbert", "bert", 30, "--full")
    method = workshop.method(kind="condbert", model=trained, words=TOXIC)
    assert method._style.any()
    with_style = candidates(method, SOURCES, 8)
    method._style = 0
    assert with_style != candidates(method, SOURCES, 8)


def test_lewis_learns_to_delete_replace_and_insert(workshop, monkeypatch):
    tagger = workshop.train("lewis-tagger", "bert", 150, "--layers", "2")
    filler = workshop.train("lewis-filler", "bert", 200)
    method = workshop.method(kind="lewis", tagger=tagger, model=filler, words=TOXIC, similarity_weight=0)
    assert rewrites(method, SOURCES) == [rewrite for _, rewrite in PAIRS]
    with pytest.raises(SetupError, match="was not written by"):
        workshop.method(kind="lewis", tagger=filler)


def test_a_masked_model_is_served_in_int8(workshop):
    method = workshop.method(
        kind="condbert", model=workshop.checkpoint("bert"), words=TOXIC, precision="int8"
    )
    assert method.info.precision == "int8"
    assert rewrites(method, ["a damn key"])[0] != "a damn key"


def test_a_checkpoint_of_another_kind_is_refused(workshop):
    with pytest.raises(SetupError, match="not a sequence-to-sequence"):
        workshop.method(kind="seq2seq", model=workshop.checkpoint("gpt2"))


@pytest.mark.parametrize("kind", ["detoxgpt", "condbert"])
async def test_a_cancelled_call_stops_the_model_at_the_next_token(workshop, monkeypatch, kind):
    settings = {"model": workshop.checkpoint("gpt2")}
    if kind == "condbert":
        settings = {"model": workshop.checkpoint("bert"), "words": TOXIC}
    monkeypatch.setattr(
        service, "DefaultRewriter", lambda config: Duplicate(method_named("duplicate", {}), config)
    )
    servicer = service.Servicer(workshop.config(kind=kind, **settings))
    servicer.load_for_serving()
    steps, started, cancelled = [], threading.Event(), threading.Event()
    name = "run" if kind == "condbert" else "run_cached"
    run = getattr(Network, name)

    def held(*arguments):
        steps.append(1)
        started.set()
        cancelled.wait(30)
        return run(*arguments)

    monkeypatch.setattr(Network, name, held)
    request = ProposeRequest(originals=[Original(text=text) for text in SOURCES], method="it")
    call = asyncio.ensure_future(servicer.Propose(request))
    await asyncio.to_thread(started.wait, 30)
    call.cancel()
    await asyncio.wait([call])
    cancelled.set()
    assert (await servicer.Propose(ProposeRequest(originals=[Original()], method="it"))).results[
        0
    ].candidates == [""]
    assert len(steps) == 1
    assert len((await servicer.Propose(request)).results) == len(SOURCES)
    assert len(steps) > 2
    servicer.close()
