"""A chatbot's owner: only checked text reaches the reader."""

import re
import sys

from tactful import Client, TactfulError

ANSWER = "Thanks for asking. Just restart the fucking router. It takes about two minutes."
tokens = re.findall(r".{1,3}", ANSWER)  # any iterator of strings, such as a model's stream

with Client(*sys.argv[1:]) as client:  # HOST:PORT, or the default
    try:
        for piece in client.filter_stream(tokens):
            print(piece.text, end="", flush=True)
        print()
    except TactfulError as error:
        sys.exit(f"The rest of the answer could not be checked: {error}")
