"""The Tactful client."""
