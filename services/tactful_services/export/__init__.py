"""A hub name or a folder becomes optimised ONNX in a cache."""
