"""The gateway: the one API that users call."""
