import pytest

from tactful_services.text import language
from tactful_services.text.disguises import Reader
from tactful_services.text.vocabulary import Vocabulary

WORDS = (
    "a all at be for go head here i in is it me nice no out safe see the to tomorrow we will you "
    "в все дела завтра знаю и иди как мудак на нахуй не очень привет тебя ты что это я"
)
VOCABULARY = Vocabulary(dict.fromkeys(WORDS.split(), 100), frozenset({"мудак", "нахуй"}))
READER = Reader(VOCABULARY)
GUESSER = language.LanguageGuesser(VOCABULARY)


def guess(text: str) -> str:
    return GUESSER.guess(text, READER.read(text))


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("de", "Ich habe heute leider keine Zeit für dich."),
        ("fr", "Je ne sais pas quoi faire ce soir."),
        ("es", "Mañana vamos a comer con mis abuelos en el pueblo."),
        ("tr", "Bugün hava çok güzel."),
        ("pl", "To jest bardzo dobry pomysł."),
        ("uk", "Я не знаю, що мені робити далі."),
        ("kk", "Бүгін ауа райы өте жақсы."),
        ("bg", "Днес времето е много хубаво и ще излезем навън."),
        ("zh", "你好"),
        ("ja", "こんにちは"),
        ("ar", "مرحبا بكم"),
        ("hi", "आप कैसे हैं"),
        ("ru", "Я очень тебя жду, это всё."),
        ("ru", "idi nahui, mudak"),
        ("en", "we finna head out, y'all be safe"),
        ("en", "We will see you at the 北京 office tomorrow."),
    ],
)
def test_a_clear_language_is_named(code: str, text: str) -> None:
    assert guess(text) == code


@pytest.mark.parametrize("text", ["", "  ", "ага", "ok ty", "404", "🙂", "ಠ_ಠ ¯\\_(ツ)_/¯", "danke"])
def test_too_little_text_has_no_language(text: str) -> None:
    assert guess(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "превед, я ваще ниче не понял, че ты хочеш",
        "Giuseppe Verdi, Antonio Vivaldi",
        "for (idx = 0; idx < len; idx++) { buf[idx] = tmp; }",
        "ｙｏｕ ｗｉｌｌ ｓｅｅ ｍｅ ｔｏｍｏｒｒｏｗ",
    ],
)
def test_slang_names_code_and_disguises_are_not_foreign(text: str) -> None:
    assert guess(text) in ("", "ru", "en")


def test_known_words_need_no_identifier(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delattr(language, "_identifier")
    assert guess("We will see you here tomorrow, Zbigniew.") == "en"
