"""Verdicts and checked suggestions."""
