"""Commands that prepare and compare rewriting methods."""
