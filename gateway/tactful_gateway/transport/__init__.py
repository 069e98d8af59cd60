"""Thin network layers over the gateway's logic."""
