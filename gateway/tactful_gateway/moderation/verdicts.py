"""From a model's scores to a verdict and an action, under a policy."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping

from tactful.errors import InvalidInputError
from tactful.results import LABELS
from tactful.v1.gateway_pb2 import Moderation
from tactful.v1.span_pb2 import Span
from tactful.v1.toxicity_pb2 import Classification
from tactful_services.runtime.config import Policy

# A polite threat is still a threat.
_BEYOND_REWRITING = ("threat", "identity_attack")


class Policies:
    def __init__(self, configured: Mapping[str, Policy]) -> None:
        self._policies = {"default": Policy(), **configured}

    def named(self, name: str) -> Policy:
        try:
            return self._policies[name or "default"]
        except KeyError:
            raise InvalidInputError(f"no such policy; this server has {', '.join(self._policies)}") from None


def is_toxic(found: Classification, policy: Policy) -> bool:
    scores = {"toxicity": found.toxicity, **found.labels}
    return bool(found.denied) or any(
        scores.get(name, -1) >= least for name, least in policy.thresholds.items()
    )


def decide(text: str, found: Classification, policy: Policy) -> Moderation:
    result = Moderation(
        verdict="clean",
        action="allow",
        toxicity=found.toxicity,
        labels=found.labels,
        not_assessed=[label for label in LABELS if label not in found.labels],
        sentences=found.sentences,
        language=found.language or None,
    )
    if is_toxic(found, policy):
        result.verdict, result.flagged, result.action = "toxic", True, policy.action
        result.spans.extend(_spans(found, policy))
        if policy.action == "mask":
            result.masked = masked(text, result.spans)
    elif found.unsupported:
        result.verdict, result.action = "unsupported", policy.unsupported
    return result


def reached_labels(verdict: Moderation, policy: Policy) -> list[str]:
    """The kinds of toxicity that are likelier than not, or past the policy's threshold, strongest first."""
    scores = verdict.labels
    reached = [name for name in LABELS if scores.get(name, -1) >= min(0.5, policy.thresholds.get(name, 1))]
    return sorted(reached, key=scores.__getitem__, reverse=True)


def beyond_rewriting(verdict: Moderation, policy: Policy) -> str | None:
    return next((name for name in reached_labels(verdict, policy) if name in _BEYOND_REWRITING), None)


def toxic_sentences(found: Classification, policy: Policy) -> list[Span]:
    """The sentences to blame for a flagged text: those over the threshold, or else the worst."""
    worst = max((sentence.score for sentence in found.sentences), default=0)
    return [item for item in found.sentences if item.score >= min(worst, policy.thresholds["toxicity"])]


def _spans(found: Classification, policy: Policy) -> list[Span]:
    """Never empty: a sentence that is toxic through no one word is marked whole."""
    by_scores = is_toxic(Classification(toxicity=found.toxicity, labels=found.labels), policy)
    spans = list(found.denied)
    if by_scores:
        spans += found.words
        starts = sorted(span.start for span in spans)
        spans += [item for item in toxic_sentences(found, policy) if not _any_within(starts, item)]
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not merged or span.end > merged[-1].end:
            merged.append(span)
    return merged


def _any_within(starts: list[int], span: Span) -> bool:
    return bisect_left(starts, span.start) < bisect_left(starts, span.end)


def masked(text: str, spans: Iterable[Span]) -> str:
    """The text, at the same length, with a star for each visible character of the spans."""
    characters = list(text)
    for span in spans:
        characters[span.start : span.end] = (c if c.isspace() else "*" for c in text[span.start : span.end])
    return "".join(characters)
