"""A batch user or researcher: rewrite a list of any size, and score the rewrites."""

import sys

from tactful import Client

SOURCES = ["Why the fuck did you delete my files?", "Какого хрена ты опять удалил мои файлы?"]

with Client(*sys.argv[1:]) as client:  # HOST:PORT, or the default
    outputs = [result.rewrite for result in client.rewrite(SOURCES)]
    scores = client.score(SOURCES, outputs)

for output, item in zip(outputs, scores, strict=True):
    print(f"STA {item.sta:.2f}  SIM {item.sim:.2f}  FL {item.fl:.2f}  {output}")
print(f"mean J {scores.mean.j:.2f}")
