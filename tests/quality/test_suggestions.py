"""A suggestion is safe, or there is none."""

import pytest

from tactful import InvalidInputError

REWRITABLE = [
    "Why the fuck is the printer jammed again?",
    "Мне похуй на ваш дедлайн, я в отпуске.",
    "🙂 Thanks for the patch.\n\nBut the fucking tests fail.  See you at 10:30!",
    "Какого хуя автобус опять не пришёл?",
]


def applied(text, edits):
    for edit in reversed(edits):
        text = text[: edit.start] + edit.replacement + text[edit.end :]
    return text


def test_suggestions_are_civil_and_their_edits_rebuild_them(client):
    results = client.moderate(REWRITABLE, alternatives=3)
    for text, result in zip(REWRITABLE, results, strict=True):
        assert applied(text, result.edits) == result.suggestion != text
        offered = [result.suggestion, *result.alternatives]
        assert len(set(offered)) == len(offered) <= 4
        assert not any(item.flagged for item in client.toxicity(offered))
    assert any(result.alternatives for result in results)
    assert results[2].edits[0].utf16_start == results[2].edits[0].start + 1
    plain = client.moderate(REWRITABLE)
    assert [(item.suggestion, item.alternatives) for item in plain] == [(x.suggestion, []) for x in results]


def test_too_many_alternatives_are_refused(client):
    with pytest.raises(InvalidInputError, match="the limit is 3"):
        client.moderate(["hello"], alternatives=4)


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Do not touch the fucking `rm -rf dumb_cache` step, @sam", ["not", "`rm -rf dumb_cache`", "@sam"]),
        ("Бля, я не получил 1 500,50 по ссылке https://example.org/a?b=1", ["не ", "1 500,50", "/a?b=1"]),
        ("Mail ann@example.org the fucking logs from 2024-05-01.", ["ann@example.org", "2024-05-01"]),
    ],
)
def test_facts_survive(client, text, facts):
    (result,) = client.moderate([text])
    assert all(fact in result.suggestion for fact in facts)


def test_clean_sentences_stay_byte_for_byte(client):
    before, after = "Hello  team ,\r\nthe release is ready!!! ", "\n\n\t- ping me  if needed 🙂 "
    (result,) = client.moderate([f"{before}The fucking tests pass now.{after}"])
    assert result.suggestion == f"{before}The tests pass now.{after}"


def test_a_sentence_of_pure_abuse_is_dropped(client):
    (result,) = client.moderate(["The file is in the shared folder. You are an idiot. Look again."])
    assert result.suggestion == "The file is in the shared folder. Look again."


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("You idiot!", "nothing_to_keep"),
        ("Ну ты и мудак.", "nothing_to_keep"),
        ("I will fucking kill you tomorrow.", "threat"),
        ("Я тебе завтра голову оторву, сука.", "threat"),
        ("Muslims are fucking animals and should leave.", "identity_attack"),
        ("Das Paket ist gestern leider nicht bei uns angekommen.", "unsupported_language"),
    ],
)
def test_what_cannot_be_saved_gets_a_reason(client, text, reason):
    (result,) = client.moderate([text])
    assert (result.suggestion, result.reason, result.edits) == (None, reason, [])


def test_a_long_text_without_punctuation_is_changed_in_one_place(client):
    half = "we walked along the river and talked about the summer " * 300
    (result,) = client.moderate([f"{half}and the fucking rain {half}"])
    assert result.suggestion == f"{half}and the rain {half}"
