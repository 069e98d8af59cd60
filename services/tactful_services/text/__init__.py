"""Plain text handling, light enough for the gateway to import."""
