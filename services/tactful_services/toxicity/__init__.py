"""The toxicity service."""
