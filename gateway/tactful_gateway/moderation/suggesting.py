"""Finds a rewrite that is safe to offer, or the reason why there is none."""

from collections.abc import Sequence
from typing import NamedTuple

from tactful.limits import MAX_TEXT_CHARACTERS
from tactful.v1.gateway_pb2 import Moderation
from tactful_gateway.moderation.facts import keeps_facts, says_something
from tactful_gateway.moderation.passages import reassembled, toxic_passages
from tactful_gateway.moderation.verdicts import is_toxic
from tactful_gateway.scoring.comparing import Comparison, compare
from tactful_gateway.services import Services
from tactful_services.runtime.config import Checks, Policy

_CANDIDATES = 6
# A polite threat is still a threat.
_BEYOND_REWRITING = ("threat", "identity_attack")
# In the order of the checks. The reason given is that of the candidate that got furthest.
_FAILURES = ("nothing_to_keep", "still_toxic", "meaning_changed", "not_fluent")


class Outcome(NamedTuple):
    suggestion: str | None = None
    reason: str | None = None


class Suggester:
    def __init__(self, services: Services, checks: Checks, policy: Policy) -> None:
        self._services = services
        self._checks = checks
        self._policy = policy

    async def suggest(self, texts: Sequence[str], verdicts: Sequence[Moderation]) -> list[Outcome]:
        """One outcome for each flagged text."""
        refusals = [self._refusal(verdict) for verdict in verdicts]
        cut = [
            [] if refusal else toxic_passages(text, verdict)
            for text, verdict, refusal in zip(texts, verdicts, refusals, strict=True)
        ]
        originals = [passage.original for passages in cut for passage in passages]
        proposals = await self._services.propose(originals, _CANDIDATES)
        options = [
            (original.text, list(item.candidates))
            for original, item in zip(originals, proposals, strict=True)
        ]
        chosen = iter(await self._choose(options))

        outcomes = []
        for text, passages, refusal in zip(texts, cut, refusals, strict=True):
            parts = [next(chosen) for _ in passages]
            if reason := refusal or next((part.reason for part in parts if part.reason), None):
                outcomes.append(Outcome(reason=reason))
            else:
                outcomes.append(
                    Outcome(reassembled(text, passages, [part.suggestion or "" for part in parts]))
                )
        return await self._checked_whole(outcomes)

    def _refusal(self, verdict: Moderation) -> str | None:
        thresholds = self._policy.thresholds
        reached = [
            name
            for name in _BEYOND_REWRITING
            if verdict.labels.get(name, 0) >= min(0.5, thresholds.get(name, 1))
        ]
        return max(reached, key=verdict.labels.__getitem__, default=None)

    async def _choose(self, options: list[tuple[str, list[str]]]) -> list[Outcome]:
        """The best candidate for each source. Toxicity goes first: it spares the large models."""
        failures = [["nothing_to_keep"] for _ in options]
        live = [
            (index, source, candidate)
            for index, (source, candidates) in enumerate(options)
            for candidate in candidates
            if says_something(candidate) and len(candidate) <= MAX_TEXT_CHARACTERS
        ]
        toxic = await self._toxic([candidate for _, _, candidate in live])
        civil = []
        for (index, source, candidate), is_still_toxic in zip(live, toxic, strict=True):
            if is_still_toxic:
                failures[index].append("still_toxic")
            elif not keeps_facts(source, candidate):
                failures[index].append("meaning_changed")
            else:
                civil.append((index, source, candidate))

        passed: list[list[tuple[float, str]]] = [[] for _ in options]
        comparisons = await compare(
            self._services, [(source, text) for _, source, text in civil], self._policy.allow
        )
        for (index, _, candidate), comparison in zip(civil, comparisons, strict=True):
            if failure := self._failure(comparison):
                failures[index].append(failure)
            else:
                passed[index].append((comparison.scores.j, candidate))
        return [
            Outcome(max(good, key=lambda item: item[0])[1])
            if good
            else Outcome(reason=max(bad, key=_FAILURES.index))
            for good, bad in zip(passed, failures, strict=True)
        ]

    def _failure(self, comparison: Comparison) -> str | None:
        if comparison.cosine < self._checks.min_cosine:
            return "meaning_changed"
        return "not_fluent" if comparison.scores.fl < self._checks.min_fl else None

    async def _checked_whole(self, outcomes: list[Outcome]) -> list[Outcome]:
        """Passages that are civil apart may not be so together, or beside the rest of the text."""
        texts = [text for text, _ in outcomes if text is not None and len(text) <= MAX_TEXT_CHARACTERS]
        civil = {text for text, toxic in zip(texts, await self._toxic(texts), strict=True) if not toxic}
        return [
            item if item.reason or item.suggestion in civil else Outcome(reason="still_toxic")
            for item in outcomes
        ]

    async def _toxic(self, texts: list[str]) -> list[bool]:
        found = await self._services.classify(texts, self._policy.allow, self._policy.deny)
        return [is_toxic(item, self._policy) for item in found]
