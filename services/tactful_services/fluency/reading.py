"""How the shipped fluency model sees a text, in training and in serving."""


def read(text: str) -> str:
    """Case and the final stop are dropped: chat does without them, and they would give corruptions away."""
    return text.lower().strip().rstrip(".!?… ")
