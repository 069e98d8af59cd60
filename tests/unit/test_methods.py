"""The parts of the rewriting methods that need no network."""

import itertools
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tactful.errors import InvalidInputError, SetupError
from tactful_gateway.rewriting.pairs import rouge_l
from tactful_gateway.rewriting.rewriter import services_for
from tactful_services.detox.methods.baselines import Delete
from tactful_services.detox.methods.passages import Order, PassageMethod
from tactful_services.detox.methods.search import Goal, Sampler, search
from tactful_services.detox.methods.template import Edit, Template
from tactful_services.detox.methods.word_recipes import learn_words, list_words
from tactful_services.runtime import method_config
from tactful_services.runtime.config import load_config
from tactful_services.text.spans import Span


def deleted(text, words=None):
    return Delete(method_config.Delete(kind="delete", words=words), None).run([text])[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Спроси у этих ДУРАКОВ, где ключ", "Спроси у этих, где ключ"),
        ("Fools fool the  rest", "the  rest"),
        ("a fool fools nobody", "a nobody"),
        ("one\nfool two (fool three)", "one\ntwo (three)"),
        ("так,дурак не надо", "так, не надо"),
        ("ask @fool at www.fool.org, it is foolproof", "ask @fool at www.fool.org, it is foolproof"),
        ("fool", ""),
    ],
)
def test_delete_matches_lemmas_and_touches_nothing_else(text, expected):
    assert deleted(text, ["дураки", "Fools"]) == expected


def test_delete_knows_both_languages_out_of_the_box():
    assert deleted("this fucking printer") == "this printer"
    assert deleted("где блядь принтер") == "где принтер"


def test_words_come_from_texts_or_from_a_list(tmp_path):
    things = [f"the {name} is here" for name in ("cat", "dog", "key", "cup", "hat", "pen")] * 9
    learn_words(
        [text.replace("the", "the frogs") for text in things], things, tmp_path / "learned.safetensors"
    )
    list_words(["Cats", " "], tmp_path / "listed.safetensors")
    assert deleted("the frog cat is here", tmp_path / "learned.safetensors") == "the cat is here"
    assert deleted("the frog cat is here", tmp_path / "listed.safetensors") == "the frog is here"
    with pytest.raises(InvalidInputError, match="both toxic and civil"):
        learn_words(things, [], tmp_path / "none.safetensors")


def test_a_template_joins_neighbouring_gaps_and_spaces_insertions():
    spans = [Span(0, 4), Span(5, 7), Span(14, 14), Span(16, 16)]
    template = Template.of("Shut up, read it!", [Edit(span, fill=True) for span in spans])
    assert template.replaced == ["Shut up", "", ""]
    assert template.filled(["please", "about", "now"]) == "Please, read about it now!"
    assert template.filled(["please", "", ""]) == "Please, read it!"


class Shouter(PassageMethod):
    def fits(self, text):
        return len(text) <= 12

    def cost(self, text, candidates):
        return 1

    def run(self, pieces):
        assert all(self.fits(piece.text) and "\n" not in piece.text for piece in pieces)
        return [[piece.text.upper(), piece.text] for piece in pieces]


@settings(derandomize=True, deadline=None)
@given(st.text("aab я.!\n\t", max_size=200))
def test_passages_fit_and_cover_every_word_once(text):
    plan = Shouter().plan(Order(text, 3, threading.Event()))
    assert plan.finish(Shouter().run(plan.pieces)).candidates == list(dict.fromkeys([text.upper(), text]))


def test_a_wide_beam_finds_the_likeliest_sequences():
    table = np.random.default_rng(0).dirichlet(np.ones(3), (3, 3))

    def step(lines):
        return [table[len(line.tokens), line.tokens[-1] if line.tokens else 0] for line in lines]

    def likelihood(tokens):
        return table[0, 0, tokens[0]] * table[1, tokens[0], tokens[1]] * table[2, tokens[1], tokens[2]]

    [found] = search(step, [Goal(3, threading.Event(), beams=9)])
    everything = sorted(itertools.product(range(3), repeat=3), key=likelihood, reverse=True)
    assert [line.tokens for line in found] == everything[:9]


@pytest.mark.parametrize(
    ("temperature", "top_k", "top_p", "shares"),
    [
        (1, 0, 1, [0.1, 0.6, 0.05, 0.25]),
        (1, 0, 0.8, [0, 0.706, 0, 0.294]),
        (0.5, 2, 1, [0, 0.852, 0, 0.148]),
        (50, 3, 0.95, [0.327, 0.339, 0, 0.333]),
    ],
)
def test_sampling_draws_in_the_stated_shares(temperature, top_k, top_p, shares):
    sampler = Sampler(np.random.default_rng(0), temperature, top_k, top_p)
    draws = [sampler.pick(np.array([0.1, 0.6, 0.05, 0.25], np.float32)) for _ in range(3000)]
    assert np.bincount(draws) / len(draws) == pytest.approx(shares, abs=0.025)


@settings(derandomize=True, deadline=None)
@given(*[st.lists(st.sampled_from(["да", "нет", "yes", "no"]), min_size=1, max_size=12)] * 2)
def test_rouge_l_agrees_with_the_usual_table(first, second):
    table = np.zeros((len(first) + 1, len(second) + 1))
    for (i, a), (j, b) in itertools.product(enumerate(first), enumerate(second)):
        table[i + 1, j + 1] = table[i, j] + 1 if a == b else max(table[i, j + 1], table[i + 1, j])
    expected = 2 * table[-1, -1] / (len(first) + len(second))
    assert rouge_l(", ".join(first).upper(), " ".join(second)) == pytest.approx(expected)


def test_the_paper_profile_fills_what_the_user_leaves_open(tmp_path, monkeypatch):
    file = tmp_path / "tactful.toml"
    file.write_text('profile = "paper"\n[methods.detoxgpt]\nmodel = "mine"')
    config = load_config(file)
    assert config.embedding.model == "cointegrated/LaBSE-en-ru"
    assert config.methods["seq2seq"].model == "s-nlp/ruT5-base-detox"
    sampling = config.methods["detoxgpt"]
    assert (sampling.model, sampling.top_k, sampling.top_p, sampling.temperature) == ("mine", 3, 0.95, 50)
    monkeypatch.setenv("TACTFUL_PROFILE", "default")
    assert list(load_config(file).methods) == ["detoxgpt"]


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"mine": {"model": "x"}}, "methods.mine: Input tag 'mine' found using 'kind'"),
        ({"default": {"kind": "delete"}}, "cannot be named"),
        ({"seq2seq": {}}, "model: Field required"),
        ({"detoxgpt": {"top_k": 3}}, "need a temperature"),
        ({"detoxgpt": {"temperature": 1, "beams": 2}}, "either beams or a temperature"),
    ],
)
def test_a_bad_method_section_names_its_fault(methods, cause):
    with pytest.raises(SetupError, match=cause):
        load_config(methods=methods)


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        ("delet", "choose from default, loop, duplicate, delete"),
        ("delete,retrieve", "needs `corpus`"),
        ("delete,", "names of single methods"),
        ("loop", "names of single methods"),
    ],
)
def test_a_bad_choice_of_method_names_its_fault(method, cause):
    with pytest.raises(InvalidInputError, match=cause):
        services_for(method, load_config(methods={"loop": {"kind": "best", "of": ["loop"]}}).methods)
