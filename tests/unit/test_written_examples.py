import re

import pytest

from tactful_services.toxicity.written import LANGUAGES, _unmark, written_examples

LABELS = {"insult", "obscenity", "threat", "identity_attack", "severe_toxicity"}


@pytest.fixture(scope="module")
def examples():
    return written_examples()


def test_the_seed_decides_the_texts(examples):
    assert written_examples(0) == examples
    assert written_examples(1) != examples


def test_no_text_appears_twice(examples):
    assert len({example.text for example in examples}) == len(examples)


def test_no_wording_is_both_clean_and_toxic(examples):
    def wordings(toxic):
        return {example.text.lower().rstrip(".!)") for example in examples if bool(example.labels) == toxic}

    assert not wordings(True) & wordings(False)


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_is_balanced_and_has_every_label(examples, language):
    own = [example for example in examples if example.language == language]
    assert len(own) > 9000
    assert 0.35 < sum(not example.labels for example in own) / len(own) < 0.65
    assert {label for example in own for label in example.labels} == LABELS


def test_toxic_texts_and_only_they_are_marked(examples):
    for example in examples:
        assert bool(example.marked) == bool(example.labels), example


def test_marks_cover_whole_words(examples):
    for example in examples:
        for start, end in example.marked:
            words = example.text[start:end]
            assert words and words == words.strip(), example
            assert not (words[0].isalpha() and example.text[:start][-1:].isalpha()), example
            assert not (words[-1].isalpha() and example.text[end : end + 1].isalpha()), example


def test_no_markup_is_left(examples):
    for example in examples:
        assert example.text.strip()
        if example.kind != "code":
            assert not re.search(r"[][{}|]", example.text), example


def test_offsets_count_code_points_without_the_marks():
    assert _unmark("🙂 [[one]], [[two more]]") == ("🙂 one, two more", ((2, 5), (7, 15)))
