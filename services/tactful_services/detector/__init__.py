"""The machine-written text detector."""
