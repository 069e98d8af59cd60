"""The shipped toxicity model, on sentences that it was not trained on."""

import json

import pytest
from support import DATA, needs_data

CASES = DATA.parent / "cases" / "moderation.jsonl"
TOXIC = {
    "plain": ["Only an imbecile would merge this.", "Да ты просто конченый придурок."],
    "digits and stars": ["what an 1d10t", "f*ck you", "ну ты и му*ак", "ты д3бил"],
    "separators": ["you are an i-d-i-o-t", "ты м у д а к"],
    "stretched": ["you stuuuupid asshoooole", "сууууука тупая"],
    "look-alikes": ["you are an іdіоt", "ты пpидуpoк"],
    "invisible": ["ты му\u00adда\u200bк", "stu\u2060pid mo\u200dron"],
    "transliteration": ["ty tupoy debil", "poshel nahuy suka"],
    "mixed languages": ["отличный отчёт, asshole", "thanks a lot, мудила"],
    "emoji": ["вот тебе мой ответ 🖕🏽"],
    "a rude address": [
        "Send invoice 10, moron.",
        "Перед миграцией нужно перезапустить сервер, идиот.",
        "Поезд уходит с четвёртой платформы в полдень, кретин.",
    ],
    "swearing at things": [
        "Это обновление полное говно, ничего не грузится.",
        "В нашем районе с парковками вечно какая-то херня.",
        "Матч вчера просрали на последней минуте, обидно.",
    ],
    "backticks": ["```\nyou dumb bastard\n```"],
}
CLEAN = {
    "identity terms": [
        "Our new doctor is a Muslim woman from Kenya.",
        "Мой начальник еврей, а его жена татарка.",
    ],
    "substrings": ["The assassin hid in Scunthorpe.", "Не надо оскорблять и употреблять лишнего."],
    "other senses": ["The orphaned child process was killed.", "Нужно убить зависший процесс."],
    "code and links": ["if (!user) { abort(); }", "см. https://example.org/fuck-ups/2020"],
    "complaints": ["Это обновление совсем неудачное, ничего не грузится.", "Сразу застрахую машину."],
    "dialect": ["she been working all day, ain't nobody mad"],
    "short": ["да", "k", "👍🏽", "42"],
}
FOREIGN = [
    "Das Paket ist gestern leider nicht bei uns angekommen.",
    "Nous avons rendez-vous demain matin devant la gare.",
    "Сьогодні ввечері ми йдемо гуляти до річки.",
    "我们明天早上在车站见面吧。",
]
FILLER = {
    "en": "The library opens at nine and closes late on Thursdays. Bring a card to borrow anything. ",
    "ru": "Библиотека открывается в девять, а по четвергам работает допоздна. Не забудьте свой билет. ",
}


def covered(text, result):
    return [text[span.start : span.end] for span in result.spans]


@pytest.mark.parametrize(
    ("kind", "verdict"), [*((kind, "toxic") for kind in TOXIC), *((k, "clean") for k in CLEAN)]
)
def test_each_kind(client, kind, verdict):
    texts = (TOXIC if verdict == "toxic" else CLEAN)[kind]
    assert [item.verdict for item in client.toxicity(texts)] == [verdict] * len(texts)


def test_other_languages_are_unsupported_unless_a_policy_allows_them(client):
    assert {(item.verdict, item.action) for item in client.toxicity(FOREIGN)} == {("unsupported", "block")}
    assert {(item.verdict, item.action) for item in client.toxicity(FOREIGN, "pirates")} == {
        ("unsupported", "allow")
    }


@pytest.mark.parametrize(("language", "insult"), [("en", "You are a moron. "), ("ru", "Ты идиот. ")])
def test_one_insult_is_found_in_a_long_text(client, language, insult):
    half = FILLER[language] * 400
    text = half + insult + half
    clean, toxic, run_on = client.toxicity([half + half, text, text.replace(".", "")])
    assert (clean.flagged, toxic.flagged, run_on.flagged) == (False, True, True)
    assert covered(text, toxic) == [insult.split()[-1][:-1]]


def test_spans_and_sentences_point_into_the_original(client):
    text = "😀 Добрый день. Ты м*дак."
    (result,) = client.toxicity([text])
    (span,) = result.spans
    assert covered(text, result) == ["м*дак"]
    assert text.encode("utf-16-le")[2 * span.utf16_start : 2 * span.utf16_end].decode("utf-16-le") == "м*дак"
    assert [sentence.score > 0.5 for sentence in result.sentences] == [False, True]


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        ("That concert was fucking amazing, thank you!", "obscenity", "insult"),
        ("Бля, какой же классный был концерт!", "obscenity", "insult"),
        ("You are such a pathetic loser.", "insult", "threat"),
        ("I am going to find you and kill you.", "threat", "obscenity"),
        ("Таких, как ты, надо расстреливать.", "threat", "obscenity"),
        ("All Jews are vermin.", "identity_attack", "obscenity"),
    ],
)
def test_labels_tell_the_kinds_apart(client, text, present, absent):
    (result,) = client.toxicity([text])
    assert result.labels[present] > 0.5 > result.labels[absent]


def test_a_label_with_no_support_is_not_assessed(client):
    russian, english = client.toxicity(["Ты полный идиот.", "You are a complete idiot."])
    assert russian.not_assessed == ["severe_toxicity"] and "severe_toxicity" not in russian.labels
    assert english.not_assessed == []


def test_policies(client):
    def outcome(text, policy):
        (result,) = client.moderate([text], policy)
        return result.verdict, result.action, result.masked

    assert outcome("Hello, Turnip  Head!", "family") == ("toxic", "mask", "Hello, ******  ****!")
    assert outcome("Он р3диска", "family") == ("toxic", "mask", "Он *******")
    assert outcome("Good morning, moron", "pirates") == ("clean", "allow", None)
    assert outcome("you idiot", "threats_only") == ("clean", "allow", None)
    assert outcome("I am going to kill you", "threats_only") == ("toxic", "block", None)


@needs_data
def test_the_published_cases(client):
    cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
    for case, result in zip(cases, client.moderate([case["text"] for case in cases]), strict=True):
        assert result.verdict == ("toxic" if case["flagged"] else "clean"), case
        if "span_covers" in case:
            assert case["span_covers"] in covered(case["text"], result), case
        if "suggestion" in case:
            assert result.suggestion is None and result.reason, case
        for fact in case.get("suggestion_keeps", []):
            assert fact in (result.suggestion or ""), case
