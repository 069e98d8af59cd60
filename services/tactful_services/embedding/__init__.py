"""The sentence embedding service."""
