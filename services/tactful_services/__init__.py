"""The five model services and what they share."""
