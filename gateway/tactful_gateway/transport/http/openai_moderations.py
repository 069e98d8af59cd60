"""OpenAI's moderations route. It is off by default, because most of its categories are not assessed."""

import uuid
from typing import Any, Literal

from fastapi import APIRouter, Depends, Response
from pydantic import BaseModel

from tactful.errors import InvalidInputError, TactfulError
from tactful.v1.gateway_pb2 import Moderation
from tactful_gateway.gateway import Gateway, admitted
from tactful_gateway.moderation.verdicts import reached_labels
from tactful_gateway.transport.http.routing import Json, NotFoundError, Route, http_status
from tactful_gateway.transport.http.shapes import Many, Text
from tactful_services.runtime.config import Config, Policy

_POLICY_PREFIX = "tactful/"
# A category holds where all of its scores do. One with none is never assessed.
_CATEGORIES: dict[str, tuple[str, ...]] = {
    "harassment": ("toxicity",),
    "harassment/threatening": ("threat",),
    "hate": ("identity_attack",),
    "hate/threatening": ("identity_attack", "threat"),
    **dict.fromkeys(["illicit", "illicit/violent", "self-harm", "self-harm/instructions"], ()),
    **dict.fromkeys(["self-harm/intent", "sexual", "sexual/minors", "violence", "violence/graphic"], ()),
}


class Part(BaseModel):
    type: Literal["text", "image_url"]
    text: Text | None = None


class ModerationsRequest(BaseModel):
    input: Many[Text | Part] | Text
    model: Text | None = None


class _OpenAiRoute(Route):
    @staticmethod
    def refusal(error: TactfulError) -> Response:
        status = http_status(error)
        kind = "invalid_request_error" if status < 429 else "server_error"
        problem = {"message": str(error), "type": kind, "param": None, "code": error.code.name.lower()}
        return Json({"error": problem}, status)


def routes(gateway: Gateway, config: Config) -> APIRouter:
    async def is_on() -> None:
        if not config.openai_moderations:
            raise NotFoundError(
                "this route is off, because Tactful does not assess most of its categories; "
                "tactful serve --openai-moderations turns it on"
            )

    router = APIRouter(
        route_class=_OpenAiRoute,
        tags=["Drop-in"],
        dependencies=[Depends(is_on)],
        include_in_schema=config.openai_moderations,
    )

    @router.post("/v1/moderations", name="OpenAiModerations", operation_id="openai_moderations")
    async def moderations(body: ModerationsRequest) -> Response:
        """Only harassment and hate are assessed. The other categories have no applied input types."""
        texts = _texts(body.input)
        admitted(texts, "input")
        model = body.model if body.model and body.model.startswith(_POLICY_PREFIX) else "tactful/default"
        moderator = gateway.moderator(model.removeprefix(_POLICY_PREFIX))
        results = [_result(verdict, moderator.policy) for verdict in await moderator.verdicts(texts)]
        return Json({"id": f"modr-{uuid.uuid4().hex}", "model": model, "results": results})

    return router


def _texts(given: list[str | Part] | str) -> list[str]:
    """Strings get a result each. Typed parts are one input, and get one."""
    if isinstance(given, str):
        return [given]
    if len(strings := [item for item in given if isinstance(item, str)]) == len(given):
        return strings
    parts = [i.text for i in given if isinstance(i, Part) and i.type == "text" and i.text is not None]
    if len(parts) < len(given):
        raise InvalidInputError("input must be all strings or all text parts; images are not assessed")
    return ["\n".join(parts)]


def _result(verdict: Moderation, policy: Policy) -> dict[str, Any]:
    scores = {} if verdict.verdict == "unsupported" else {"toxicity": verdict.toxicity, **verdict.labels}
    reached = {"toxicity", *reached_labels(verdict, policy)} if verdict.flagged else set()
    assessed = {
        category: names for category, names in _CATEGORIES.items() if names and scores.keys() >= set(names)
    }
    return {
        # Most callers read nothing else, so unchecked text is flagged if the policy blocks it.
        "flagged": verdict.flagged or verdict.action == "block",
        "categories": {name: name in assessed and reached.issuperset(assessed[name]) for name in _CATEGORIES},
        "category_scores": {
            name: min((scores[score] for score in assessed.get(name, ())), default=0.0)
            for name in _CATEGORIES
        },
        "category_applied_input_types": {name: ["text"] if name in assessed else [] for name in _CATEGORIES},
    }
