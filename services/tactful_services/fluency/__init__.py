"""The fluency service."""
