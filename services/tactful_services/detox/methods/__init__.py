"""The papers' rewriting methods, other than the default. docs/methods.md describes them."""
