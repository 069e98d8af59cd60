import pytest

from tactful_services.detox.glossary import wordings
from tactful_services.detox.stumps import breaks_grammar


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
