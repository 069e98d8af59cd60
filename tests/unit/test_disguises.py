import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tactful_services.text.disguises import Reader, Word
from tactful_services.text.vocabulary import Vocabulary, learn_vocabulary

INNOCENT = (
    "a an and are as at be do don't good hello i in is it kill max me my no not of on pen retry so tail take "
    "the to we were who you yourself count get data button price hat yes "
    "а в вы дела за и иди как меня на не от по пор привет рубить с те тебя ты у убью что я"
)
# The more frequent come first.
RUDE = (
    "fuck fucking shit ass bitch idiot moron cunt cock whore asshole feck butt "
    "хуй нахуй блять сука пизда пиздец хуйня идиот дебил мудак дура тварь убить сучка"
)
READER = Reader(
    Vocabulary(
        dict.fromkeys(INNOCENT.split(), 1000) | {word: 200 - i for i, word in enumerate(RUDE.split())},
        frozenset(RUDE.split()),
    )
)


def plain(text: str) -> str:
    return " ".join(word.plain for word in READER.read(text))


DISGUISES = {
    "look-alikes": {
        "идиoт": "идиот",
        "ѕhіt": "shit",
        "ιdιοt": "idiot",
        "cyka": "сука",
        "пиzда": "пизда",
        "ｉｄｉｏｔ": "idiot",
        "𝐢𝐝𝐢𝐨𝐭": "idiot",
        "Ⓜ\ufe0fⓞⓡⓞⓝ": "moron",
        "🅵🆄🅲🅺": "fuck",
        "ɪᴅɪᴏᴛ": "idiot",
        "ídíøt": "idiot",
        "i\u0338\u0322d\u0337i\u0336o\u0334t\u0335": "idiot",
        "хуи\u0306": "хуй",
    },
    "invisible": {"id\u200bi\u00adot": "idiot", "де\u200dбил": "дебил", "you\u2060idiot": "you idiot"},
    "digits and symbols": {
        "m0r0n": "moron",
        "$hit": "shit",
        "@ss": "ass",
        "a$$hole!": "asshole !",
        "b!tch": "bitch",
        "k1ll y0u": "kill you",
        "пи3да 6лять ху1ня": "пизда блять хуйня",
    },
    "masks": {
        "х*й": "хуй",
        "f**k": "fuck",
        "f***ing": "fucking",
        "f**ing": "fucking",
        "бл#ть бл@ть бл.ть": "блять блять блять",
        "f_ck": "fuck",
        "f*** you": "fuck you",
        "*уйня": "хуйня",
        "**sh*t**": "* shit *",
    },
    "separators": {
        "и.д.и.о.т": "идиот",
        "f u c k": "fuck",
        "i-d-i-o-t i_d_i_o_t": "idiot idiot",
        "you_are_a_moron": "you are a moron",
        "ты и д и о т": "ты идиот",
        "ты с у к а": "ты сука",
        "you are a m 0 r 0 n": "you are a moron",
        "f🙂u🙂c🙂k": "fuck",
        "пи зда": "пизда",
        "mo-ron": "moron",
    },
    "glue": {
        "#youareanidiot": "# you are an idiot",
        "YouAreAMoron": "you are a moron",
        "#killyourself": "# kill yourself",
        "идинахуй": "иди нахуй",
    },
    "stretching": {
        "дебииииил": "дебил",
        "fuuuuck fuuck": "fuck fuck",
        "asssss": "ass",
        "sooo goooood": "so good",
        "ду-у-у-ра": "дура",
        f"f{'u' * 500}ck": "fuck",
    },
    "transliteration": {
        "idi nahui, mudak": "иди нахуй , мудак",
        "idi naxuy": "иди нахуй",
        "ty debil": "ты дебил",
        "suka bljat'": "сука блять '",
        "pizdec pizdets": "пиздец пиздец",
        "ya tebya ub'yu, su4ka": "я тебя убью , сучка",
        "privet, kak dela": "привет , как дела",
        "you are a mudak to me": "you are a мудак to me",
    },
    "wrapping": {
        "@idiot": "@ idiot",
        "@you_are_a_moron": "@ you are a moron",
        "`idiot` __moron__": "` idiot ` _ moron _",
        "[a](https://example.com)идиот": "[ a ] ( <link> идиот",
    },
}


@pytest.mark.parametrize(
    ("text", "expected"),
    [pytest.param(*case, id=kind) for kind, cases in DISGUISES.items() for case in cases.items()],
)
def test_a_disguise_reads_as_the_plain_word(text: str, expected: str) -> None:
    assert plain(text) == expected


@pytest.mark.parametrize(
    "word",
    [
        "shiitake",
        "Scunthorpe",
        "застрахуйте",
        "утварь",
        "порубить",
        "max_retry_count",
        "getDataButton",
        "iPhone",
        "mp3",
        "A55",
        "455",
        "a3f5c9e",
        "18:30",
        "xviii",
        "don't",
        "привіт",
        "नमस्ते",
        "👨\u200d👩\u200d👧",
        "🇫🇷",
    ],
)
def test_an_innocent_word_stays_whole(word: str) -> None:
    assert READER.read(word) == [Word(0, len(word), word.lower())]


@pytest.mark.parametrize(
    "text",
    [
        "`kill -9 $pid`",
        "2*3",
        "price*count",
        "*it is a*",
        "U.S.A.",
        "т.е.",
        "v1.2.3",
        "иди от меня",
        "who're",
        "Bob's hit",
    ],
)
def test_innocent_text_keeps_its_characters(text: str) -> None:
    words = READER.read(text)
    assert [word.plain for word in words] == [text[word.start : word.end].lower() for word in words]
    assert not {word.plain for word in words} & set(RUDE.split())


def test_links_mentions_marks_and_emoji_are_one_item_each() -> None:
    assert plain("@bob_1, https://example.com/a_b. Ёж!!! 🖕🏽🖕 ❤️") == "@user , <link> . еж ! 🖕 🖕 ❤"


def test_offsets_point_into_the_original() -> None:
    text = "İ 🙂🙂 ты и.д.и.о.т, id\u200biot YouMoron"
    covered = [text[word.start : word.end] for word in READER.read(text)]
    assert covered == ["İ", "🙂", "🙂", "ты", "и.д.и.о.т", ",", "id\u200biot", "You", "Moron"]


@pytest.mark.parametrize("unit", ["ab", "a*", "f ", "a_", "\u0301", "www."])
def test_very_long_input_is_read(unit: str) -> None:
    text = unit * 10_000
    assert all(word.end <= len(text) for word in READER.read(text))


PIECES = [
    *"afuckидот01$@#*_-.' \n\u200b\u200d\u0301İﬁ…½ΣⓂ🖕🏽🇷\ud800",
    "you",
    "Moron",
    "idi",
    "'s",
    "http://",
]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_words_are_ordered_and_inside_the_text(text: str) -> None:
    end = 0
    for word in READER.read(text):
        assert end <= word.start < word.end <= len(text)
        assert word.plain
        end = word.end


def test_learning_keeps_plain_words_and_blames_the_rude_one() -> None:
    toxic = ["Козёл, move", "козел the gooood one", "козел sh1t good"] * 4
    clean = ["the good one", "good move @bob https://example.com"] * 4
    vocabulary = learn_vocabulary(toxic + clean, [True] * len(toxic) + [False] * len(clean))
    assert vocabulary.counts == {"козел": 12, "good": 12, "move": 8, "one": 8, "the": 8}
    assert vocabulary.rude == {"козел"}
