"""The five model services and what they share."""

import os

# Or ONNX Runtime reports its use, and the models' names, to Microsoft. It reads this as it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
