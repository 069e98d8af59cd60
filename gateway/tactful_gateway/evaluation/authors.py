"""Who wrote a text, as labelled files say it and as a detection does."""

from tactful.results import HUMAN, MACHINE, Detection

_SPELLINGS = {
    **dict.fromkeys(["human", "h", "0", "0.0", "false"], HUMAN),
    **dict.fromkeys(["machine", "m", "1", "1.0", "true"], MACHINE),
}


def author_of(label: str) -> str:
    """A generator's name is kept as it is written, since RuATD's submissions must repeat it."""
    return _SPELLINGS.get(label.strip().lower(), label.strip())


def likeliest_author(detection: Detection) -> str:
    """A forced choice at probability 0.5, as the shared task scores it."""
    if detection.machine_probability <= 0.5:
        return HUMAN
    return max(detection.generators, key=detection.generators.__getitem__, default=MACHINE)
