"""Measuring models against labelled data."""
