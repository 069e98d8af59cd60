"""Takes Markdown's marks out of a text, and leaves what a reader of the rendered page would copy."""

import regex

_LINE_MARKS = regex.compile(r"^[ \t]*+(?:(?:#++|>++|[-+*•]|\d\d?[.)])[ \t]++)++|^```\w*+", regex.MULTILINE)
_LINK = regex.compile(r"!?\[([^\[\]\n]{1,300}+)\]\([^()\s]{1,2000}+\)")
# An underscore inside a word, as in a user's name, is no emphasis.
_EMPHASIS = regex.compile(r"[*`]++|~~|(?<!\w)_++|(?<!_)_++(?!\w)|-{3,}+|={3,}+")


def strip_markdown(text: str) -> str:
    return _EMPHASIS.sub("", _LINK.sub(r"\1", _LINE_MARKS.sub("", text))).replace("|", " ")
