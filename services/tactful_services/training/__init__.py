"""The one training loop, adapters and data loading."""
