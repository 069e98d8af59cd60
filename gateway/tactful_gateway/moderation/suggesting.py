"""Finds a rewrite that is safe to offer, or the reason why there is none."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from tactful.limits import MAX_TEXT_CHARACTERS
from tactful.v1.gateway_pb2 import Moderation
from tactful_gateway.moderation.edits import list_edits
from tactful_gateway.moderation.facts import keeps_facts, says_something
from tactful_gateway.moderation.passages import Passage, reassembled, toxic_passages
from tactful_gateway.moderation.verdicts import beyond_rewriting, is_toxic
from tactful_gateway.scoring.comparing import Comparison, compare
from tactful_gateway.services import Services
from tactful_services.runtime.config import Checks, Policy

_CANDIDATES = 10
_FINALISTS = 4  # only these reach the large models
# In the order of the checks. The reason given is that of the candidate that got furthest.
_FAILURES = ("nothing_to_keep", "still_toxic", "meaning_changed", "not_fluent", "unsure")
# What the checks' findings weigh against the rewriter's own score.
_TOXICITY_WEIGHT, _COSINE_WEIGHT, _FLUENCY_WEIGHT = 3.0, 25.0, 15.0
_MOST_FLUENCY_GAIN = 0.05  # more than this says that the source was odd, not that the rewrite is good


class _Candidate(NamedTuple):
    source: str
    text: str
    score: float


class _Choice(NamedTuple):
    """For one passage: the rewrites that passed, the best first, or else the reason."""

    rewrites: list[str]
    reason: str


class Suggester:
    def __init__(self, services: Services, checks: Checks, policy: Policy) -> None:
        self._services = services
        self._checks = checks
        self._policy = policy

    async def suggest(
        self, texts: Sequence[str], verdicts: Sequence[Moderation], alternatives: int = 0
    ) -> list[Moderation]:
        """For each flagged text, the fields to add to its verdict."""
        refusals = [beyond_rewriting(verdict, self._policy) for verdict in verdicts]
        cut = [
            [] if refusal else toxic_passages(text, verdict)
            for text, verdict, refusal in zip(texts, verdicts, refusals, strict=True)
        ]
        chosen = iter(await self._choose([passage for passages in cut for passage in passages]))
        choices = [[next(chosen) for _ in passages] for passages in cut]
        versions = [
            {} if refusal else _versions(text, passages, parts, 1 + alternatives)
            for text, passages, parts, refusal in zip(texts, cut, choices, refusals, strict=True)
        ]
        # Passages that are civil apart may not be so together, or beside the rest of the text.
        civil = await self._civil([version for found in versions for version in found])

        outcomes = []
        for text, passages, parts, found, refusal in zip(
            texts, cut, choices, versions, refusals, strict=True
        ):
            best, *others = found or [""]
            if reason := refusal or next((part.reason for part in parts if not part.rewrites), None):
                outcomes.append(Moderation(reason=reason))
            elif not found or not says_something(best):
                outcomes.append(Moderation(reason="nothing_to_keep"))
            elif best not in civil:
                outcomes.append(Moderation(reason="still_toxic"))
            elif not keeps_facts(text, best):
                outcomes.append(Moderation(reason="meaning_changed"))
            else:
                safe = [other for other in others if other in civil and keeps_facts(text, other)]
                edits = list_edits(text, passages, found[best])
                outcomes.append(Moderation(suggestion=best, edits=edits, alternatives=safe))
        return outcomes

    async def _choose(self, passages: Sequence[Passage]) -> list[_Choice]:
        """Toxicity goes first: it is cheap, and spares the large models."""
        originals = [passage.original for passage in passages]
        proposals = await self._services.propose(originals, _CANDIDATES)
        offered = [
            [
                _Candidate(original.text, text, score)
                for text, score in zip(proposal.candidates, proposal.scores, strict=True)
                if says_something(text)
            ]
            for original, proposal in zip(originals, proposals, strict=True)
        ]
        civil = await self._civil([candidate.text for group in offered for candidate in group])
        finalists = [_finalists(item for item in group if item.text in civil) for group in offered]
        pairs = [(item.source, item.text) for group in finalists for item in group]
        compared = dict(zip(pairs, await compare(self._services, pairs, self._policy.allow), strict=True))

        choices = []
        for original, group, final in zip(originals, offered, finalists, strict=True):
            failures = [
                "nothing_to_keep",
                *("meaning_changed" if x.text in civil else "still_toxic" for x in group),
            ]
            passed = {} if original.text else {"": 0.0}
            for source, text, score in final:
                confidence = score + _merit(compared[source, text])
                if failure := self._failure(compared[source, text], confidence):
                    failures.append(failure)
                else:
                    passed[text] = confidence
            choices.append(
                _Choice(sorted(passed, key=lambda x: -passed[x]), max(failures, key=_FAILURES.index))
            )
        return choices

    def _failure(self, comparison: Comparison, confidence: float) -> str | None:
        if comparison.cosine < self._checks.min_cosine:
            return "meaning_changed"
        if comparison.scores.fl < self._checks.min_fl:
            return "not_fluent"
        return "unsure" if confidence < self._checks.min_confidence else None

    async def _civil(self, texts: Sequence[str]) -> set[str]:
        distinct = [text for text in dict.fromkeys(texts) if len(text) <= MAX_TEXT_CHARACTERS]
        found = await self._services.classify(distinct, self._policy.allow, self._policy.deny)
        return {
            text
            for text, item in zip(distinct, found, strict=True)
            if item.toxicity <= self._checks.max_toxicity and not is_toxic(item, self._policy)
        }


def _finalists(civil: Iterable[_Candidate]) -> list[_Candidate]:
    ranked = sorted(civil, key=lambda item: -item.score)
    return list(islice((item for item in ranked if keeps_facts(item.source, item.text)), _FINALISTS))


def _merit(comparison: Comparison) -> float:
    return (
        _COSINE_WEIGHT * (comparison.cosine - 1)
        + _FLUENCY_WEIGHT * min(comparison.fluency, _MOST_FLUENCY_GAIN)
        - _TOXICITY_WEIGHT * comparison.output.toxicity
    )


def _versions(
    text: str, passages: Sequence[Passage], choices: Sequence[_Choice], count: int
) -> dict[str, list[str]]:
    """Whole texts, the best first, each with the rewrites of its passages."""
    if not all(choice.rewrites for choice in choices):
        return {}
    ranks = (
        [choice.rewrites[min(rank, len(choice.rewrites) - 1)] for choice in choices] for rank in range(count)
    )
    return {reassembled(text, passages, rewrites): rewrites for rewrites in ranks}
