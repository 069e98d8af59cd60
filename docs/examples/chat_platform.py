"""A chat platform: a verdict while the user types, and a civil rewrite to offer before sending."""

import sys
import time

from tactful import Client, Draft

MESSAGE = "Send me the fucking invoice by Friday."


def drafts():
    for length in range(4, len(MESSAGE), 4):
        yield MESSAGE[:length]
        time.sleep(0.1)
    yield Draft(MESSAGE, final=True)


with Client(*sys.argv[1:]) as client:  # HOST:PORT, or the default
    for update in client.typing_session(drafts()):
        result = update.result
        if update.kind == "verdict":
            words = [MESSAGE[span.start : span.end] for span in result.spans]
            print(f"draft {update.number}: {result.verdict}, underline {words}")

    (result,) = client.moderate([MESSAGE])  # when the message is sent
    print("offer:", result.suggestion or f"nothing ({result.reason})")
