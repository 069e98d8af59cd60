import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tactful_gateway.moderation.facts import keeps_facts, says_something
from tactful_services.detox.editing import apply_edits
from tactful_services.text.alignment import changes
from tactful_services.text.offsets import Offsets
from tactful_services.text.sentences import split_sentences
from tactful_services.text.words import split_words


@pytest.mark.parametrize(
    "sentences",
    [
        ["Привет!", "как дела?..", "норм"],
        ["Dr. Lee paid 3.50 on example.com, i.e. too much.", '"Stop!"', "Fine."],
        ["1. Скачайте архив.", "2. Запустите его"],
    ],
)
def test_sentences(sentences):
    text = (" " if not sentences[0][0].isdigit() else "\n").join(sentences)
    assert [span.of(text) for span in split_sentences(text)] == sentences


@settings(derandomize=True, deadline=None)
@given(st.text(st.sampled_from('aя .!?\n\t1"') | st.characters(codec="utf-8")))
def test_sentences_lose_nothing_but_white_space(text):
    assert "".join("".join(span.of(text) for span in split_sentences(text)).split()) == "".join(text.split())


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_utf16_offsets_are_what_a_browser_counts(head, tail):
    assert Offsets(head + tail).utf16(len(head)) == len(head.encode("utf-16-le")) // 2


def test_literals_and_masked_words_are_one_unit():
    text = "@ann don't open https://a.io/x_y, f**k, by 18:30 👨‍👩‍👧"
    units = ["@ann", "don't", "open", "https://a.io/x_y", ",", "f**k", ",", "by", "18:30", "👨‍👩‍👧"]
    assert [span.of(text) for span in split_words(text)] == units


@pytest.mark.parametrize(
    ("text", "edits", "expected"),
    [
        ("Send the fucking invoice, moron.", {"fucking": "", "moron": ""}, "Send the invoice."),
        ("Idiot, read the docs", {"Idiot": ""}, "Read the docs"),
        ("не трогай, блять, файл", {"блять": ""}, "не трогай, файл"),
        ("Пиздец! Опять дождь.", {"Пиздец": ""}, "Опять дождь."),
        ("Пиздец! Опять дождь.", {"Пиздец": "ужас"}, "Ужас! Опять дождь."),
        ("WHAT A SHIT DAY", {"SHIT": "bad"}, "WHAT A BAD DAY"),
        ("one damn\n  two (crap) three", {"damn": "", "crap": ""}, "one\n  two three"),
        ("damn https://a.io/x", {"damn": ""}, "https://a.io/x"),
        ("Moron.", {"Moron": ""}, ""),
    ],
)
def test_edits_leave_no_stray_marks(text, edits, expected):
    words = split_words(text)
    by_index = {index: edits[word.of(text)] for index, word in enumerate(words) if word.of(text) in edits}
    assert apply_edits(text, words, by_index) == expected


def test_alignment_follows_the_closest_rewrite():
    source = "This shit is damn slow!"
    found = changes(source, ["It takes too long.", "this thing is slow"])
    assert [([word.of(source) for word in words], into) for words, into in found] == [
        (["shit"], ["thing"]),
        (["damn"], []),
    ]


@pytest.mark.parametrize(
    ("rewrite", "kept"),
    [
        ("don't pay @bob 50", True),
        ("pay @bob 50", False),
        ("don't pay @bob 5", False),
        ("don't pay 50", False),
    ],
)
def test_facts(rewrite, kept):
    assert keeps_facts("don't fucking pay @bob 50", rewrite) is kept


def test_a_stump_says_nothing():
    assert not any(map(says_something, ["", "You are a.", "ну ты и", "!"]))
    assert says_something("Close the door.")
