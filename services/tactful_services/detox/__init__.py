"""The rewriting service."""
