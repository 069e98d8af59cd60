"""Rewriting by a named method, and what needs more than one service: Retrieve, Best of N, pair filters."""
