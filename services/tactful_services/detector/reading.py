"""How the shipped detector sees a text, in training and in serving."""

import regex

from tactful_services.text.sentences import split_passages
from tactful_services.text.words import LINK

HUMAN = "human"
_PASSAGE_CHARACTERS = 300
# Markdown gives a chatbot away only until someone pastes its answer as plain text.
_FORMATTING = regex.compile(rf"{LINK}|^[ \t]*+(?:#++|>|[-•]|\d\d?\.)[ \t]|[*_`|]++|-{{3,}}+", regex.MULTILINE)


def read_passages(text: str) -> list[str]:
    plain = _FORMATTING.sub(" ", text)
    return [passage.of(plain) for passage in split_passages(plain, _PASSAGE_CHARACTERS)]
