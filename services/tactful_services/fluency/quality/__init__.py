"""The judge that estimates whether a person would accept a rewrite."""
