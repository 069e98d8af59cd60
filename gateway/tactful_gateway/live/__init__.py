"""Text that is still being written: a chatbot's stream, and a person's drafts."""
