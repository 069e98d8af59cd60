import pytest

from tactful_services.detox.editing import apply_edits
from tactful_services.detox.glossary import wordings
from tactful_services.detox.stumps import breaks_grammar
from tactful_services.text.words import split_words


@pytest.mark.parametrize(
    ("phrase", "best"),
    [
        ("дебилам", "людям"),
        ("сучку", "женщину"),
        ("спиздили", "украли"),
        ("хуйней", "ерундой"),
        ("какого хрена", "почему"),
        ("a total idiot", "unwise"),
    ],
)
def test_a_wording_takes_the_form_of_the_word_it_replaces(phrase, best):
    assert wordings(phrase)[0] == best


def test_civil_words_have_no_wording():
    assert not any(map(wordings, ["class", "рубля", "a total stranger", "хрен"]))


@pytest.mark.parametrize(
    ("before", "old", "new", "after", "broken"),
    [
        ("the", "scum", "", "is", True),
        ("the", "stupid", "", "law", False),
        ("this", "nonsense", "things", ".", True),
        ("над", "дебилом", "", "!", True),
        (",", "дебил", "", "?", False),
    ],
)
def test_stumps(before, old, new, after, broken):
    assert breaks_grammar(before, [old], new.split(), after) is broken


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("Где, X, мой заказ?", "Где мой заказ?"),
        ("Ты, X, который всё сломал, молчи.", "Ты, который всё сломал, молчи."),
        ("Сделал как просили, X, но опять ошибка.", "Сделал как просили, но опять ошибка."),
        ("Listen, X, it works.", "Listen, it works."),
    ],
)
def test_a_deleted_aside_takes_its_own_commas_along(text, mended):
    words = split_words(text)
    assert apply_edits(text, words, {[word.of(text) for word in words].index("X"): ""}) == mended
