"""A moderation call: verdicts first, and suggestions for the flagged texts only."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Sequence
from typing import Any

from tactful.errors import InvalidInputError, SetupError, TactfulError
from tactful.v1.gateway_pb2 import Moderation
from tactful_gateway.moderation.suggesting import Suggester
from tactful_gateway.moderation.verdicts import decide
from tactful_gateway.services import Services
from tactful_services.runtime import metrics
from tactful_services.runtime.callers import caller
from tactful_services.runtime.config import Checks, Policy

# A service that hangs must leave time to send the verdicts.
_SHARE_FOR_EXTRAS = 0.9
logger = logging.getLogger(__name__)


class Moderator:
    def __init__(self, services: Services, checks: Checks, policy: Policy) -> None:
        self.policy = policy
        self._services = services
        self._suggester = Suggester(services, checks, policy)

    async def verdicts(self, texts: Sequence[str]) -> list[Moderation]:
        """Fails if the toxicity service does: an outage never reads as "clean"."""
        found = await self._services.classify(texts, self.policy.allow, self.policy.deny)
        results = [decide(text, item, self.policy) for text, item in zip(texts, found, strict=True)]
        if self.policy.machine_text != "ignore":
            await self._add_authorship(texts, results)
        return results

    async def _add_authorship(self, texts: Sequence[str], results: Sequence[Moderation]) -> None:
        blocks = self.policy.machine_text == "block"
        inspecting = self._services.inspect(texts)
        if not (detections := await (inspecting if blocks else _unless_down(inspecting, "authorship"))):
            return
        for result, detection in zip(results, detections, strict=True):
            result.machine_probability, result.authorship = detection.machine_probability, detection.verdict
            if blocks and detection.verdict == "machine":
                result.action = "block"

    async def add_suggestions(
        self, texts: Sequence[str], verdicts: Sequence[Moderation], alternatives: int = 0
    ) -> None:
        """Gives each verdict that is not clean a suggestion or a reason."""
        wanted = []
        for text, verdict in zip(texts, verdicts, strict=True):
            if verdict.action == "suggest":
                wanted.append((text, verdict))
            elif verdict.verdict != "clean":
                verdict.reason = "policy" if verdict.flagged else "unsupported_language"
        if not wanted:
            return
        flagged_texts, flagged = zip(*wanted, strict=True)
        suggesting = self._suggester.suggest(flagged_texts, flagged, alternatives)
        if not (outcomes := await _unless_down(suggesting, "suggestions")):
            metrics.SUGGESTIONS_UNAVAILABLE.inc(len(wanted))
            outcomes = [Moderation(reason="unavailable")] * len(wanted)
        for (_, verdict), outcome in zip(wanted, outcomes, strict=True):
            verdict.MergeFrom(outcome)


async def _unless_down(work: Awaitable[list[Any]], wanted: str) -> list[Any] | None:
    """For what a verdict can do without."""
    seconds = _SHARE_FOR_EXTRAS * caller.get().seconds_left
    try:
        async with asyncio.timeout(seconds if math.isfinite(seconds) else None):
            return await work
    except (InvalidInputError, SetupError):
        raise
    except (TactfulError, TimeoutError) as error:
        logger.warning("No %s: %s", wanted, str(error) or "the call's deadline is near")
        return None
