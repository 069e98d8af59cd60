"""What every service runs on: batching, ONNX sessions, errors, metrics, the server."""
